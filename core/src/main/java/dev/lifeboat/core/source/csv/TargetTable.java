package dev.lifeboat.core.source.csv;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The table that a file goes into, as the server describes it.
 *
 * @param orderMatters whether the order of rows shows afterwards, or decides whether they load
 * @param inUtc whether the server shows a TIMESTAMP in UTC, all the year round
 * @param key the names of its primary key's columns
 * @param expressions those of its stored generated columns, by name
 */
record TargetTable(
        ObjectName name,
        List<TargetColumn> columns,
        boolean orderMatters,
        boolean inUtc,
        List<String> key,
        Map<String, String> expressions) {
    static TargetTable read(Session session, ObjectName name) {
        String where = " WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s"
                .formatted(Sql.quoted(name.schema()), Sql.quoted(name.name()));
        List<Row> columns =
                session.query("SELECT * FROM information_schema.COLUMNS" + where + " ORDER BY ORDINAL_POSITION");
        if (columns.isEmpty()) {
            throw Failure.refused(
                    Subject.SERVER,
                    "There is no table %s, or this account may not see it.".formatted(name),
                    "A CSV file loads into a table that exists. Create it first, or correct %s."
                            .formatted(Option.TABLE));
        }
        List<String> key = columns.stream()
                .filter(column -> column.text("COLUMN_KEY").equals("PRI"))
                .map(column -> column.text("COLUMN_NAME"))
                .toList();
        // MariaDB lists a versioned table's ROW START and ROW END as stored generated columns too.
        Map<String, String> expressions = columns.stream()
                .filter(column -> column.text("EXTRA").contains("STORED GENERATED")
                        && !column.text("GENERATION_EXPRESSION").startsWith("ROW "))
                .collect(Collectors.toMap(
                        column -> column.text("COLUMN_NAME"), column -> column.text("GENERATION_EXPRESSION")));
        boolean refersToItself = session.first("SELECT 1 FROM information_schema.KEY_COLUMN_USAGE" + where
                        + " AND REFERENCED_TABLE_SCHEMA = TABLE_SCHEMA AND REFERENCED_TABLE_NAME = TABLE_NAME")
                .isPresent();
        boolean hasTriggers = session.first("SELECT 1 FROM information_schema.TRIGGERS"
                        + where.replace("TABLE_SCHEMA =", "EVENT_OBJECT_SCHEMA =")
                                .replace("TABLE_NAME =", "EVENT_OBJECT_TABLE ="))
                .isPresent();
        boolean inUtc = Stream.of(
                        "UTC_TIMESTAMP()", "UTC_TIMESTAMP() - INTERVAL 4 MONTH", "UTC_TIMESTAMP() - INTERVAL 8 MONTH")
                .allMatch(time ->
                        session.number("SELECT CONVERT_TZ(%1$s, '+00:00', @@GLOBAL.time_zone) <=> %1$s".formatted(time))
                                == 1);
        return new TargetTable(
                name,
                columns.stream().map(TargetTable::column).toList(),
                key.isEmpty() || refersToItself || hasTriggers,
                inUtc,
                key,
                expressions);
    }

    private static TargetColumn column(Row row) {
        String extra = row.text("EXTRA").toLowerCase(Locale.ROOT);
        boolean nullable = row.text("IS_NULLABLE").equals("YES");
        boolean autoIncrement = extra.contains("auto_increment");
        boolean generated = !row.text("GENERATION_EXPRESSION").isEmpty();
        String scale = row.text("NUMERIC_SCALE") + row.text("DATETIME_PRECISION");
        return new TargetColumn(
                row.text("COLUMN_NAME"),
                row.text("DATA_TYPE").toLowerCase(Locale.ROOT),
                row.text("COLUMN_TYPE"),
                row.number("CHARACTER_MAXIMUM_LENGTH"),
                row.number("CHARACTER_OCTET_LENGTH"),
                row.text("CHARACTER_SET_NAME").startsWith("utf8"),
                (int) row.number("NUMERIC_PRECISION"),
                scale.isEmpty() ? -1 : Integer.parseInt(scale),
                nullable,
                nullable || autoIncrement || generated || row.textOrNull("COLUMN_DEFAULT") != null,
                autoIncrement,
                generated);
    }
}
