package dev.lifeboat.core.server;

/**
 * Every way in which servers differ, with the first MySQL and then the first MariaDB that has it. Other code asks
 * {@link ServerVersion#has}, and never tests a server's make or version.
 */
public enum Capability {
    /** A version that Lifeboat is made for. */
    SUPPORTED(since(5, 7, 0), since(10, 5, 0)),

    // Locks and snapshots

    /** {@code LOCK INSTANCE FOR BACKUP}, and the {@code BACKUP_ADMIN} privilege that it takes. */
    BACKUP_LOCK(since(8, 0, 0), never()),
    /** {@code BACKUP STAGE}. */
    BACKUP_STAGES(never(), since(10, 4, 1)),
    /** The status variables that give the binary log position of a session's own snapshot. */
    SNAPSHOT_POSITION(never(), always()),

    // Binary logs and replication

    /** GTID sets by server UUID: {@code gtid_executed}, {@code gtid_owned}, {@code gtid_purged} and their functions. */
    UUID_GTIDS(always(), never()),
    /** GTID positions by domain: {@code gtid_binlog_pos} and {@code gtid_slave_pos}. */
    DOMAIN_GTIDS(never(), always()),
    /** {@code gtid_purged} can be added to. Before, it can only be set on a server without history. */
    ADDS_TO_GTID_PURGED(since(8, 0, 0), never()),
    /** {@code SHOW BINARY LOG STATUS} and {@code RESET BINARY LOGS}, in place of {@code MASTER}. */
    BINARY_LOG_KEYWORDS(since(8, 2, 0), never()),
    /** {@code SHOW REPLICA STATUS}, whose columns say Source for Master. */
    REPLICA_KEYWORDS(since(8, 0, 22), never()),
    /** An event's {@code DISABLE ON REPLICA}, in place of {@code DISABLE ON SLAVE}. */
    DISABLE_ON_REPLICA(since(8, 2, 0), never()),
    /** Several sources are named connections, and not channels. */
    NAMED_REPLICATION_CONNECTIONS(never(), always()),
    /** Parallel replication workers each record how far they are. */
    WORKER_POSITIONS(always(), never()),
    /** {@code performance_schema} has the time at which the source committed what a replica applied last. */
    APPLIED_COMMIT_TIMES(since(8, 0, 2), never()),
    /** Events with the statement behind a row change, which a client must ask for. */
    ANNOTATE_ROWS_EVENTS(never(), always()),

    // Accounts and privileges

    /** A role is a locked account without a password. */
    ROLES_AS_LOCKED_ACCOUNTS(since(8, 0, 0), never()),
    /** A role has no host, and {@code mysql.user} marks it with {@code is_role}. */
    HOSTLESS_ROLES(never(), always()),
    /** {@code SHOW CREATE USER} names the account's default roles, if it has any. */
    DEFAULT_ROLE_IN_CREATE_USER(always(), never()),
    /** The binary log has {@code CREATE USER} as it was typed, with the password. Of {@code SET PASSWORD} it has the hash. */
    LOGS_TYPED_PASSWORDS(never(), always()),

    SHOW_ROUTINE_PRIVILEGE(since(8, 0, 20), never()),
    SESSION_VARIABLES_ADMIN_PRIVILEGE(since(8, 0, 14), never()),
    SYSTEM_USER_PRIVILEGE(since(8, 0, 16), never()),
    SET_ANY_DEFINER_PRIVILEGE(since(8, 2, 0), never()),
    /** With {@code SYSTEM_VARIABLES_ADMIN}, it allows a replay. */
    BINLOG_ADMIN_PRIVILEGE(since(8, 0, 0), never()),
    /** It allows a replay, which {@code SUPER} does not. */
    BINLOG_REPLAY_PRIVILEGE(never(), always()),
    BINLOG_MONITOR_PRIVILEGE(never(), since(10, 5, 2)),
    SLAVE_MONITOR_PRIVILEGE(never(), since(10, 5, 9)),

    // Definitions

