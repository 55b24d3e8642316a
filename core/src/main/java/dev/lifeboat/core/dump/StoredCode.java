package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Account;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Routine;
import dev.lifeboat.core.catalog.ScheduledEvent;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.catalog.Sequence;
import dev.lifeboat.core.catalog.Trigger;
import dev.lifeboat.core.catalog.View;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Definer;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.SqlText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads the definitions of everything but tables and accounts. What cannot be read is named and left out. */
final class StoredCode {
    private static final Pattern QUALIFIED_NAME = Pattern.compile("`((?:[^`]++|``)++)`\\.`((?:[^`]++|``)++)`");

    private final Session session;
    private final Selection selection;
    private final Job job;
    private final Map<Definer, Boolean> missingDefiners = new HashMap<>();

    StoredCode(Session session, Selection selection, Job job) {
        this.session = session;
        this.selection = selection;
        this.job = job;
    }

    /** A catalog without tables. */
    Catalog read(Inventory inventory, List<Account> accounts) {
        List<Schema> schemas = new ArrayList<>();
        List<Routine> routines = new ArrayList<>();
        List<Trigger> triggers = new ArrayList<>();
        List<ScheduledEvent> events = new ArrayList<>();
        Set<ObjectName> tables = Set.copyOf(inventory.tableNames());
        inventory.schemaCollations().forEach((schema, collation) -> {
            schemas.add(schema(schema, collation));
            triggers.addAll(triggers(schema, tables));
            if (selection.includesSchema(schema)) {
                routines.addAll(routines(schema));
                events.addAll(events(schema));
                nameLibraries(schema);
            }
        });
        List<Sequence> sequences = new ArrayList<>();
        inventory.sequences().forEach(name -> attempt("sequence " + name, () -> sequences.add(sequence(name))));
        return new Catalog(
                schemas, sequences, List.of(), routines, views(inventory.views()), triggers, events, accounts);
    }

    private Schema schema(String name, String collation) {
        try {
            return new Schema(
                    name,
                    RawSql.of(session.row("SHOW CREATE DATABASE " + Sql.name(name))
                            .bytes(1)),
                    collation);
        } catch (SqlError e) {
            if (!e.denied()) {
                throw e;
            }
            // An account with rights on single tables may not ask.
            return new Schema(
                    name, RawSql.of("CREATE DATABASE " + Sql.name(name) + " COLLATE " + collation), collation);
        }
    }

    private Sequence sequence(ObjectName name) {
        Row state = session.row("SELECT * FROM " + name.sql());
        return new Sequence(
                name,
                RawSql.of(session.row("SHOW CREATE SEQUENCE " + name.sql()).bytes(1)),
                IntStream.range(0, state.columns().size()).mapToObj(state::text).toList());
    }

    private List<Routine> routines(String schema) {
        List<Routine> routines = new ArrayList<>();
        for (Row row : Inventory.inSchema(
                session,
                schema,
                "SELECT ROUTINE_SCHEMA, ROUTINE_NAME, ROUTINE_TYPE FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = ?")) {
            ObjectName name = new ObjectName(schema, row.text(1));
            Routine.Kind kind = Routine.Kind.valueOf(row.text(2).replace(' ', '_'));
            define(kind.keyword(), name, 2, definition -> routines.add(new Routine(kind, name, definition)));
        }
        routines.sort(Comparator.comparing(Routine::kind).thenComparing(Routine::name));
        return routines;
    }

    private List<Trigger> triggers(String schema, Set<ObjectName> tables) {
        List<Trigger> triggers = new ArrayList<>();
        Set<ObjectName> unfinished = new HashSet<>();
        for (Row row : Inventory.inSchema(session, schema, """
                SELECT TRIGGER_SCHEMA, TRIGGER_NAME, EVENT_OBJECT_TABLE FROM information_schema.TRIGGERS
                WHERE EVENT_OBJECT_SCHEMA = ? ORDER BY EVENT_OBJECT_TABLE, EVENT_MANIPULATION, ACTION_TIMING, ACTION_ORDER""")) {
            ObjectName name = new ObjectName(schema, row.text(1));
            ObjectName table = new ObjectName(schema, row.text(2));
            if (tables.contains(table) && name.name().startsWith(Inventory.SCRATCH_PREFIX)) {
                if (unfinished.add(table)) {
                    job.omit(
                            "table " + table,
                            "A restore of it is unfinished, so it may lack foreign keys and triggers.");
                }
            } else if (tables.contains(table)) {
                define("TRIGGER", name, 2, definition -> triggers.add(new Trigger(name, table, definition)));
            }
        }
        return triggers;
    }

