package dev.lifeboat.core.server;

import dev.lifeboat.core.sql.Sql;

/** What {@code GET_LOCK} answers. */
public enum UserLock {
    HELD,
    /** Another connection has it. */
    TAKEN,
    /** Percona XtraDB Cluster in strict mode and some releases of MariaDB Galera have no such locks. */
    UNSUPPORTED;

    public static UserLock acquire(Session session, String name, int waitSeconds) {
        try {
            return session.number("SELECT GET_LOCK(%s, %d)".formatted(Sql.quoted(name), waitSeconds)) == 1
                    ? HELD
                    : TAKEN;
        } catch (SqlError e) {
            if ((e.errorCode() == ErrorCode.UNKNOWN_ERROR || e.errorCode() == ErrorCode.NOT_SUPPORTED_YET)
                    && e.words().contains("GET_LOCK")) {
                return UNSUPPORTED;
            }
            throw e;
        }
    }
}
