package dev.lifeboat.core.server;

import dev.lifeboat.core.server.ServerVersion.Flavour;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Every error and warning of a server that Lifeboat acts on. From 4000 on, MySQL and MariaDB give one number different
 * meanings, so such a code may name its make.
 */
public enum ErrorCode {
    TOO_MANY_CONNECTIONS(1040, Kind.TRANSIENT),
    TOO_MANY_USER_CONNECTIONS(1203, Kind.TRANSIENT),
    LOCK_WAIT_TIMEOUT(1205, Kind.TRANSIENT),
    DEADLOCK(1213, Kind.TRANSIENT),
    /** MySQL 8 cannot show a definition while another connection changes it, or a table that refers to it. */
    DEFINITION_IN_FLUX(1684, Kind.TRANSIENT),
    BUFFER_POOL_RESIZING(3166, Kind.TRANSIENT),
    TOO_MANY_CLONES(3634, Kind.TRANSIENT),

    SCHEMA_ACCESS_DENIED(1044, Kind.DENIED),
    ACCESS_DENIED(1045, Kind.DENIED),
    KILL_DENIED(1095, Kind.DENIED),
    TABLE_ACCESS_DENIED(1142, Kind.DENIED),
    COLUMN_ACCESS_DENIED(1143, Kind.DENIED),
    PRIVILEGE_NEEDED(1227, Kind.DENIED),
    ROUTINE_ACCESS_DENIED(1370, Kind.DENIED),
    CANNOT_CREATE_USER_WITH_GRANT(1410, Kind.DENIED),
    LOGGED_ROUTINE_NEEDS_SUPER(1419, Kind.DENIED),
    ACCESS_DENIED_NO_PASSWORD(1698, Kind.DENIED),

    SERVER_SHUTDOWN(1053, Kind.LOST),
    ABORTING_CONNECTION(1152, Kind.LOST),
    NET_READ_ERROR(1158, Kind.LOST),
    NET_READ_TIMEOUT(1159, Kind.LOST),
    NET_WRITE_ERROR(1160, Kind.LOST),
    NET_WRITE_TIMEOUT(1161, Kind.LOST),
    CONNECTION_KILLED(1927, Kind.LOST),
    /** The client library's code for a connection that broke. */
    CONNECTION_LOST(2013, Kind.LOST),
    IDLE_TIMEOUT(4031, Kind.LOST, Flavour.MYSQL),

