package dev.lifeboat.core.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.Key;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.SqlText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** Writes a CSV file for each table of a backup, the statements that create the tables in ClickHouse, and an index. */
public final class CsvExport {
    /** One entry of {@code tables.json}. */
    record Entry(String schema, String table, String file, long rows) {}

    private final CsvStyle style;
    private final OutputFolder folder;
    private final Job job;
    private final List<Entry> index = new ArrayList<>();
    private final Set<String> schemas = new HashSet<>();
    private final StringBuilder clickHouse = new StringBuilder();

    private CsvExport(CsvStyle style, OutputFolder folder, Job job) {
        this.style = style;
        this.folder = folder;
        this.job = job;
    }

    public static void write(
            LogicalBackup backup, List<StoredTable> tables, CsvStyle style, OutputFolder folder, Job job)
            throws IOException {
        CsvExport export = new CsvExport(style, folder, job);
        try (BackupRows rows = new BackupRows(backup, tables, job)) {
            for (StoredTable table : tables) {
                export.write(table, rows);
            }
        }
        folder.write(
                "clickhouse.sql", out -> out.write(export.clickHouse.toString().getBytes(UTF_8)));
        folder.write(
                "tables.json",
                out -> out.write(
                        new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsBytes(export.index)));
    }

    private void write(StoredTable stored, BackupRows rows) throws IOException {
        Table table = stored.table();
        List<CsvColumn> columns = columns(table);
        table.columns().stream()
                .filter(Column::generated)
                .forEach(column -> omit(
                        column.name(),
                        table,
                        "it is generated, and no backup holds its values; %s sql keeps its expression"
                                .formatted(Option.FORMAT)));
        if (!table.holdsRows() && !table.engine().equalsIgnoreCase("BLACKHOLE")) {
            job.omit(
                    "table " + table.name(),
                    "its file has no rows, because the %s engine keeps them elsewhere".formatted(table.engine()));
        }
        if (columns.isEmpty()) {
            rows.read(stored, fields -> {});
            return;
        }
        String file = folder.nameFor(table.name(), ".csv");
        folder.write(file, out -> {
            out.write(columns.stream()
                    .map(CsvColumn::header)
                    .collect(joining(",", "", "\r\n"))
                    .getBytes(UTF_8));
            rows.read(stored, fields -> {
                StringJoiner line = new StringJoiner(",", "", "\r\n");
                for (int i = 0; i < columns.size(); i++) {
                    line.add(columns.get(i).cell(fields.get(i)));
                }
                out.write(line.toString().getBytes(UTF_8));
            });
        });
        columns.forEach(column -> reportChanges(column, table));
        index.add(new Entry(
                table.name().schema(),
                table.name().name(),
                file,
                stored.digest().rows()));
        describeForClickHouse(table, columns);
    }

    private void reportChanges(CsvColumn column, Table table) {
        if (column.lostCharacters()) {
            omit(
                    column.name(),
                    table,
                    "it has characters that UTF-8 cannot express, written as U+FFFD; %s sql keeps them"
                            .formatted(Option.FORMAT));
        }
        if (column.guardedCells() > 0 && style.formulas() == CsvStyle.Formulas.GUARD_AND_NAME) {
            omit(
                    column.name(),
                    table,
                    "an apostrophe was put before %s that a spreadsheet would run as a formula; %s writes the exact text, and %s accepts the change"
                            .formatted(
                                    Units.count(column.guardedCells(), "cell"),
                                    Option.NO_GUARD_FORMULAS,
                                    Option.GUARD_FORMULAS));
        }
    }

    private void omit(String column, Table table, String reason) {
        job.omit("column %s of %s".formatted(column, table.name()), reason);
    }

    private List<CsvColumn> columns(Table table) {
        Map<String, SqlText> definitions = new HashMap<>();
        CreateTable.parse(SqlText.of(table.create().bytes(), Dialect.DEFAULT))
                .orElseThrow(() -> Failure.failed(
                        Subject.STORAGE,
                        "Cannot read the definition of %s.".formatted(table.name()),
                        "Leave it out with %s, or use %s sql.".formatted(Option.EXCLUDE, Option.FORMAT)))
                .columns()
                .forEach(column -> definitions.put(column.name(), column.sql()));
        return table.storedColumns().stream()
                .map(column -> new CsvColumn(column, definitions.get(column.name()), style))
                .toList();
    }

    private void describeForClickHouse(Table table, List<CsvColumn> columns) {
        String schema = clickHouseName(table.name().schema());
        if (schemas.add(schema)) {
            clickHouse.append("CREATE DATABASE IF NOT EXISTS ").append(schema).append(";\n\n");
        }
        Key key = table.key();
        List<String> sortable = columns.stream()
                .filter(column -> !column.nullable())
                .map(CsvColumn::name)
                .toList();
        List<String> order = key == null
                ? List.of()
                : key.columns().stream().takeWhile(sortable::contains).toList();
        clickHouse.append("CREATE TABLE %s.%s (\n%s\n) ENGINE = MergeTree ORDER BY %s;\n\n"
                .formatted(
                        schema,
                        clickHouseName(table.name().name()),
                        columns.stream()
                                .map(column -> "    " + clickHouseName(column.name()) + " " + column.clickHouseType())
                                .collect(joining(",\n")),
                        order.stream()
                                .map(CsvExport::clickHouseName)
                                .collect(joining(", ", "(", ")"))
                                .replaceFirst("^\\(\\)$", "tuple()")));
    }

    private static String clickHouseName(String name) {
        return '`' + name.replace("\\", "\\\\").replace("`", "\\`") + '`';
    }
}
