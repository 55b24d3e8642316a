package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The selected schemas of a server and what is in them, by name. */
public record Inventory(
        Map<String, String> schemaCollations, List<Entry> tables, List<ObjectName> views, List<ObjectName> sequences) {
    private static final Set<String> VIRTUAL_SCHEMAS = Set.of("information_schema", "performance_schema");
    private static final Set<String> SYSTEM_SCHEMAS = Set.of("mysql", "sys", "ndbinfo");
    /** How the server lists a folder of its data directory that it did not name itself, such as {@code .cache}. */
    private static final String FOREIGN_FOLDER = "#mysql50#";

    private static final Set<String> SNAPSHOT_ENGINES = Set.of("innodb", "rocksdb", "tokudb");

    private static final int BUSY_SECONDS = 600;

    /** What a restore names its journal, its unfinished tables and the triggers that guard them. */
    static final String SCRATCH_PREFIX = "_lifeboat_";

    /**
     * A base table. Its rows and bytes are the server's estimates.
     *
     * @param idleSeconds since it was last written, or -1 if the server remembers no write
     */
    record Entry(ObjectName name, String engine, boolean versioned, long rows, long bytes, long idleSeconds) {
        boolean isBusy() {
            return idleSeconds >= 0 && idleSeconds < BUSY_SECONDS;
        }

        boolean transactional() {
            return SNAPSHOT_ENGINES.contains(engine.toLowerCase(Locale.ROOT));
        }
    }

    /** Refuses a selection that matches nothing. */
    static void requireMatches(Session session, Selection selection) {
        if (!selection.isEverything()) {
            Set<String> schemas = schemas(session, selection).keySet();
            selection.requireMatches(schemas, names(session, schemas), "what this account can see of the server");
        }
    }

    static Inventory read(Session session, Selection selection) {
        Map<String, String> schemas = schemas(session, selection);
        List<ObjectName> seen = new ArrayList<>();
        List<Entry> tables = new ArrayList<>();
        List<ObjectName> views = new ArrayList<>();
        List<ObjectName> sequences = new ArrayList<>();
        for (String schema : schemas.keySet()) {
            for (Row row : tablesOf(
                    session,
                    schema,
                    ", TABLE_TYPE, ENGINE, TABLE_ROWS, DATA_LENGTH, IFNULL(ABS(TIMESTAMPDIFF(SECOND, UPDATE_TIME, NOW())), -1)")) {
                ObjectName name = new ObjectName(schema, row.text(1));
                seen.add(name);
                if (selection.includes(name)) {
                    switch (row.text(2)) {
                        case "VIEW" -> views.add(name);
                        case "SEQUENCE" -> sequences.add(name);
                        default ->
                            tables.add(new Entry(
                                    name,
                                    row.text(3),
                                    row.text(2).equals("SYSTEM VERSIONED"),
                                    row.number(4),
                                    row.number(5),
                                    row.number(6)));
                    }
                }
            }
        }
        Set<String> occupied = seen.stream()
                .filter(selection::includes)
                .map(ObjectName::schema)
                .collect(Collectors.toSet());
        schemas.keySet().removeIf(schema -> !occupied.contains(schema) && !selection.includesSchema(schema));
        return new Inventory(schemas, tables, views, sequences);
    }

    /** The schemas that a selection reaches into, in order. */
    public static Set<String> selectedSchemas(Session session, Selection selection) {
        return schemas(session, selection).keySet();
    }

    /** The tables, views and sequences of a selection. */
    public static List<ObjectName> selectedNames(Session session, Selection selection) {
        return names(session, schemas(session, selection).keySet()).stream()
                .filter(selection::includes)
                .toList();
    }

    static boolean exists(Session session, ObjectName name) {
        return session.first("SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s"
                        .formatted(Sql.quoted(name.schema()), Sql.quoted(name.name())))
                .isPresent();
    }

    /** Whether the server still has the same tables, views and sequences. */
    boolean isCurrent(Session session, Selection selection) {
        Set<ObjectName> now = Set.copyOf(selectedNames(session, selection));
        return now.size() == tables.size() + views.size() + sequences.size()
                && now.containsAll(tableNames())
                && now.containsAll(views)
                && now.containsAll(sequences);
    }

    List<ObjectName> tableNames() {
        return tables.stream().map(Entry::name).toList();
    }

    /** The rows of an information_schema query whose first column is the schema. Some servers match it in any case. */
    static List<Row> inSchema(Session session, String schema, String query) {
        return session.query(query.replace("?", Sql.quoted(schema))).stream()
                .filter(row -> row.text(0).equals(schema))
                .toList();
    }

    private static List<ObjectName> names(Session session, Set<String> schemas) {
        return schemas.stream()
                .flatMap(schema -> tablesOf(session, schema, "").stream())
                .map(row -> new ObjectName(row.text(0), row.text(1)))
                .toList();
    }

    private static List<Row> tablesOf(Session session, String schema, String moreColumns) {
        String query = "SELECT TABLE_SCHEMA, TABLE_NAME%s FROM information_schema.TABLES WHERE TABLE_SCHEMA = ?";
        return inSchema(session, schema, query.formatted(moreColumns)).stream()
                .filter(row -> !row.text(1).startsWith(SCRATCH_PREFIX))
                .sorted(Comparator.comparing(row -> row.text(1)))
                .toList();
    }

    /** Whether the schema is the server's or Lifeboat's own. */
    static boolean isInternal(String schema) {
        return VIRTUAL_SCHEMAS.contains(schema) || SYSTEM_SCHEMAS.contains(schema) || schema.startsWith(SCRATCH_PREFIX);
    }

    private static Map<String, String> schemas(Session session, Selection selection) {
        Map<String, String> schemas = new TreeMap<>();
        for (Row row : session.query("SELECT SCHEMA_NAME, DEFAULT_COLLATION_NAME FROM information_schema.SCHEMATA")) {
            String name = row.text(0);
            boolean internal = isInternal(name)
                    || (name.startsWith(FOREIGN_FOLDER)
                            && tablesOf(session, name, "").isEmpty());
            // A schema that is excluded as a whole stays for now, so that the patterns that name it still match.
            if (!VIRTUAL_SCHEMAS.contains(name)
                    && (selection.spellsOut(name) || (!internal && selection.reachesInto(name)))) {
                schemas.put(name, row.text(1));
            }
        }
        return schemas;
    }
}
