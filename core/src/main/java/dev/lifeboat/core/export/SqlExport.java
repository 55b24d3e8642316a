package dev.lifeboat.core.export;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.catalog.Account;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Routine;
import dev.lifeboat.core.catalog.ScheduledEvent;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Sequence;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.catalog.Trigger;
import dev.lifeboat.core.catalog.View;
import dev.lifeboat.core.dump.Computed;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.rows.ArchiveCounter;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.Lexer;
import dev.lifeboat.core.sql.Misprints;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.SqlText;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes a backup as one script for the vendor's client. It drops nothing, so it stops at a table that exists. */
public final class SqlExport {
    private static final String SESSION =
            "SET NAMES utf8mb4;\nSET time_zone = '+00:00', sql_mode = '" + RowFormat.LOAD_SQL_MODE + "';\n";

    private final LogicalBackup backup;
    private final LogicalBackup.Contents contents;
    private final boolean users;
    private final Job job;
    private final OutputStream out;
    private final ServerVersion version;
    private final Map<String, String> collations = new HashMap<>();
    private String currentSchema = "";

    private SqlExport(LogicalBackup backup, LogicalBackup.Contents contents, boolean users, OutputStream out, Job job) {
        this.backup = backup;
        this.contents = contents;
        this.users = users;
        this.out = out;
        this.job = job;
        this.version = ServerVersion.parse(
                Objects.requireNonNull(backup.manifest().source()).version());
    }

    /** With {@code users}, the script also creates the backup's accounts. */
    public static void write(
            LogicalBackup backup, LogicalBackup.Contents contents, boolean users, OutputFolder folder, Job job)
            throws IOException {
        folder.write(backup.manifest().name() + ".sql", out -> write(backup, contents, users, out, job));
    }

    public static void write(
            LogicalBackup backup, LogicalBackup.Contents contents, boolean users, OutputStream out, Job job)
            throws IOException {
        new SqlExport(backup, contents, users, out, job).write();
    }

    private void write() throws IOException {
        Catalog catalog = contents.catalog();
        text("-- Lifeboat dump of backup %s, from %s\n\n"
                .formatted(backup.manifest().name(), version));
        text(SESSION + "SET foreign_key_checks = 0, autocommit = 1;\n");
        if (version.has(Capability.CHECK_CONSTRAINT_SWITCH)) {
            text("/*M!100201 SET check_constraint_checks = 0 */;\n");
        }
        for (Schema schema : catalog.schemas()) {
            collations.put(schema.name(), schema.collation());
            text(schema.create().toString().replaceFirst("^CREATE DATABASE (?=`)", "CREATE DATABASE IF NOT EXISTS ")
                    + ";\n");
        }
        for (Sequence sequence : catalog.sequences()) {
            use(sequence.name().schema());
            statement(sequence.create());
            text(sequence.restoreState(sequence.name()) + ";\n");
        }
        tables();
        if (users) {
            accounts(catalog.accounts());
        }
        for (Routine routine : catalog.routines()) {
            code(routine.name(), routine.definition());
        }
        for (View view : catalog.views()) {
            code(view.name(), withValidAliases(view.definition()));
        }
        for (Trigger trigger : catalog.triggers()) {
            code(trigger.name(), trigger.definition());
        }
        for (ScheduledEvent event : catalog.events()) {
            code(event.name(), event.definition());
        }
        text("\n-- Dump completed\n");
    }

    private void tables() throws IOException {
        // All tables come first, so that one that exists stops the script before it has loaded anything.
        for (StoredTable stored : contents.tables()) {
            text("\n");
            use(stored.table().name().schema());
            statement(ArchiveCounter.admittingRows(
                    withDefaultsInRange(stored.table().create()),
                    !stored.chunks().isEmpty()));
            nameTimeZoneDependence(stored);
        }
        if (contents.tables().stream().anyMatch(stored -> stored.table().history())) {
            text("SET system_versioning_insert_history = 1;\n");
        }
        text("\n");
        try (BackupRows rows = new BackupRows(backup, contents.tables(), job)) {
            for (StoredTable stored : contents.tables()) {
                use(stored.table().name().schema());
                SqlInserts inserts = new SqlInserts(stored.table(), out);
                rows.read(stored, inserts);
                inserts.finish();
            }
        }
    }

    private static RawSql withDefaultsInRange(RawSql create) {
        return CreateTable.parse(SqlText.of(create.bytes(), Dialect.DEFAULT))
                .map(table -> table.withColumns(column -> Misprints.withDefaultInRange(column.sql())))
                .map(table -> RawSql.of(table.sql().bytes()))
                .orElse(create);
    }

    private static Definition withValidAliases(Definition view) {
        SqlText sql = SqlText.of(view.sql().bytes(), Dialect.of(view.sqlMode(), view.characterSet()));
        return new Definition(
                RawSql.of(Misprints.withValidAliases(sql).bytes()),
                view.sqlMode(),
                view.characterSet(),
                view.collation(),
                view.databaseCollation(),
                view.timeZone());
    }

