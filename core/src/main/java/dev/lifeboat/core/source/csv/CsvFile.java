package dev.lifeboat.core.source.csv;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.source.csv.CsvLayout.Slot;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A file as rows of a table. It is read twice: {@link #check} tries every value and learns the file's habits, and
 * {@link #read} then gives the values.
 */
final class CsvFile {
    private static final Pattern TOTALS = Pattern.compile("(?i)(grand |sub)?totals?:?|sum:?|summe:?|gesamt:?");
    private static final Pattern SERVER_ESCAPE = Pattern.compile("\\\\[\\\\tn0]");

    private static final Cell MISSING = new Cell(new byte[0], false);

    /** Takes the rows of a file. */
    interface Sink {
        /**
         * Takes one row.
         *
         * @param values for {@link #columns()}, with null for NULL, and after them for {@link #generated()}
         * @param offset how many bytes of text have been read
         */
        void accept(long line, List<@Nullable String> values, long offset);
    }

    /** Opens the file from its start. */
    interface Opener {
        InputStream open() throws IOException;
    }

    private final String name;
    private final Opener opener;
    private final TargetTable table;
    private final CsvOptions options;
    private final CsvLayout shape;
    private final boolean padded;
    private final Nulls nulls;
    private final List<ColumnReader> readers;
    private final List<GeneratedField> generated;
    private final Set<Integer> strayFields = new TreeSet<>();
    private Encoding encoding;
    private int firstWidth;
    private long repeatedHeaders;
    private long firstEscapeLine;

    CsvFile(String name, Opener opener, TargetTable table, CsvOptions options) throws IOException {
        this.name = name;
        this.opener = opener;
        this.table = table;
        this.options = options;
        try (InputStream in = opener.open()) {
            this.encoding = Encoding.of(in, options.encoding());
        }
        try (InputStream in = opener.open()) {
            this.shape = new CsvLayoutFinder(
                            encoding.open(in).readNBytes(CsvLayoutFinder.HEAD_BYTES), name, table, options)
                    .find();
        } catch (CharacterCodingException e) {
            throw notInEncoding(e);
        }
        CsvRow header = shape.header();
        this.padded = shape.padded();
        this.nulls = new Nulls(options.nullText(), header != null && !header.isAllQuoted());
        this.readers = shape.targets().stream()
                .map(column -> new ColumnReader(column, options, nulls))
                .toList();
        this.generated = GeneratedField.in(shape, table, options);
    }

    CsvLayout layout() {
        return shape;
    }

    Encoding encoding() {
        return encoding;
    }

    List<TargetColumn> columns() {
        return shape.targets();
    }

    List<GeneratedField> generated() {
        return generated;
    }

    /** After {@link #check}: the columns that have the file's own value in every row. */
    List<TargetColumn> givenColumns() {
        return readers.stream()
                .filter(reader -> !reader.leavesKeyToServer())
                .map(ColumnReader::column)
                .toList();
    }

    /** After {@link #check}: whether the rows must arrive in the file's order. */
    boolean orderMatters() {
        return table.orderMatters()
                || readers.stream().anyMatch(ColumnReader::leavesKeyToServer)
                || table.columns().stream()
                        .anyMatch(column -> column.autoIncrement() && !columns().contains(column));
    }

    /** Throws at the first value that cannot be loaded as it is. The sink's values mean nothing yet. */
    void check(Job job, Sink sink) throws IOException {
        read(sink);
        encoding.requireNoOther(name);
        readers.forEach(reader -> reader.settle(readers, shape.syntax().delimiter() == ';'));
        generated.forEach(field -> field.settle(readers, shape.syntax().delimiter() == ';', job));
        if (firstEscapeLine > 0) {
            throw Failure.usage(
                    "Line %d of %s has a backslash that may be an escape, as the mysql client and INTO OUTFILE write them."
                            .formatted(firstEscapeLine, name),
                    "Give %s '\\' if it is one, or %s none if it is text.".formatted(Option.ESCAPE, Option.ESCAPE));
        }
        for (ColumnReader reader : readers) {
            if (reader.assumedUtc() && !table.inUtc()) {
                throw Failure.usage(
                        "Column %s of %s has times without an offset, which may be in UTC or in the server's time zone."
                                .formatted(reader.column().name(), name),
                        "Give their %s, such as UTC or Europe/Berlin.".formatted(Option.TIME_ZONE));
            }
        }
        job.note("%s is in %s, with %s between fields and %s."
                .formatted(
                        name,
                        encoding.name(),
                        shape.syntax().delimiter() == '\t'
                                ? "tabs"
                                : "'" + (char) shape.syntax().delimiter() + "'",
                        shape.header() == null ? "no header" : "its header in line " + (shape.skipLines() + 1)));
        nulls.note().ifPresent(job::note);
        List<TargetColumn> absent = table.columns().stream()
                .filter(column -> !column.generated() && !columns().contains(column))
                .toList();
        if (!absent.isEmpty()) {
            job.note("The server's default fills %s, which the file does not have."
                    .formatted(CsvLayoutFinder.names(absent)));
        }
        if (repeatedHeaders > 0) {
            job.note("Passing over %s of the header.".formatted(Units.count(repeatedHeaders, "repetition")));
        }
        for (int index : strayFields) {
            job.omit(
                    "field %d of %s".formatted(index + 1, name),
                    "%s has no column %s; leave it out with - in %s"
                            .formatted(
                                    table.name(),
                                    Misfit.show(shape.slots().get(index).heading()),
                                    Option.COLUMNS));
        }
    }

    void read(Sink sink) throws IOException {
        encoding = encoding.fresh();
        try (InputStream in = opener.open()) {
            CsvReader reader = new CsvReader(encoding.open(in), name, shape.syntax());
            reader.skipLines(shape.skipLines());
            if (shape.header() != null) {
                reader.next();
            }
            // The last row waits in any case, since it may turn out to be one of totals.
            Integer footerRows = options.footerRows();
            Deque<CsvRow> waiting = new ArrayDeque<>();
            for (CsvRow row = reader.next(); row != null; row = reader.next()) {
                if (isData(row)) {
                    waiting.add(row);
                }
                if (waiting.size() > (footerRows == null ? 1 : footerRows)) {
                    CsvRow due = waiting.remove();
                    sink.accept(due.line(), values(due), reader.offset());
                }
            }
            if (footerRows == null && !waiting.isEmpty()) {
                CsvRow last = waiting.remove();
                refuseTotals(last);
                sink.accept(last.line(), values(last), reader.offset());
            }
        } catch (CharacterCodingException e) {
            throw notInEncoding(e);
        }
    }

    private boolean isData(CsvRow row) {
        CsvRow header = shape.header();
        if (row.isBlank()) {
            // Quotes make an empty row deliberate, unless every field has them.
            boolean quotesEverything =
                    header != null && header.isAllQuoted() && row.cells().size() > 1;
            return !quotesEverything && row.cells().stream().anyMatch(Cell::quoted);
        }
        boolean repeats = header != null && header.cells().size() > 1 && row.hasTextOf(header);
        repeatedHeaders += repeats ? 1 : 0;
        return !repeats;
    }

    private List<@Nullable String> values(CsvRow row) {
        requireWidth(row);
        List<@Nullable String> values = new ArrayList<>(readers.size());
        for (int i = 0; i < shape.slots().size(); i++) {
            Slot slot = shape.slots().get(i);
            Cell cell = i < row.cells().size() ? row.cells().get(i) : MISSING;
            if (slot.target() != null) {
                values.add(value(row, cell, readers.get(values.size())));
            } else if (slot.isStray() && !cell.isBlank()) {
                strayFields.add(i);
            }
        }
        for (GeneratedField field : generated) {
            values.add(field.read(row, name));
        }
        return values;
    }

    private @Nullable String value(CsvRow row, Cell cell, ColumnReader reader) {
        Convention.Place place = () -> "Line %d of %s, column %s: %s"
                .formatted(row.line(), name, reader.column().name(), Misfit.show(Encoding.guess(cell.bytes())));
        try {
            String text = encoding.decode(cell.bytes());
            if (firstEscapeLine == 0 && mayBeEscaped(cell, text)) {
                firstEscapeLine = row.line();
            }
            return reader.read(padded && !cell.quoted() ? text.strip() : text, cell.quoted(), place);
        } catch (Misfit misfit) {
            throw misfit.about(place.describe());
        }
    }

    private boolean mayBeEscaped(Cell cell, String text) {
        return options.escape() == null
                && shape.syntax().delimiter() == '\t'
                && !cell.quoted()
                && text.indexOf('\\') >= 0
                && SERVER_ESCAPE.matcher(text).replaceAll("").indexOf('\\') < 0;
    }

    private void requireWidth(CsvRow row) {
        List<Slot> slots = shape.slots();
        List<Cell> cells = row.cells();
        firstWidth = firstWidth == 0 ? cells.size() : firstWidth;
        if (cells.size() == slots.size()) {
            return;
        }
        // A spare empty field is harmless if the rows have one from the start. In one row alone, it may be the last
        // value, pushed there by a delimiter that lacks its quotes.
        boolean spareFields = cells.size() > slots.size()
                && cells.stream().skip(slots.size()).allMatch(Cell::isBlank)
                && cells.size() == firstWidth;
        // A short row may also be one half of a row with a line break that lacks its quotes.
        boolean mayBeShort = cells.size() < slots.size()
                && (options.shortRows()
                        || slots.stream()
                                .skip(cells.size())
                                .allMatch(slot -> slot.heading().isEmpty()));
        if (!spareFields && !mayBeShort) {
            throw Failure.damaged(
                    Subject.INPUT,
                    "Line %d of %s has %s instead of %d."
                            .formatted(row.line(), name, Units.count(cells.size(), "field"), slots.size()),
                    cells.size() > slots.size()
                            ? "Put quotes around a value that holds the delimiter. If backslashes escape it, give %s '\\'."
                                    .formatted(Option.ESCAPE)
                            : row.ended()
                                    ? "If its last fields are empty, give %s. Put quotes around a value that holds a line break. %s leaves out text below the table."
                                            .formatted(Option.ALLOW_SHORT_ROWS, Option.FOOTER_ROWS)
                                    : "The file may be cut short. If the line is text below the table, give %s 1."
                                            .formatted(Option.FOOTER_ROWS));
        }
    }

    private void refuseTotals(CsvRow last) {
        Cell label = last.cells().stream()
                .filter(cell -> !cell.isBlank())
                .findFirst()
                .orElse(null);
        if (label != null
                && last.cells().size() > 1
                && TOTALS.matcher(Encoding.guess(label.bytes()).strip()).matches()) {
            throw Failure.usage(
                    "Line %d of %s looks like a row of totals.".formatted(last.line(), name),
                    "Give %s 1 to leave it out, or %s 0 to load it.".formatted(Option.FOOTER_ROWS, Option.FOOTER_ROWS));
        }
    }

    private Failure notInEncoding(CharacterCodingException cause) {
        return Failure.damaged(
                        Subject.INPUT,
                        "%s is not all in %s, or is cut short.".formatted(name, encoding.name()),
                        Encoding.REMEDY)
                .because(cause);
    }
}
