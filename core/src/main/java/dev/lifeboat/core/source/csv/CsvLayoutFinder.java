package dev.lifeboat.core.source.csv;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.source.csv.CsvLayout.Slot;
import dev.lifeboat.core.source.csv.CsvReader.Syntax;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds a file's delimiter and header, by looking for the table's column names in its first lines. */
final class CsvLayoutFinder {
    static final int HEAD_BYTES = Units.MIB;
    static final int MAX_TITLE_LINES = 100;

    private static final String DELIMITERS = ",;\t|";

    /** One line read with one delimiter. */
    private record Candidate(Syntax syntax, CsvRow row, int names, int filled) {
        boolean isHeader() {
            return names > 0 && names * 2 >= filled;
        }
    }

    private final byte[] head;
    private final String file;
    private final TargetTable table;
    private final CsvOptions options;
    private final Headings headings;

    /** @param head the start of the file, without a byte-order mark */
    CsvLayoutFinder(byte[] head, String file, TargetTable table, CsvOptions options) {
        this.head = head;
        this.file = file;
        this.table = table;
        this.headings = new Headings(table.columns());
        this.options = options;
    }

    CsvLayout find() throws IOException {
        List<Candidate> candidates = candidates();
        long firstLine = candidates.stream()
                .mapToLong(candidate -> candidate.row().line())
                .min()
                .orElseThrow(this::empty);
        List<Candidate> first = candidates.stream()
                .filter(candidate -> candidate.row().line() == firstLine)
                .toList();
        Candidate best = Collections.max(
                options.skipLines() == null ? candidates : first,
                Comparator.comparingInt(Candidate::names)
                        .thenComparing(Candidate::isHeader)
                        .thenComparingLong(candidate -> -candidate.row().line()));
        Boolean stated = options.header();
        Candidate top = Collections.max(
                first,
                Comparator.comparing((Candidate candidate) -> positions(candidate.row()) != null)
                        .thenComparingInt(Candidate::filled));
        if (Boolean.FALSE.equals(stated)) {
            return withoutHeader(top);
        }
        boolean startsWithData = isData(top.row(), positions(top.row()));
        if (best.isHeader()
                && !(startsWithData && best.names() < best.row().cells().size() && best.filled() < top.filled())) {
            CsvLayout shape = withHeader(best);
            if (options.skipLines() == null) {
                refuseDataAbove(shape, candidates);
            }
            return shape;
        }
        if (stated != null) {
            return withHeader(best.names() > 0 ? best : top);
        }
        if (startsWithData) {
            return withoutHeader(top);
        }
        throw Failure.usage(
                "No line at the top of %s names the columns of %s (%s), and line %d is not clearly a row of it: %s."
                        .formatted(file, table.name(), names(table.columns()), firstLine, Misfit.show(text(top))),
                "Give %s if it is a row. If it is a header with other names, give %s, and %s with the column of each field, or - to skip one."
                        .formatted(Option.NO_HEADER, Option.HEADER, Option.COLUMNS));
    }

    /** For showing a file that {@link #find} refuses: its fields as the widest line has them, going nowhere. */
    CsvLayout guess() throws IOException {
        Candidate widest = candidates().stream()
                .max(Comparator.comparingInt(Candidate::filled))
                .orElseThrow(this::empty);
        return new CsvLayout(
                widest.syntax(),
                Objects.requireNonNullElse(options.skipLines(), 0),
                null,
                Collections.nCopies(widest.row().cells().size(), new Slot("", null)));
    }

    private Failure empty() {
        return Failure.damaged(Subject.INPUT, file + " has no header and no rows.", "Check the program that wrote it.");
    }

    private List<Candidate> candidates() throws IOException {
        CsvOptions.requireOneCharacter(Option.DELIMITER.toString(), options.delimiter());
        List<Candidate> candidates = new ArrayList<>();
        Failure unreadable = null;
        for (byte delimiter :
                Objects.requireNonNullElse(options.delimiter(), DELIMITERS).getBytes(US_ASCII)) {
            Syntax syntax = new Syntax(delimiter, character(options.quote(), "\""), character(options.escape(), ""));
            int skipped = Objects.requireNonNullElse(options.skipLines(), 0);
            long next = skipped;
            while (next <= (long) skipped + MAX_TITLE_LINES) {
                CsvReader reader = new CsvReader(new ByteArrayInputStream(head), file, syntax);
                reader.skipLines(next);
                try {
                    for (CsvRow row = reader.next();
                            row != null && row.line() <= skipped + MAX_TITLE_LINES + 1L;
                            row = reader.next()) {
                        next = row.line();
                        if (!row.isBlank()) {
                            candidates.add(candidate(syntax, row));
                        }
                    }
                    break;
                } catch (Failure strayQuote) {
                    // A title may hold anything, and the wrong delimiter makes any quote a stray one.
                    unreadable = unreadable == null ? strayQuote : unreadable;
                    next++;
                }
            }
        }
        if (candidates.isEmpty() && unreadable != null) {
            throw unreadable;
        }
        return candidates;
    }

    private Candidate candidate(Syntax syntax, CsvRow row) {
        List<Cell> filled = row.cells().stream().filter(cell -> !cell.isBlank()).toList();
        long names = filled.stream()
                .flatMap(cell -> headings.find(Encoding.guess(cell.bytes())).stream())
                .distinct()
                .count();
        return new Candidate(syntax, row, (int) names, filled.size());
    }

