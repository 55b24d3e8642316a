package dev.lifeboat.core.source.script;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What a schema on the target holds. */
final class Existing {
    private Existing() {}

    /** The session must be in utf8mb4, with backslash escapes. */
    static List<TouchedObject> in(String schema, Session session) {
        List<TouchedObject> found = new ArrayList<>();
        for (String query : List.of(
                "SELECT TABLE_SCHEMA, IF(TABLE_TYPE IN ('VIEW', 'SEQUENCE'), TABLE_TYPE, 'TABLE'), TABLE_NAME, NULL FROM information_schema.TABLES WHERE TABLE_SCHEMA",
                "SELECT TRIGGER_SCHEMA, 'TRIGGER', TRIGGER_NAME, EVENT_OBJECT_TABLE FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA",
                "SELECT ROUTINE_SCHEMA, ROUTINE_TYPE, ROUTINE_NAME, NULL FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA",
                "SELECT EVENT_SCHEMA, 'EVENT', EVENT_NAME, NULL FROM information_schema.EVENTS WHERE EVENT_SCHEMA")) {
            for (Row row : session.query(query + " = " + Sql.quoted(schema) + " LIMIT 18446744073709551615")) {
                // MariaDB compares some of these names without regard to case, whatever its tables do.
                if (row.text(0).equals(schema) || ignoresCase(session)) {
                    ObjectName table = row.isNull(3) ? null : new ObjectName(schema, row.text(3));
                    found.add(new TouchedObject(row.text(1), new ObjectName(schema, row.text(2)), table));
                }
            }
        }
        return found;
    }

    /** The schema itself or, for the empty name, every one that is not the server's own. */
    static List<String> schemas(String schema, Session session) {
        return schema.isEmpty()
                ? session.column("SHOW DATABASES").stream()
                        .filter(name -> !StatementFilter.isSystem(name) && !name.startsWith("_lifeboat_"))
                        .toList()
                : List.of(schema);
    }

    static boolean ignoresCase(Session session) {
        return session.number("SELECT @@lower_case_table_names LIMIT 1") != 0;
    }

    /** The form in which the server compares it. */
    static TouchedObject folded(TouchedObject touched, boolean ignoresCase) {
        TouchedObject key = touched.key();
        ObjectName name = key.name();
        return ignoresCase
                ? new TouchedObject(
                        key.noun(),
                        new ObjectName(
                                name.schema().toLowerCase(Locale.ROOT),
                                name.name().toLowerCase(Locale.ROOT)),
                        null)
                : key;
    }
}
