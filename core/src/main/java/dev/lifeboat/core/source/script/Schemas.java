package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.Words;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Creates and drops schemas for a script. A DROP DATABASE waits, and then takes only what is chosen and has not been
 * replaced, so the old tables stay whole while the new ones load beside them.
 */
final class Schemas {
    private final SerialExecutor serial;
    private final DeferredStatements deferred;
    private final StatementFilter filter;
    /** On the target: the schemas that the options name, which are created if the script does not do that. */
    private final Set<String> requested = new HashSet<>();

    private final Set<String> present = new HashSet<>();
    private final Set<String> dropped = new HashSet<>();
    /** Created only so that a statement had somewhere to run. The script's own CREATE DATABASE may still follow. */
    private final Set<String> provisional = new HashSet<>();

    Schemas(SerialExecutor serial, DeferredStatements deferred, StatementFilter filter, @Nullable String destination) {
        this.serial = serial;
        this.deferred = deferred;
        this.filter = filter;
        requested.addAll(filter.renames().schemas().values());
        filter.renames().tables().values().forEach(table -> requested.add(table.schemaOr("")));
        if (destination != null) {
            requested.add(filter.target(destination));
        }
    }

    /** Makes sure of the schemas that the statement works in, as far as they were asked for. */
    void provideFor(Statement statement, List<TouchedObject> touchedObjects) {
        List<String> own = touchedObjects.stream()
                .map(touched -> filter.target(touched).name().schema())
                .toList();
        for (String schema : own.isEmpty()
                ? statement.currentSchema().map(filter::target).stream().toList()
                : own) {
            if (requested.contains(schema) && !present.contains(schema)) {
                create(
                        statement,
                        schema,
                        statement.settings().encode("CREATE DATABASE " + Sql.name(schema)),
                        new byte[0]);
            }
        }
        own.forEach(provisional::remove);
    }

    void create(Statement statement) {
        Words words = statement.words();
        words.seek("DATABASE", "SCHEMA");
        words.acceptCondition();
        words.advance();
        byte[] options = words.atEnd()
                ? new byte[0]
                : Arrays.copyOfRange(statement.sql(), words.previousEnd(), statement.sql().length);
        create(
                statement,
                filter.target(statement.subjectSchema()),
                serial.forTarget(statement).orElseThrow(),
                options);
    }

    void drop(Statement statement) {
        String own = statement.subjectSchema();
        String schema = filter.target(own);
        present.remove(schema);
        dropped.add(schema);
        deferred.addWork(statement.place(), (session, defined) -> {
            try {
                session.execute("SET NAMES utf8mb4, sql_mode = '', foreign_key_checks = 0");
                if (clear(own, defined, session) && dropped.contains(schema)) {
                    session.execute("DROP DATABASE IF EXISTS " + Sql.name(schema));
                }
            } catch (SqlError e) {
                throw statement.failure(e);
            }
        });
    }

    private void create(Statement statement, String schema, byte[] create, byte[] options) {
        boolean emptied = dropped.remove(schema) && filter.selection().includesSchema(sourceOf(statement, schema));
        boolean afresh = provisional.remove(schema) || emptied;
        present.add(schema);
        SessionSettings settings = statement.settings();
        serial.step(
                statement.place(),
                session -> {
                    try {
                        String exists =
                                "SELECT 1 FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = %s AND (@@lower_case_table_names OR CAST(SCHEMA_NAME AS BINARY) = %s) LIMIT 1";
                        if (session.first(exists.formatted(
                                        SerialExecutor.anyMode(schema), Sql.literal(schema.getBytes(UTF_8))))
                                .isEmpty()) {
                            session.execute(create);
                            if (!statement.isAboutSchema()) {
                                provisional.add(schema);
                            }
                        } else if (afresh) {
                            String alter = "ALTER DATABASE " + Sql.name(schema);
                            session.execute(settings.encode(
                                    alter + " COLLATE " + session.text("SELECT @@collation_server LIMIT 1")));
                            if (options.length > 0) {
                                session.execute(settings.encode(alter
                                        + new String(options, settings.dialect().charset())));
                            }
                        }
                    } catch (SqlError e) {
                        throw statement.failure(e);
                    }
                },
                () -> {});
    }

    private static String sourceOf(Statement statement, String fallback) {
        return statement.isAboutSchema()
                ? statement.subjectSchema()
                : statement.currentSchema().orElse(fallback);
    }

    /** Says whether it left nothing behind. */
    private boolean clear(String own, Set<ObjectName> defined, Session session) {
        boolean ignoresCase = Existing.ignoresCase(session);
        Set<TouchedObject> kept = defined.stream()
                .map(table -> Existing.folded(TouchedObject.ofTable(filter.target(table)), ignoresCase))
                .collect(Collectors.toSet());
        boolean empty = true;
        for (TouchedObject object : Existing.in(filter.target(own), session)) {
            if (kept.contains(Existing.folded(object, ignoresCase)) || !filter.mayClear(own, object)) {
                empty = false;
            } else if (object.table() == null) {
                // MariaDB knows the word PACKAGE only in Oracle's mode.
                session.execute("SET sql_mode = " + (object.noun().startsWith("PACKAGE") ? "ORACLE" : "''"));
                session.execute("DROP %s IF EXISTS %s"
                        .formatted(object.noun(), object.name().sql()));
            }
        }
        return empty;
    }
}
