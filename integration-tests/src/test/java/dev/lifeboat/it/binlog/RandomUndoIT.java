package dev.lifeboat.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Sets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Random transactions in many schemas, one of each undone. The model knows only what the tables held just before that
 * transaction, just after it and in the end, and which cells were written in between. It applies the documented rules to maps.
 */
class RandomUndoIT {
    private static final int SCHEMAS = 25;
    private static final int TRANSACTIONS = 7;

    /** Rows by {@code p1} or {@code c1}. A child's first cell is its parent. */
    private record State(Map<String, List<String>> rows) {
        static State of(Statement session, String schema) throws SQLException {
            Map<String, List<String>> rows = new TreeMap<>();
            try (ResultSet found = session.executeQuery(
                    "SELECT CONCAT('p', id), a, b FROM %1$s.parent UNION ALL SELECT CONCAT('c', id), parent, v FROM %1$s.child"
                            .formatted(schema))) {
                while (found.next()) {
                    rows.put(found.getString(1), Arrays.asList(found.getString(2), found.getString(3)));
                }
            }
            return new State(rows);
        }
    }

    @Test
    void agreesWithTheModelInAMixedLog() throws SQLException {
        agreesWithTheModel(Accidents.Setup.MARIADB_MIXED, 1);
    }

    @Tag("wide")
    @ParameterizedTest
    @CsvSource({"MYSQL_GTIDS_MINIMAL,2", "MYSQL_NO_GTIDS,3", "MARIADB_MIXED,4"})
    void agreesWithTheModel(Accidents.Setup setup, long seed) throws SQLException {
        Random random = new Random(seed);
        try (Shop shop = setup.start();
                Connection connection = shop.server.connect();
                Statement session = connection.createStatement()) {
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
                List<State> states = new ArrayList<>();
                Set<String> written = new HashSet<>();
                for (int n = 0; n < TRANSACTIONS; n++) {
                    states.add(State.of(session, schema));
                    Set<String> cells = new HashSet<>();
                    Runnable work = () -> cells.addAll(transact(session, schema, random, setup.product.isMariaDb()));
                    if (n == accident) {
                        undone.addAll(shop.transactionsOf(work));
                    } else {
                        work.run();
                    }
                    written.addAll(n > accident ? cells : Set.of());
                }
                expected.put(
                        schema,
                        model(
                                states.get(accident),
                                states.get(accident + 1),
                                State.of(session, schema),
                                written,
                                row -> conflicts.add(schema + row)));
            }

            shop.archive();

            JsonNode result =
                    shop.undo(undone, "--apply", "--json").expectExit(3).json();

            for (String schema : expected.keySet()) {
                assertThat(State.of(session, schema)).as(schema).isEqualTo(expected.get(schema));
            }
            Set<String> named = new TreeSet<>();
            result.get("conflicts")
                    .forEach(row -> named.add(row.get("table").asText().replaceAll("\\.(.).*", "$1")
                            + row.get("key").asText().substring("id=".length())));
            assertThat(named).isEqualTo(conflicts);
            assertThat(result.get("changes").findValuesAsText("action")).contains("insert", "update", "delete");
        }
    }

    /** Returns the cells that it wrote, such as {@code p1/0}. Only a log of statements has the writes that change nothing.
     * In any other, an inserted row could be an undo's, so it is returned too.
     */
    private static Set<String> transact(Statement session, String schema, Random random, boolean logsStatements) {
        try {
            Set<String> written = new HashSet<>();
            session.execute("USE " + schema + "; BEGIN");
            for (int i = random.nextInt(3); i >= 0; i--) {
                written.addAll(change(session, schema, random, logsStatements));
            }
            session.execute("COMMIT");
            return written;
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    private static Set<String> change(Statement session, String schema, Random random, boolean logsStatements)
            throws SQLException {
        int id = 1 + random.nextInt(7);
        int other = 1 + random.nextInt(7);
        String value = random.nextInt(5) == 0 ? "NULL" : Integer.toString(random.nextInt(4));
        int kind = random.nextInt(9);
        State before = State.of(session, schema);
        session.execute(
                switch (kind) {
                    case 0, 1 -> "INSERT IGNORE INTO parent VALUES (%d, %s, 0)".formatted(id, value);
                    case 2, 3 -> "INSERT IGNORE INTO child VALUES (%d, %d, %s)".formatted(id, other, value);
                    case 4 -> "UPDATE parent SET a = %s WHERE id >= %d".formatted(value, id);
                    case 5 -> "UPDATE child SET v = %s WHERE id <= %d".formatted(value, id);
                    case 6 -> "UPDATE IGNORE child SET parent = %d WHERE id = %d".formatted(other, id);
                    case 7 -> "DELETE FROM parent WHERE id = " + id;
                    default -> "DELETE FROM child WHERE id = " + id;
                });
        Set<String> written = new HashSet<>();
        State.of(session, schema).rows().forEach((key, cells) -> {
            List<String> old = before.rows().get(key);
            int number = Integer.parseInt(key.substring(1));
            boolean parent = key.startsWith("p");
            if (old == null && !logsStatements) {
                written.add(key + "=" + cells);
            }
            for (int cell = 0; cell < 2; cell++) {
                boolean set = parent ? kind == 4 && cell == 0 && number >= id : kind == 5 && cell == 1 && number <= id;
                if (old == null || !Objects.equals(old.get(cell), cells.get(cell)) || (set && logsStatements)) {
                    written.add(key + "/" + cell);
                }
            }
        });
        return written;
    }

    private static State model(State before, State after, State now, Set<String> written, Consumer<String> conflict) {
        Map<String, List<String>> rows = new TreeMap<>(now.rows());
        for (String key : Sets.union(before.rows().keySet(), after.rows().keySet())) {
            List<String> old = before.rows().get(key);
            List<String> fresh = after.rows().get(key);
            List<String> live = now.rows().get(key);
            if (old != null && fresh != null && live != null) {
                List<String> merged = new ArrayList<>(live);
                for (int cell = 0; cell < 2; cell++) {
                    merged.set(
                            cell,
                            reverse(
                                    old.get(cell),
                                    fresh.get(cell),
                                    live.get(cell),
                                    written.contains(key + "/" + cell),
                                    () -> conflict.accept(key)));
                }
                rows.put(key, merged);
            } else {
                boolean again = fresh == null
                        ? written.contains(key + "=" + old)
                        : written.contains(key + "/0") || written.contains(key + "/1");
                rows.compute(key, (unused, same) -> reverse(old, fresh, live, again, () -> conflict.accept(key)));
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

    private static <T> T reverse(T before, T after, T now, boolean written, Runnable conflict) {
        if (Objects.equals(now, after) && !written) {
            return before;
        }
        if (!Objects.equals(before, after) && !Objects.equals(now, before)) {
            conflict.run();
        }
        return now;
    }
}
