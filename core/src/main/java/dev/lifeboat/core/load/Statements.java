package dev.lifeboat.core.load;

import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.load.journal.Journal;
import dev.lifeboat.core.load.journal.JournalEntry;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.io.IOException;

/** Single statements that must take effect exactly once. */
public final class Statements {

    private Statements() {}

    public static void createSchema(TargetConnection connection, Schema schema) {
        try {
            connection.retry(
                    "create the schema " + schema.name(),
                    (session, inDoubt) -> session.execute(schema.create().bytes()));
        } catch (SqlError e) {
            if (e.errorCode() != ErrorCode.SCHEMA_EXISTS) {
                throw e.failure("create the schema " + schema.name());
            }
        }
    }

    /**
     * The marks share the work's transaction. Work that commits by itself commits the first mark along with it, and
     * that mark without the second then tells a resume that the outcome is unknown.
     */
    public static void runOnce(Session session, Journal journal, int number, String description, Stage.Work work)
            throws IOException {
        session.execute("START TRANSACTION"); // A script may be in Oracle mode, where BEGIN opens a block.
        journal.record(session, new JournalEntry(JournalEntry.RUN, number, 0, 0, ""));
        try {
            work.run(session);
        } catch (RuntimeException e) {
            if (session.isUsable()) {
                session.execute("ROLLBACK");
            }
            throw e instanceof SqlError error ? error.failure("run " + description) : e;
        }
        journal.record(session, new JournalEntry(JournalEntry.RUN, number, 1, 0, JournalEntry.DONE));
        session.execute("COMMIT");
    }
}
