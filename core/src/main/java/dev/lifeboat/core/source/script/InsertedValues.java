package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.load.plan.PlanFindings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.source.GeneratedValues;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Lexer;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.TablePart;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Passes what a dump's INSERTs give for a new table's stored generated columns to {@link GeneratedValues}. */
final class InsertedValues implements SourceTable.Check {

    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?(e-?\\d+)?");
    private static final Pattern HEXADECIMAL = Pattern.compile("0x\\p{XDigit}+");

    private final ObjectName name;
    private final List<String> visible;
    private final SessionSettings settings;
    private final GeneratedValues values;
    private boolean given;
    private boolean whole = true;

    private InsertedValues(Insert first, CreateTable table, GeneratedValues values) {
        this.name = first.statement().subject();
        this.visible = table.columns().stream()
                .filter(column -> !column.invisible())
                .map(TablePart.Column::name)
                .toList();
        this.settings = first.statement().settings();
        this.values = values;
    }

    /** Empty for a table without such columns. */
    static Optional<InsertedValues> of(CreateTable table, Insert first) {
        return GeneratedValues.of(
                        table.columns(), first.statement().settings().dialect().characterSet())
                .map(values -> new InsertedValues(first, table, values));
    }

    void add(Insert insert) {
        List<String> columns = Objects.requireNonNullElse(insert.columns(), visible);
        List<Integer> places = values.names().stream().map(columns::indexOf).toList();
        SessionSettings now = insert.statement().settings();
        given |= places.stream().anyMatch(place -> place >= 0);
        whole &= !places.contains(-1)
                && now.dialect().equals(settings.dialect())
                && now.value("time_zone").equals(settings.value("time_zone"));
        // A versioned table's history is not read back.
        whole &= !now.isOn("system_versioning_insert_history");
        for (int row = 0; whole && row < insert.rows(); row++) {
            List<byte @Nullable []> fields = fields(insert, row, places);
            whole &= fields.size() == columns.size();
            if (whole) {
                values.addValues(i -> fields.get(places.get(i)));
            }
        }
    }

    @Override
    public boolean isCalledFor(boolean resumed) {
        return given;
    }

    @Override
    public Optional<String> difference(Session session, ObjectName restored, Job job) {
        if (!whole) {
            job.note(notCompared(name, values.names()));
            return Optional.empty();
        }
        return values.check(List.of(RawSql.of("SET time_zone = " + Sql.quoted(settings.value("time_zone")))))
                .difference(session, restored, job);
    }

    static String notCompared(ObjectName table, List<String> columns) {
        return "The server computes the generated columns of %s afresh (%s). The script's values for them are not compared."
                .formatted(table, PlanFindings.some(columns));
    }

    /** One for each value of the row, and null where it is not wanted. Empty if a wanted one is no plain literal. */
    private static List<byte @Nullable []> fields(Insert insert, int row, List<Integer> wanted) {
        byte[] sql = insert.statement().sql();
        Lexer lexer = new Lexer(
                sql,
                insert.rowStart(row) + 1,
                insert.rowEnd(row),
                insert.statement().settings().dialect());
        List<byte @Nullable []> fields = new ArrayList<>();
        for (Lexer.Kind kind = lexer.nextCode(); kind != Lexer.Kind.END; kind = lexer.nextCode()) {
            boolean isString = (lexer.is("_BINARY") ? lexer.nextCode() : kind) == Lexer.Kind.STRING;
            byte[] first = wanted.contains(fields.size()) ? lexer.value() : null;
            int start = lexer.start();
            int firstEnd = lexer.end();
            int end = start;
            for (int depth = 0;
                    lexer.start() < insert.rowEnd(row) && (depth > 0 || !(lexer.is(",") || lexer.is(")")));
                    lexer.nextCode()) {
                depth += lexer.is("(") ? 1 : lexer.is(")") ? -1 : 0;
                end = lexer.end();
            }
            if (first == null || (isString && end == firstEnd)) {
                fields.add(first);
                continue;
            }
            String text = new String(sql, start, end - start, ISO_8859_1);
            if (text.equals("NULL")) {
                fields.add(null);
            } else if (NUMBER.matcher(text).matches()) {
                fields.add(text.getBytes(ISO_8859_1));
            } else if (text.length() % 2 == 0 && HEXADECIMAL.matcher(text).matches()) {
                fields.add(HexFormat.of().parseHex(text, 2, text.length()));
            } else {
                return List.of();
            }
        }
        return fields;
    }
}