    private CsvLayout withHeader(Candidate header) {
        List<Slot> slots = options.columns().isEmpty()
                ? header.row().cells().stream()
                        .map(cell -> Encoding.guess(cell.bytes()).strip())
                        .map(heading -> new Slot(heading, headings.find(heading).orElse(null)))
                        .toList()
                : chosenSlots();
        return checked(new CsvLayout(header.syntax(), header.row().line() - 1, header.row(), slots));
    }

    private CsvLayout withoutHeader(Candidate top) {
        List<Slot> slots = positions(top.row());
        if (slots == null) {
            throw Failure.usage(
                    "Line %d of %s has %s, for the columns %s."
                            .formatted(
                                    top.row().line(),
                                    file,
                                    Units.count(top.row().cells().size(), "field"),
                                    options.columns().isEmpty()
                                            ? names(table.columns())
                                            : String.join(", ", options.columns())),
                    "Give %s with the column of each field, or - to skip one. %s passes over a title."
                            .formatted(Option.COLUMNS, Option.SKIP_LINES));
        }
        return checked(new CsvLayout(top.syntax(), Objects.requireNonNullElse(options.skipLines(), 0), null, slots));
    }

    /** Where the fields of such a row go if no header says so; null if their number does not fit. */
    private @Nullable List<Slot> positions(CsvRow row) {
        List<Slot> all = table.columns().stream()
                .map(column -> new Slot(column.name(), column))
                .toList();
        List<Slot> stored = all.stream().filter(slot -> slot.target() != null).toList();
        List<Cell> cells = row.cells();
        for (List<Slot> slots : options.columns().isEmpty() ? List.of(all, stored) : List.of(chosenSlots())) {
            if (cells.size() >= slots.size()
                    && cells.stream().skip(slots.size()).allMatch(Cell::isBlank)) {
                return slots;
            }
        }
        return null;
    }

    private List<Slot> chosenSlots() {
        return options.columns().stream()
                .map(name -> new Slot(
                        name,
                        name.equals(CsvOptions.SKIP)
                                ? null
                                : headings.find(name)
                                        .orElseThrow(() -> Failure.usage(
                                                "%s names '%s', which %s does not have."
                                                        .formatted(Option.COLUMNS, name, table.name()),
                                                "Its columns are " + names(table.columns()) + "."))))
                .toList();
    }

    /** Whether every value fits its column, and some column would not take just any word. */
    private boolean isData(CsvRow row, @Nullable List<Slot> slots) {
        if (slots == null || row.cells().size() < slots.size()) {
            return false;
        }
        boolean proven = false;
        for (int i = 0; i < slots.size(); i++) {
            TargetColumn column = slots.get(i).target();
            Cell cell = row.cells().get(i);
            try {
                if (column != null) {
                    String value = new ColumnReader(column, options, new Nulls(options.nullText(), true))
                            .read(Encoding.guess(cell.bytes()), cell.quoted(), () -> file);
                    proven |= value != null
                            && !column.family().canBeEmpty()
                            && column.family() != TargetColumn.Family.PARSED;
                }
            } catch (Misfit notData) {
                return false;
            }
        }
        return proven;
    }

    private void refuseDataAbove(CsvLayout shape, List<Candidate> candidates) {
        for (Candidate above : candidates) {
            if (above.syntax().equals(shape.syntax())
                    && above.row().line() <= shape.skipLines()
                    && above.filled() == shape.slots().size()
                    && isData(above.row(), shape.slots())) {
                throw Failure.usage(
                        "Line %d of %s looks like a row, but stands above the header in line %d."
                                .formatted(above.row().line(), file, shape.skipLines() + 1),
                        "Give %s %d to leave out what is above the header, or move the header to the top."
                                .formatted(Option.SKIP_LINES, shape.skipLines()));
            }
        }
    }

    private CsvLayout checked(CsvLayout shape) {
        Set<TargetColumn> filled = new HashSet<>();
        for (TargetColumn column : shape.targets()) {
            if (!filled.add(column)) {
                throw Failure.usage(
                        "Two fields of %s would go to column %s.".formatted(file, column.name()),
                        "Give %s with the column of each field, or - to skip one.".formatted(Option.COLUMNS));
            }
        }
        List<TargetColumn> missing = table.columns().stream()
                .filter(column -> !filled.contains(column) && !column.generated())
                .toList();
        String strays = shape.slots().stream()
                .filter(slot -> slot.isStray() && !slot.heading().isEmpty())
                .map(slot -> Misfit.show(slot.heading()))
                .collect(joining(", "));
        if (!strays.isEmpty() && !missing.isEmpty()) {
            throw Failure.usage(
                    "The header of %s has %s, which %s lacks, and nothing for %s."
                            .formatted(file, strays, table.name(), names(missing)),
                    "Correct the header, or give %s with the column of each field, or - to skip one."
                            .formatted(Option.COLUMNS));
        }
        List<TargetColumn> needed = filled.isEmpty()
                ? table.columns()
                : missing.stream().filter(column -> !column.optional()).toList();
        if (!needed.isEmpty()) {
            throw Failure.usage(
                    "%s has nothing for %s, for which %s has no default.".formatted(file, names(needed), table.name()),
                    "Add that to the file, or give the column a default.");
        }
        return shape;
    }

    private static String text(Candidate candidate) {
        return candidate.row().cells().stream()
                .map(cell -> Encoding.guess(cell.bytes()))
                .collect(joining(Character.toString(candidate.syntax().delimiter())));
    }

    static String names(List<TargetColumn> columns) {
        return columns.stream().map(TargetColumn::name).collect(joining(", "));
    }

    private static int character(@Nullable String given, String otherwise) {
        String text = Objects.requireNonNullElse(given, otherwise);
        return text.isEmpty() ? CsvReader.NONE : text.charAt(0);
    }
}
