package dev.lifeboat.core.source.script;

import dev.lifeboat.core.load.RestoreReport;
import java.util.HashSet;
import java.util.Set;

/** Counts the tables, rows and objects that a script creates on its own connection. Not safe for many threads. */
final class Tally {
    private final Set<TouchedObject> otherObjects = new HashSet<>();
    private int tables;
    private long rows;
    private long bytes;

    void reset() {
        tables = 0;
        rows = 0;
        bytes = 0;
        otherObjects.clear();
    }

    void count(Statement statement, long affectedRows) {
        if (statement.verb() == Verb.INSERT) {
            rows += affectedRows;
            bytes += statement.sql().length;
        } else if (statement.verb() == Verb.CREATE_TABLE && statement.noun().equals("TABLE")) {
            tables++;
        } else if (statement.verb() == Verb.CREATE_TABLE || statement.verb() == Verb.CREATE_CODE) {
            // A dump creates each view twice, first as a stand-in.
            otherObjects.add(TouchedObject.of(statement).get(0).key());
        }
    }

    RestoreReport addedTo(RestoreReport report) {
        return new RestoreReport(
                report.plan(),
                report.tables() + tables,
                report.rows() + rows,
                report.bytes() + bytes,
                report.otherObjects() + otherObjects.size(),
                report.verifiedTables(),
                report.elapsed());
    }
}
