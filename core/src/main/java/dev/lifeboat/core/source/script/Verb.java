package dev.lifeboat.core.source.script;

/** What a statement does, as far as that decides when and where it may run. */
enum Verb {
    /** Has no effect that matters here, such as DISABLE KEYS or a comment for another server. */
    NOTHING,
    USE,
    /** Changes only the session, and reads no table. */
    SET,
    SET_GLOBAL,
    BEGIN,
    COMMIT,
    ROLLBACK,
    /** Sets, releases or returns to a savepoint. */
    SAVEPOINT,
    LOCK,
    UNLOCK,
    CREATE_SCHEMA,
    ALTER_SCHEMA,
    DROP_SCHEMA,
    /** Of a table or a sequence. */
    CREATE_TABLE,
    /** Of a view, trigger, routine or event. */
    CREATE_CODE,
    /** Of anything in a schema. */
    DROP,
    CREATE_TEMPORARY,
    DROP_TEMPORARY,
    /** Only adds rows. */
    INSERT,
    /** May change or remove rows. */
    WRITE,
    /** Changes objects that exist, and commits. */
    ALTER,
    /** Anything else that commits, such as GRANT or ANALYZE. */
    ADMINISTER,
    /** Reads, and may set variables or call functions. */
    QUERY,
    /** Could do anything, such as CALL or EXECUTE. */
    UNKNOWN;

    /** Whether it ends an open transaction by committing it. */
    boolean commits() {
        return switch (this) {
            case BEGIN,
                    COMMIT,
                    LOCK,
                    CREATE_SCHEMA,
                    ALTER_SCHEMA,
                    DROP_SCHEMA,
                    CREATE_TABLE,
                    CREATE_CODE,
                    DROP,
                    ALTER,
                    ADMINISTER -> true;
            default -> false;
        };
    }

    /** Whether it never commits, so that it can share a transaction with its neighbours. */
    boolean isTransactional() {
        return this == INSERT || this == WRITE || this == QUERY;
    }

    boolean mayWriteRows() {
        return this == INSERT || this == WRITE || this == UNKNOWN;
    }

    /** Whether the server may cut or replace values in it, and only warn. */
    boolean mayChangeValues() {
        return this == INSERT || this == WRITE || this == ALTER || this == CREATE_TABLE;
    }
}
