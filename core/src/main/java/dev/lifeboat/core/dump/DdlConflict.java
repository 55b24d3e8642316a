package dev.lifeboat.core.dump;

import dev.lifeboat.core.server.SqlError;

/** The cause of a failure that a change to a table's structure brought about, and that a new snapshot may not meet. */
final class DdlConflict extends RuntimeException {
    DdlConflict(SqlError cause) {
        super(cause);
    }
}
