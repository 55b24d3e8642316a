package dev.lifeboat.core.load.journal;

import dev.lifeboat.core.server.Session;
import java.util.List;

/** Where a restore records how far it is. Safe for many threads, each with its own session. */
public interface Journal {
    /** Whether a mark commits or rolls back with the session's transaction. */
    boolean isTransactional();

    List<JournalEntry> read(Session session);

    /** Fails on a mark that is already there, if it is transactional, so that no batch can commit twice. */
    void record(Session session, List<JournalEntry> marks);

    default void record(Session session, JournalEntry mark) {
        record(session, List.of(mark));
    }

    /** Removes all that it says about a table's rows, and keeps the claim. */
    void forgetRows(Session session, int item);

    void delete(Session session);
}
