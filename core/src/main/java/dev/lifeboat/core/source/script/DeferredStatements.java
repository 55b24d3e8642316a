package dev.lifeboat.core.source.script;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Statements that can wait until the tables are loaded: stored code, and drops. They keep their order and their
 * settings. Waiting is what keeps triggers from firing on the rows, and old tables whole until the new ones are.
 */
final class DeferredStatements {
    /** Work that waits. It also gets the tables that the script has defined in the meantime. */
    private record Item(SourcePosition place, BiConsumer<Session, Set<ObjectName>> work) {}

    private final SerialExecutor serial;
    private final StatementFilter filter;

    /** By number, so that a drop can be taken out again. */
    private final Map<Integer, Item> items = new LinkedHashMap<>();

    private final Map<ObjectName, List<Integer>> drops = new HashMap<>();
    private final Set<ObjectName> pinned = new HashSet<>();
    private boolean altersSchema;
    private int numbers;

    DeferredStatements(SerialExecutor serial, StatementFilter filter) {
        this.serial = serial;
        this.filter = filter;
    }

    /** Whether something that waits would change what rows for this table do. */
    boolean bearsOn(ObjectName table) {
        return pinned.contains(table) || drops.containsKey(table);
    }

    /** Whether a table that takes its schema's defaults would get other ones after the deferred statements. */
    boolean altersSchema() {
        return altersSchema;
    }

    /** The table is defined anew, and the engine will replace it. */
    void cancelDrops(ObjectName table) {
        drops.getOrDefault(table, List.of()).forEach(items::remove);
        drops.remove(table);
    }

    /** The tables and views that are still to be dropped. */
    Set<ObjectName> dropping() {
        return drops.keySet();
    }

    /** @param own whether the script made the object, so that the drop cannot be left to its replacement */
    void drop(Statement statement, TouchedObject object, boolean own) {
        String sql = "DROP %s %s%s"
                .formatted(
                        object.noun(),
                        statement.meaning().conditional() ? "IF EXISTS " : "",
                        filter.target(object).name().sql());
        add(statement, session -> {
            // Tables that refer to an old one may be gone by now, or may have been replaced before it.
            if (!own) {
                session.execute("SET foreign_key_checks = 0");
            }
            session.execute(statement.settings().encode(sql));
        });
        if (object.isTableLike() && own) {
            pinned.add(object.name());
        } else if (object.isTableLike()) {
            drops.computeIfAbsent(object.name(), name -> new ArrayList<>()).add(numbers);
        }
    }

    /** @param replacing whether an object of the same name may be there, and is to go */
    void create(Statement statement, TouchedObject object, boolean replacing) {
        serial.expect(statement);
        add(statement, session -> {
            if (replacing && serial.forTarget(statement).isPresent()) {
                session.execute(statement
                        .settings()
                        .encode("DROP %s IF EXISTS %s"
                                .formatted(
                                        object.noun(),
                                        filter.target(object).name().sql())));
            }
            serial.execute(session, statement);
        });
        if (object.table() != null || object.isTableLike()) {
            pinned.add(object.table() == null ? object.name() : object.table());
        }
    }

    void alterSchema(Statement statement) {
        altersSchema = true;
        add(statement, session -> serial.execute(session, statement));
    }

    void addWork(SourcePosition place, BiConsumer<Session, Set<ObjectName>> work) {
        items.put(++numbers, new Item(place, work));
    }

    /** Says whether there was anything to run. {@code defined} are the tables that have just been settled. */
    boolean run(Set<ObjectName> defined, SessionSettings current) {
        boolean any = !items.isEmpty();
        if (any) {
            serial.step(
                    items.values().iterator().next().place(),
                    session -> {
                        items.values().forEach(item -> item.work().accept(session, defined));
                        session.execute(current.restoring());
                    },
                    () -> {});
        }
        items.clear();
        drops.clear();
        pinned.clear();
        altersSchema = false;
        return any;
    }

    private void add(Statement statement, Consumer<Session> work) {
        addWork(statement.place(), (session, defined) -> {
            try {
                session.execute(statement.settings().restoring());
                work.accept(session);
            } catch (SqlError e) {
                throw statement.failure(e);
            }
        });
    }
}