    private List<ScheduledEvent> events(String schema) {
        List<ScheduledEvent> events = new ArrayList<>();
        attempt("events of " + schema, () -> {
            // Unlike information_schema, SHOW says so when the account may not look.
            for (Row row : session.query("SHOW EVENTS FROM " + Sql.name(schema))) {
                ObjectName name = new ObjectName(schema, row.text("Name"));
                define("EVENT", name, 3, definition -> events.add(new ScheduledEvent(name, definition)));
            }
        });
        return events;
    }

    private void nameLibraries(String schema) {
        if (session.version().has(Capability.LIBRARIES)) {
            Inventory.inSchema(
                            session,
                            schema,
                            "SELECT LIBRARY_SCHEMA, LIBRARY_NAME FROM information_schema.LIBRARIES WHERE LIBRARY_SCHEMA = ?")
                    .forEach(row -> job.omit(
                            "library " + new ObjectName(schema, row.text(1)),
                            "Not saved: libraries are not supported."));
        }
    }

    private List<View> views(List<ObjectName> names) {
        Map<ObjectName, View> views = new LinkedHashMap<>();
        for (ObjectName name : names) {
            define("VIEW", name, 1, definition -> {
                session.warnings().stream()
                        .filter(UnreadableObjects::showsBreakage)
                        .findFirst()
                        .ifPresent(warning -> job.omit(
                                "view " + name,
                                "Saved, but it does not work, and a server may refuse it: " + warning.message()));
                views.put(name, new View(name, definition));
            });
        }
        List<View> ordered = new ArrayList<>();
        names.forEach(name -> addAfterItsSources(name, views, ordered));
        return ordered;
    }

    /** The server writes every name in a view with its schema and in backticks, so a pattern finds them. */
    private static void addAfterItsSources(ObjectName name, Map<ObjectName, View> waiting, List<View> ordered) {
        View view = waiting.remove(name);
        if (view != null) {
            QUALIFIED_NAME
                    .matcher(view.definition().sql().toString())
                    .results()
                    .map(match -> new ObjectName(
                            match.group(1).replace("``", "`"), match.group(2).replace("``", "`")))
                    .forEach(source -> addAfterItsSources(source, waiting, ordered));
            ordered.add(view);
        }
    }

    /** @param column where SHOW CREATE has the statement */
    private void define(String keyword, ObjectName name, int column, Consumer<Definition> keep) {
        String object = keyword.toLowerCase(Locale.ROOT) + " " + name;
        attempt(object, () -> {
            Row row = session.row("SHOW CREATE " + keyword + " " + name.sql());
            if (row.isNull(column)) {
                job.omit(object, "Not saved: the account may not read its body." + UnreadableObjects.GRANT_REMEDY);
                return;
            }
            String characterSet = row.text("character_set_client");
            String sqlMode = row.has("sql_mode") ? row.text("sql_mode") : "";
            byte[] sql = RoutineHeader.inOneDialect(session, keyword, row.bytes(column), characterSet, sqlMode);
            if (!keyword.equals("VIEW")) {
                SqlText.of(sql, Dialect.of(sqlMode, characterSet))
                        .definer()
                        .filter(this::isMissing)
                        .ifPresent(definer -> job.warn("The %s is saved, but its definer %s does not exist."
                                .formatted(object, definer.sql())));
            }
            keep.accept(new Definition(
                    RawSql.of(sql),
                    sqlMode,
                    characterSet,
                    row.text("collation_connection"),
                    row.has("Database Collation") ? row.text("Database Collation") : null,
                    row.has("time_zone") ? row.text("time_zone") : null));
        });
    }

    /** False where the account may not look. */
    private boolean isMissing(Definer definer) {
        return missingDefiners.computeIfAbsent(definer, unused -> {
            try {
                return session.first("SELECT 1 FROM mysql.user WHERE User = %s AND Host = %s"
                                .formatted(Sql.quoted(definer.user()), Sql.quoted(definer.host())))
                        .isEmpty();
            } catch (SqlError e) {
                if (e.denied()) {
                    return false;
                }
                throw e;
            }
        });
    }

    private void attempt(String object, Runnable read) {
        try {
            read.run();
        } catch (SqlError e) {
            UnreadableObjects.omit(object, e, job);
        }
    }
}