    /** A restore compares what the server computes with a digest of the originals. A script cannot. */
    private void nameTimeZoneDependence(StoredTable stored) {
        Computed computed = stored.computed();
        if (computed == null || stored.chunks().isEmpty()) {
            return;
        }
        Table table = stored.table();
        Map<String, String> definitions = new HashMap<>();
        CreateTable.parse(SqlText.of(table.create().bytes(), Dialect.DEFAULT))
                .ifPresent(create -> create.columns()
                        .forEach(column ->
                                definitions.put(column.name(), column.sql().toString())));
        // A generated column may build on earlier ones, so the dependence is handed on.
        Set<String> zoned = table.columns().stream()
                .filter(column -> column.type().equals("timestamp"))
                .map(Column::name)
                .collect(Collectors.toCollection(HashSet::new));
        for (Column column : table.columns()) {
            String definition = definitions.getOrDefault(column.name(), "");
            if (column.generated() && zoned.stream().map(Sql::name).anyMatch(definition::contains)) {
                zoned.add(column.name());
                if (computed.columns().contains(column.name())) {
                    job.omit(
                            "column %s of %s".formatted(column.name(), table.name()),
                            "it is generated from a TIMESTAMP, and the script computes it anew in UTC, which may give other values; `lifeboat restore` compares them");
                }
            }
        }
    }

    private void accounts(List<Account> accounts) throws IOException {
        for (Account account : accounts) {
            // Latin-1 keeps every byte of a password's hash.
            String create = new String(account.create().bytes(), ISO_8859_1);
            statement(RawSql.of(create.replaceFirst("^CREATE (USER|ROLE) (?!IF )", "$0IF NOT EXISTS ")
                    .getBytes(ISO_8859_1)));
        }
        for (Account account : accounts) {
            for (RawSql grant : account.grants()) {
                statement(grant);
            }
        }
    }

    private void code(ObjectName name, Definition definition) throws IOException {
        text("\n");
        use(name.schema());
        String usual = Objects.requireNonNull(collations.get(name.schema()));
        String original = Objects.requireNonNullElse(definition.databaseCollation(), usual);
        if (!original.equals(usual)) {
            text("ALTER DATABASE %s COLLATE %s;\n".formatted(Sql.name(name.schema()), Sql.quoted(original)));
        }
        text("SET sql_mode = %s, time_zone = %s, character_set_client = %s, collation_connection = %s;\n"
                .formatted(
                        Sql.quoted(definition.sqlMode()),
                        Sql.quoted(Objects.requireNonNullElse(definition.timeZone(), "+00:00")),
                        Sql.quoted(definition.characterSet()),
                        Sql.quoted(definition.collation())));
        define(name, definition);
        text(SESSION);
        if (!original.equals(usual)) {
            text("ALTER DATABASE %s COLLATE %s;\n".formatted(Sql.name(name.schema()), Sql.quoted(usual)));
        }
    }

    private void define(ObjectName name, Definition definition) throws IOException {
        byte[] sql = definition.sql().bytes();
        String raw = new String(sql, ISO_8859_1);
        boolean controls = raw.contains("\r\n") || raw.contains("\0");
        // MariaDB's client strips comments unless told not to, and either client drops the CR of a CRLF.
        if (version.has(Capability.EXECUTE_IMMEDIATE_DDL) && (controls || hasComment(definition))) {
            text("EXECUTE IMMEDIATE _" + definition.characterSet() + " " + Sql.literal(sql) + ";\n");
            return;
        }
        if (controls) {
            job.omit(
                    "definition of " + name,
                    "it holds a CRLF or a NUL, which the mysql client changes unless it runs with --binary-mode");
        }
        String delimiter = "$$";
        for (int number = 1; raw.contains(delimiter); number++) {
            delimiter = "$" + number + "$";
        }
        text("DELIMITER " + delimiter + "\n");
        out.write(sql);
        text("\n" + delimiter + "\nDELIMITER ;\n");
    }

    private static boolean hasComment(Definition definition) {
        Lexer lexer = new Lexer(definition.sql().bytes(), Dialect.of(definition.sqlMode(), definition.characterSet()));
        for (Lexer.Kind kind = lexer.next(); kind != Lexer.Kind.END; kind = lexer.next()) {
            if (kind == Lexer.Kind.COMMENT) {
                return true;
            }
        }
        return false;
    }

    private void use(String schema) throws IOException {
        if (!schema.equals(currentSchema)) {
            currentSchema = schema;
            text("USE " + Sql.name(schema) + ";\n");
        }
    }

    private void statement(RawSql sql) throws IOException {
        out.write(sql.bytes());
        text(";\n");
    }

    private void text(String text) throws IOException {
        out.write(text.getBytes(UTF_8));
    }
}
