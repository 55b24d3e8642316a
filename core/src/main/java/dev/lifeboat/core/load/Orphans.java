package dev.lifeboat.core.load;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Counts the rows that lack their parent, where a foreign key joins a restored table and one that was there before. */
final class Orphans {

    private record ForeignKey(String name, ObjectName child, ObjectName parent) {}

    private Orphans() {}

    /** @param consistent whether a table holds the source's rows and no others */
    static void name(
            TargetConnection connection, Predicate<ObjectName> restored, Predicate<ObjectName> consistent, Job job) {
        Map<ForeignKey, List<Row>> keys = new LinkedHashMap<>();
        connection.retry("list the foreign keys", (session, inDoubt) -> {
            keys.clear();
            for (Row column : session.query(
                    "SELECT CONSTRAINT_NAME, TABLE_SCHEMA, TABLE_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME,"
                            + " COLUMN_NAME, REFERENCED_COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE WHERE REFERENCED_TABLE_NAME IS NOT NULL")) {
                ForeignKey key = new ForeignKey(
                        column.text(0),
                        new ObjectName(column.text(1), column.text(2)),
                        new ObjectName(column.text(3), column.text(4)));
                keys.computeIfAbsent(key, first -> new ArrayList<>()).add(column);
            }
        });
        keys.forEach((key, columns) -> {
            if ((restored.test(key.child()) || restored.test(key.parent()))
                    && !(consistent.test(key.child()) && consistent.test(key.parent()))) {
                count(connection, key, columns, job);
            }
        });
    }

    private static void count(TargetConnection connection, ForeignKey key, List<Row> columns, Job job) {
        String object = "foreign key %s of %s".formatted(key.name(), key.child());
        String query = "SELECT COUNT(*) FROM %s c WHERE %s AND NOT EXISTS (SELECT 1 FROM %s p WHERE %s)"
                .formatted(
                        key.child().sql(),
                        columns.stream()
                                .map(column -> "c." + Sql.name(column.text(5)) + " IS NOT NULL")
                                .collect(joining(" AND ")),
                        key.parent().sql(),
                        columns.stream()
                                .map(column -> "p." + Sql.name(column.text(6)) + " = c." + Sql.name(column.text(5)))
                                .collect(joining(" AND ")));
        try {
            connection.retry("check the " + object, (session, inDoubt) -> {
                long orphans = Target.exists(session, key.parent()) ? session.number(query) : 0;
                if (orphans > 0) {
                    job.omit(object, "%s without a parent in %s".formatted(Units.count(orphans, "row"), key.parent()));
                }
            });
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            job.omit(object, "some rows may lack their parent, and they could not be counted: " + e.words());
        }
    }
}