    /** Definitions are in a data dictionary, so there is no {@code mysql.proc}. */
    DATA_DICTIONARY(since(8, 0, 0), never()),
    /** Refuses some table definitions that MySQL 5.7 and MariaDB accept. */
    STRICT_DEFINITIONS(since(8, 0, 0), never()),
    /** The default collation of utf8mb4 is {@code utf8mb4_0900_ai_ci}. */
    DEFAULT_COLLATION_0900(since(8, 0, 0), never()),
    /** Collations that {@code SHOW COLLATION} lists only without their character set. */
    FULL_COLLATION_NAMES(never(), since(10, 10, 0)),
    /** A check's name must be unique in its schema, and generated names follow a renamed table. */
    SCHEMA_WIDE_CHECK_NAMES(always(), never()),
    /** {@code check_constraint_checks}. */
    CHECK_CONSTRAINT_SWITCH(never(), always()),
    /** A foreign key that is added later keeps a {@code RESTRICT} that is spelt out. */
    KEEPS_RESTRICT(since(8, 0, 0), never()),
    /** A foreign key that is added later has {@code NO ACTION} for a {@code RESTRICT} that is spelt out. */
    RESTRICT_BECOMES_NO_ACTION(never(), always()),
    GENERAL_TABLESPACES(always(), never()),
    /** A session keeps the defaults of its current schema until it leaves it. */
    CACHES_SCHEMA_DEFAULTS(never(), always()),
    SEQUENCES(never(), always()),
    /** {@code system_versioning_insert_history}, without which a versioned table takes no row of the past. */
    INSERTS_HISTORY(never(), since(10, 11, 0)),
    /** The current rows of a versioned table end in 2106, and not in 2038. */
    ROWS_END_IN_2106(never(), since(11, 5, 0)),
    /** An INSERT may give values for generated columns, which are dropped with a warning. RETURNING shows the stored ones. */
    DROPS_GENERATED_VALUES(never(), always()),
    PACKAGES(never(), always()),
    LIBRARIES(since(9, 2, 0), never()),
    /** The SQL mode {@code ORACLE} changes the syntax, and is more than a name for other modes. */
    ORACLE_SYNTAX(never(), always()),
    /** A LOB's default may be a plain literal, without the brackets of an expression. */
    LITERAL_LOB_DEFAULTS(never(), always()),
    /** {@code SHOW CREATE} gives the names after the definer in the character set of the code's creator. */
    ROUTINE_NAMES_IN_CLIENT_CHARSET(never(), always()),
    /** {@code BEGIN NOT ATOMIC}, with variables of a column's type. */
    ANONYMOUS_BLOCKS(never(), always()),
    /** {@code EXECUTE IMMEDIATE} can create stored code. */
    EXECUTE_IMMEDIATE_DDL(never(), since(10, 6, 2)),
    /** Earlier versions lack it, or demand privileges on its result. */
    JSON_TABLE(since(8, 0, 14), never()),
    JSON_STORAGE_SIZE(since(5, 7, 22), never()),

    // Settings

    SERVER_UUID(always(), never()),
    /** It starts with a binary log although no {@code server_id} was given. */
    DEFAULT_SERVER_ID(since(8, 0, 3), always()),
    /** {@code information_schema.SYSTEM_VARIABLES} has each variable's origin and default. */
    SYSTEM_VARIABLES_TABLE(never(), always()),
    /** It says which variables were set, in one table or another. */
    SETTING_ORIGINS(since(8, 0, 0), always()),
    PERSISTED_VARIABLES(since(8, 0, 0), never()),
    COMPONENTS(since(8, 0, 0), never()),
    KEYRING_COMPONENTS(since(8, 0, 24), never()),
    /** {@code mysql_native_password} is off unless an option switches it on. */
    NATIVE_PASSWORD_IS_OPTIONAL(since(8, 4, 0), never()),
    /** The limit on a statement's time has this name, and not {@code max_execution_time}. */
    MAX_STATEMENT_TIME(never(), always()),
    /** {@code GLOBAL_STATUS} is there, and not in {@code information_schema}. */
    STATUS_IN_PERFORMANCE_SCHEMA(always(), never()),
    /** {@code ALTER INSTANCE DISABLE INNODB REDO_LOG}. */
    REDO_LOG_SWITCH(since(8, 0, 21), never()),
    /** The redo log is sized by {@code innodb_log_file_size}, and never by a capacity. */
    RESIZABLE_LOG_FILE(never(), always()),
    /** The buffer pool's size is a multiple of its chunk size and its instances. */
    BUFFER_POOL_CHUNKS(always(), never()),
    ARIA(never(), always()),

    // Physical backups

    /** Its files are copied by mariadb-backup, and not by XtraBackup. */
    MARIADB_BACKUP(never(), always()),
    /** {@code performance_schema.log_status}, which XtraBackup reads. */
    LOG_STATUS_TABLE(since(8, 0, 0), never()),
    CLONE_PLUGIN(since(8, 0, 17), never()),
    /** CLONE allows DDL unless it is asked not to, and its request for the backup lock has a bit for that. */
    CLONE_ALLOWS_DDL(since(8, 0, 27), never()),
    /** The redo log is in the folder {@code #innodb_redo}, and not in {@code ib_logfile0} and the following. */
    REDO_LOG_FOLDER(since(8, 0, 30), never());

    private final int firstMysql;
    private final int firstMariaDb;

    Capability(int firstMysql, int firstMariaDb) {
        this.firstMysql = firstMysql;
        this.firstMariaDb = firstMariaDb;
    }

    boolean isIn(ServerVersion version) {
        return version.number() >= (version.flavour() == ServerVersion.Flavour.MARIADB ? firstMariaDb : firstMysql);
    }

    private static int since(int major, int minor, int patch) {
        return ServerVersion.number(major, minor, patch);
    }

    private static int always() {
        return 0;
    }

    private static int never() {
        return Integer.MAX_VALUE;
    }
}
