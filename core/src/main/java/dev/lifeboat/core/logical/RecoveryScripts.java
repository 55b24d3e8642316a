package dev.lifeboat.core.logical;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.catalog.Account;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Sequence;
import dev.lifeboat.core.dump.Chunk;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.rows.ArchiveCounter;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.sql.Sql;
import java.io.ByteArrayOutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * Writes the backup as SQL that the vendor's own client can run, so that it can be restored without Lifeboat. Run in the
 * order of their names, the numbered scripts create everything and load the chunks.
 */
final class RecoveryScripts {
    static final String FOLDER = "schema/";

    private static final int PIECE_BYTES = 8 * Units.MIB;
    private static final String SESSION =
            "SET NAMES utf8mb4;\nSET time_zone = '+00:00', foreign_key_checks = 0, sql_mode = '"
                    + RowFormat.LOAD_SQL_MODE + "';\n";

    private final BackupWriter backup;
    private final Map<String, String> collations = new HashMap<>();
    private final ByteArrayOutputStream text = new ByteArrayOutputStream();
    private String schema = "";
    private int pieces;

    private RecoveryScripts(BackupWriter backup) {
        this.backup = backup;
    }

    static void write(BackupWriter backup, Catalog catalog, List<StoredTable> tables) {
        RecoveryScripts scripts = new RecoveryScripts(backup);
        scripts.definitions(catalog, tables);
        scripts.rows(tables);
        scripts.storedCode(catalog);
        scripts.accounts(catalog.accounts());
    }

    private void definitions(Catalog catalog, List<StoredTable> tables) {
        for (Schema each : catalog.schemas()) {
            collations.put(each.name(), each.collation());
            statement(each.create());
        }
        for (Sequence sequence : catalog.sequences()) {
            use(sequence.name().schema());
            statement(sequence.create());
            statement(sequence.restoreState(sequence.name()));
        }
        for (StoredTable stored : tables) {
            use(stored.table().name().schema());
            statement(ArchiveCounter.admittingRows(
                    stored.table().create(), !stored.chunks().isEmpty()));
            endPieceIfFull();
        }
        endPiece();
    }

    private void rows(List<StoredTable> tables) {
        for (StoredTable stored : tables) {
            RowFormat format = RowFormat.of(stored.table());
            if (stored.table().history()) {
                statement("SET system_versioning_insert_history = 1");
            }
            for (Chunk chunk : stored.chunks()) {
                statement(format.loadData(
                        chunk.path().replaceFirst("\\.tsv[^/]*$", ".tsv"),
                        stored.table().name(),
                        false));
            }
            endPieceIfFull();
        }
        endPiece();
    }

    private void storedCode(Catalog catalog) {
        catalog.routines().forEach(routine -> code(routine.name(), routine.definition()));
        catalog.views().forEach(view -> code(view.name(), view.definition()));
        catalog.triggers().forEach(trigger -> code(trigger.name(), trigger.definition()));
        catalog.events().forEach(event -> code(event.name(), event.definition()));
        endPiece();
    }

    /** Apart from the numbered scripts, since some of the accounts are bound to exist already. */
    private void accounts(List<Account> accounts) {
        if (!accounts.isEmpty()) {
            accounts.forEach(account -> statement(account.create()));
            accounts.forEach(account -> account.grants().forEach(this::statement));
            backup.write(FOLDER + "accounts.sql", text.toByteArray());
        }
    }

    private void code(ObjectName name, Definition definition) {
        use(name.schema());
        String usual = collations.get(name.schema());
        String original = definition.databaseCollation();
        boolean differs = original != null && !original.equals(usual);
        if (differs) {
            statement("ALTER DATABASE COLLATE " + original);
        }
        statement("SET sql_mode = %s, time_zone = %s, character_set_client = %s, collation_connection = %s"
                .formatted(
                        Sql.quoted(definition.sqlMode()),
                        Sql.quoted(Objects.requireNonNullElse(definition.timeZone(), "+00:00")),
                        Sql.quoted(definition.characterSet()),
                        Sql.quoted(definition.collation())));
        text.writeBytes(definition.sql().delimited());
        append(SESSION);
        if (differs) {
            statement("ALTER DATABASE COLLATE " + usual);
        }
        endPieceIfFull();
    }

    private void use(String name) {
        if (!name.equals(schema)) {
            schema = name;
            statement("USE " + Sql.name(name));
        }
    }

    private void statement(String sql) {
        statement(RawSql.of(sql));
    }

    /** Each piece sets up its own session. */
    private void statement(RawSql sql) {
        if (text.size() == 0) {
            append(SESSION + "/*M! SET check_constraint_checks = 0 */;\n");
        }
        text.writeBytes(sql.bytes());
        append(";\n");
    }

    private void append(String sql) {
        text.writeBytes(sql.getBytes(UTF_8));
    }

    private void endPieceIfFull() {
        if (text.size() >= PIECE_BYTES) {
            endPiece();
        }
    }

    private void endPiece() {
        if (text.size() > 0) {
            backup.write(String.format(Locale.ROOT, "%s%06d.sql", FOLDER, ++pieces), text.toByteArray());
            text.reset();
            schema = "";
        }
    }
}
