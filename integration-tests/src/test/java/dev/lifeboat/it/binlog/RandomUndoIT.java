package dev.lifeboat.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Sets;
import dev.lifeboat.it.fixture.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Random transactions in many schemas, one of each undone. The model knows only what the tables held just before that
 * transaction, just after it and in the end, and applies the documented rules to maps.
 */
class RandomUndoIT {
    private static final int SCHEMAS = 25;
    private static final int TRANSACTIONS = 7;

    /** Rows by {@code p1} or {@code c1}. A child's first cell is its parent. */
    private record State(Map<String, List<String>> rows) {
        static State of(Database server, String schema) {
            Map<String, List<String>> rows = new TreeMap<>();
            server.rows(
                            "SELECT CONCAT('p', id), a, b FROM %1$s.parent UNION ALL SELECT CONCAT('c', id), parent, v FROM %1$s.child"
                                    .formatted(schema))
                    .forEach(row -> rows.put(row.get(0), row.subList(1, 3)));
            return new State(rows);
        }
    }

    @Test
    void agreesWithTheModelInAMixedLog() {
        agreesWithTheModel(Accidents.Setup.MARIADB_MIXED, 1);
    }

    @Tag("wide")
    @ParameterizedTest
    @CsvSource({"MYSQL_GTIDS_MINIMAL,2", "MYSQL_NO_GTIDS,3", "MARIADB_MIXED,4"})
    void agreesWithTheModel(Accidents.Setup setup, long seed) {
        Random random = new Random(seed);
        try (Shop shop = setup.start()) {
            for (int i = 0; i < SCHEMAS; i++) {
                shop.server.execute(
                        "CREATE DATABASE s" + i,
                        "USE s" + i,
                        "CREATE TABLE parent (id INT PRIMARY KEY, a INT, b INT)",
                        "CREATE TABLE child (id INT PRIMARY KEY, parent INT, v INT, FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE)",
                        "CREATE TRIGGER counts AFTER INSERT ON child FOR EACH ROW UPDATE parent SET b = b + 1 WHERE id = NEW.parent",
                        "INSERT INTO parent VALUES (1, 0, 0), (2, 0, 0), (3, NULL, 0), (4, 1, 0)",
                        "INSERT INTO child VALUES (1, 1, 0), (2, 1, 0), (3, 2, NULL), (4, 3, 1)");
            }
            shop.backup("night");
            List<String> undone = new ArrayList<>();
            Map<String, State> expected = new TreeMap<>();
            Set<String> conflicts = new TreeSet<>();
            for (int i = 0; i < SCHEMAS; i++) {
                String schema = "s" + i;
                int accident = random.nextInt(TRANSACTIONS - 2);
                IntStream.range(0, accident).forEach(n -> transact(shop.server, schema, random));
                State before = State.of(shop.server, schema);
                undone.addAll(shop.transactionsOf(() -> transact(shop.server, schema, random)));
                State after = State.of(shop.server, schema);
                IntStream.range(accident + 1, TRANSACTIONS).forEach(n -> transact(shop.server, schema, random));
                expected.put(
                        schema,
                        model(before, after, State.of(shop.server, schema), row -> conflicts.add(schema + row)));
            }

            JsonNode result =
                    shop.undo(undone, "--apply", "--json").expectExit(3).json();

            expected.forEach((schema, state) ->
                    assertThat(State.of(shop.server, schema)).as(schema).isEqualTo(state));
            Set<String> named = new TreeSet<>();
            result.get("conflicts")
                    .forEach(row -> named.add(row.get("table").asText().replaceAll("\\.(.).*", "$1")
                            + row.get("key").asText().substring("id=".length())));
            assertThat(named).isEqualTo(conflicts);
            assertThat(result.get("changes").findValuesAsText("action")).contains("insert", "update", "delete");
        }
    }

    private static void transact(Database server, String schema, Random random) {
        List<String> statements = new ArrayList<>(List.of("USE " + schema, "BEGIN"));
        for (int i = random.nextInt(3); i >= 0; i--) {
            int id = 1 + random.nextInt(7);
            int other = 1 + random.nextInt(7);
            String value = random.nextInt(5) == 0 ? "NULL" : Integer.toString(random.nextInt(4));
            statements.add(
                    switch (random.nextInt(9)) {
                        case 0, 1 -> "INSERT IGNORE INTO parent VALUES (%d, %s, 0)".formatted(id, value);
                        case 2, 3 -> "INSERT IGNORE INTO child VALUES (%d, %d, %s)".formatted(id, other, value);
                        case 4 -> "UPDATE parent SET a = %s WHERE id >= %d".formatted(value, id);
                        case 5 -> "UPDATE child SET v = %s WHERE id <= %d".formatted(value, id);
                        case 6 -> "UPDATE IGNORE child SET parent = %d WHERE id = %d".formatted(other, id);
                        case 7 -> "DELETE FROM parent WHERE id = " + id;
                        default -> "DELETE FROM child WHERE id = " + id;
                    });
        }
        statements.add("COMMIT");
        server.execute(statements.toArray(String[]::new));
    }

    private static State model(State before, State after, State now, Consumer<String> conflict) {
        Map<String, List<String>> rows = new TreeMap<>(now.rows());
        for (String key : Sets.union(before.rows().keySet(), after.rows().keySet())) {
            List<String> old = before.rows().get(key);
            List<String> fresh = after.rows().get(key);
            List<String> live = now.rows().get(key);
            if (old != null && fresh != null && live != null) {
                List<String> merged = new ArrayList<>(live);
                for (int cell = 0; cell < 2; cell++) {
                    merged.set(
                            cell, reverse(old.get(cell), fresh.get(cell), live.get(cell), () -> conflict.accept(key)));
                }
                rows.put(key, merged);
            } else {
                rows.compute(key, (unused, same) -> reverse(old, fresh, live, () -> conflict.accept(key)));
            }
        }
        // A child does not go back to a deleted parent whose key another row has taken.
        for (String key : List.copyOf(rows.keySet())) {
            String parent = "p" + rows.get(key).get(0);
            List<String> live = now.rows().get(key);
            boolean returns = key.startsWith("c") && (live == null || !parent.equals("p" + live.get(0)));
            if (returns
                    && before.rows().containsKey(parent)
                    && !after.rows().containsKey(parent)
                    && !before.rows().get(parent).equals(rows.get(parent))) {
                rows.compute(key, (unused, wanted) -> live);
                conflict.accept(key);
            }
        }
        // A child without a parent shows a change that cannot be made: its own, or else the deletion of the parent.
        for (boolean orphans = true; orphans; ) {
            orphans = false;
            for (String key : List.copyOf(rows.keySet())) {
                String parent = key.startsWith("c") ? "p" + rows.get(key).get(0) : key;
                if (!rows.containsKey(parent)) {
                    String left = now.rows().containsKey(parent) ? parent : key;
                    rows.compute(left, (unused, wanted) -> now.rows().get(left));
                    conflict.accept(left);
                    orphans = true;
                }
            }
        }
        return new State(rows);
    }

    private static <T> T reverse(T before, T after, T now, Runnable conflict) {
        if (Objects.equals(now, after)) {
            return before;
        }
        if (!Objects.equals(before, after) && !Objects.equals(now, before)) {
            conflict.run();
        }
        return now;
    }
}