    FILE_WRITE_FAILED(3, Kind.FINAL),
    OS_FILE_NOT_FOUND(29, Kind.FINAL),
    INDEX_FILE_CRASHED(126, Kind.FINAL),
    RECORD_FILE_CRASHED(127, Kind.FINAL),
    RECORD_DELETED(134, Kind.FINAL),
    ENGINE_REPAIR_FAILED(144, Kind.FINAL),
    ENGINE_NEEDS_REPAIR(145, Kind.FINAL),
    CANNOT_CREATE_FILE(1004, Kind.FINAL),
    CANNOT_CREATE_TABLE(1005, Kind.FINAL),
    CANNOT_CREATE_SCHEMA(1006, Kind.FINAL),
    SCHEMA_EXISTS(1007, Kind.FINAL),
    CANNOT_OPEN_FILE(1016, Kind.FINAL),
    FILE_NOT_FOUND(1017, Kind.FINAL),
    DISK_FULL(1021, Kind.FINAL),
    DUPLICATE_KEY(1022, Kind.FINAL),
    ERROR_ON_WRITE(1026, Kind.FINAL),
    ENGINE_ERROR(1030, Kind.FINAL),
    BAD_DEFINITION_FILE(1033, Kind.FINAL),
    BAD_KEY_FILE(1034, Kind.FINAL),
    OUT_OF_MEMORY(1037, Kind.FINAL),
    OUT_OF_RESOURCES(1041, Kind.FINAL),
    UNKNOWN_COMMAND(1047, Kind.FINAL),
    NULL_NOT_ALLOWED(1048, Kind.FINAL),
    NO_SUCH_SCHEMA(1049, Kind.FINAL),
    TABLE_EXISTS(1050, Kind.FINAL),
    NO_SUCH_COLUMN(1054, Kind.FINAL),
    DUPLICATE_ENTRY(1062, Kind.FINAL),
    SYNTAX_ERROR(1064, Kind.FINAL),
    KEY_TOO_LONG(1071, Kind.FINAL),
    NO_SUCH_THREAD(1094, Kind.FINAL),
    BLOB_CANNOT_HAVE_DEFAULT(1101, Kind.FINAL),
    UNKNOWN_ERROR(1105, Kind.FINAL),
    TABLE_FULL(1114, Kind.FINAL),
    NO_SUCH_GRANT(1141, Kind.FINAL),
    NO_SUCH_TABLE(1146, Kind.FINAL),
    PACKET_TOO_LARGE(1153, Kind.FINAL),
    BAD_MERGE_TABLE(1168, Kind.FINAL),
    UNKNOWN_VARIABLE(1193, Kind.FINAL),
    TABLE_CRASHED(1194, Kind.FINAL),
    TABLE_REPAIR_FAILED(1195, Kind.FINAL),
    BINLOG_CACHE_FULL(1197, Kind.FINAL),
    WRONG_ARGUMENTS(1210, Kind.FINAL),
    CANNOT_ADD_FOREIGN_KEY(1215, Kind.FINAL),
    NO_REFERENCED_ROW(1216, Kind.FINAL),
    USER_LIMIT_REACHED(1226, Kind.FINAL),
    WRONG_VALUE_FOR_VARIABLE(1231, Kind.FINAL),
    NOT_SUPPORTED_YET(1235, Kind.FINAL),
    CANNOT_READ_BINLOG(1236, Kind.FINAL),
    COLUMN_TYPE_CONVERTED(1246, Kind.FINAL),
    NULL_TO_NOT_NULL(1263, Kind.FINAL),
    OUT_OF_RANGE(1264, Kind.FINAL),
    DATA_TRUNCATED(1265, Kind.FINAL),
    USING_OTHER_ENGINE(1266, Kind.FINAL),
    UNKNOWN_COLLATION(1273, Kind.FINAL),
    UNKNOWN_ENGINE(1286, Kind.FINAL),
    DEPRECATED_SYNTAX(1287, Kind.FINAL),
    OPTION_PREVENTS_STATEMENT(1290, Kind.FINAL),
    TRUNCATED_WRONG_VALUE(1292, Kind.FINAL),
    ENGINE_MESSAGE(1296, Kind.FINAL),
    INVALID_CHARACTER_STRING(1300, Kind.FINAL),
    NO_SUCH_ROUTINE(1305, Kind.FINAL),
    QUERY_INTERRUPTED(1317, Kind.FINAL),
    VIEW_NOT_EXPLAINABLE(1345, Kind.FINAL),
    WRONG_OBJECT_TYPE(1347, Kind.FINAL),
    VIEW_INVALID(1356, Kind.FINAL),
    NO_SUCH_TRIGGER(1360, Kind.FINAL),
    WRONG_VALUE_FOR_COLUMN(1366, Kind.FINAL),
    DATA_TOO_LONG(1406, Kind.FINAL),
    TABLE_DEFINITION_CHANGED(1412, Kind.FINAL),
    BINLOG_UNSAFE_ROUTINE(1418, Kind.FINAL),
    FOREIGN_SOURCE_UNREACHABLE(1429, Kind.FINAL),
    NO_DEFAULT_FOR_FIELD(1364, Kind.FINAL),
    NO_SUCH_DEFINER(1449, Kind.FINAL),
    NO_REFERENCED_ROW_NAMED(1452, Kind.FINAL),
    ROUTINE_TABLE_CORRUPT(1457, Kind.FINAL),
    ILLEGAL_CREATE_OPTION(1478, Kind.FINAL),
    NO_PARTITION_FOR_VALUE(1526, Kind.FINAL),
    NO_SUCH_EVENT(1539, Kind.FINAL),
    PAST_EVENT_DISABLED(1544, Kind.FINAL),
    DUPLICATE_ENTRY_NAMED(1586, Kind.FINAL),
    PAST_EVENT_DROPPED(1588, Kind.FINAL),
    BINLOG_UNSAFE_STATEMENT(1592, Kind.FINAL),
    TABLE_COMMENT_TOO_LONG(1628, Kind.FINAL),
    COLUMN_COMMENT_TOO_LONG(1629, Kind.FINAL),
    DEPRECATED_WITHOUT_REPLACEMENT(1681, Kind.FINAL),
    INDEX_CORRUPT(1712, Kind.FINAL),
    CANNOT_LOAD_SYSTEM_TABLE(1728, Kind.FINAL),
    TABLESPACE_MISSING(1812, Kind.FINAL),
    TABLESPACE_DISCARDED(1814, Kind.FINAL),
    PARENT_LACKS_INDEX(1822, Kind.FINAL),
    FOREIGN_KEY_NAME_TAKEN(1826, Kind.FINAL),
    TABLE_CORRUPT(1877, Kind.FINAL),
    GENERATED_VALUE_IGNORED(1906, Kind.FINAL),
    NO_SUCH_TABLE_IN_ENGINE(1932, Kind.FINAL),
    TLS_REQUIRED(3159, Kind.FINAL),
    DISK_FULL_NO_WAIT(3675, Kind.FINAL),
    DEPRECATED_UTF8_ALIAS(3719, Kind.FINAL),
    PARENT_LACKS_COLUMN(3734, Kind.FINAL),
    DEPRECATED_UTF8MB3_COLLATION(3778, Kind.FINAL),
    FOREIGN_KEY_COLUMNS_DIFFER(3780, Kind.FINAL),
    CHECK_VIOLATED(3819, Kind.FINAL),
    CHECK_NAME_TAKEN(3822, Kind.FINAL),
    CLONE_KEY_NEEDS_TLS(3872, Kind.FINAL),
    CONSTRAINT_FAILED(4025, Kind.FINAL, Flavour.MARIADB),
    UNKNOWN_DATA_TYPE(4161, Kind.FINAL, Flavour.MARIADB),
    PARENT_LACKS_UNIQUE_INDEX(6125, Kind.FINAL),

    /** Any code that is not named here. */
    OTHER(0, Kind.FINAL);

    public enum Kind {
        /** The same statement may succeed on the next try. */
        TRANSIENT,
        /** The account lacks a privilege. */
        DENIED,
        /** The session is gone, and whether its last statement took effect is unknown. */
        LOST,
        /** Trying again changes nothing. */
        FINAL
    }

    private static final Map<Integer, ErrorCode> BY_NUMBER =
            Arrays.stream(values()).collect(Collectors.toMap(ErrorCode::number, code -> code));

    private final int number;
    private final Kind kind;
    private final @Nullable Flavour only;

    ErrorCode(int number, Kind kind) {
        this(number, kind, null);
    }

    ErrorCode(int number, Kind kind, @Nullable Flavour only) {
        this.number = number;
        this.kind = kind;
        this.only = only;
    }

    /** The flavour is null before the login, when the server's make is not known yet. */
    public static ErrorCode of(int number, @Nullable Flavour flavour) {
        ErrorCode code = BY_NUMBER.getOrDefault(number, OTHER);
        return code.only == null || code.only == flavour ? code : OTHER;
    }

    public int number() {
        return number;
    }

    public Kind kind() {
        return kind;
    }
}
