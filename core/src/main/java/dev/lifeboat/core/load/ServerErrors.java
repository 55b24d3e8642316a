package dev.lifeboat.core.load;

import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.SqlError;
import java.util.Set;
import java.util.regex.Pattern;

/** Sorts the errors of a statement by what a restore should do next. */
public final class ServerErrors {

    /** The server could not write a file, or ran out of space or memory. */
    private static final Set<ErrorCode> RESOURCES = Set.of(
            ErrorCode.FILE_WRITE_FAILED,
            ErrorCode.CANNOT_CREATE_FILE,
            ErrorCode.CANNOT_CREATE_SCHEMA,
            ErrorCode.CANNOT_OPEN_FILE,
            ErrorCode.DISK_FULL,
            ErrorCode.ERROR_ON_WRITE,
            ErrorCode.OUT_OF_MEMORY,
            ErrorCode.OUT_OF_RESOURCES,
            ErrorCode.TABLE_FULL,
            ErrorCode.DISK_FULL_NO_WAIT);

    /** Other codes quote the cause: no space, a quota, an I/O error, too many open files, or an engine's own trouble with a file. */
    private static final Pattern SYSTEM_ERROR =
            Pattern.compile("(?i)\\b(errno:?|Errcode:|Got error) (5|24|28|122|135|136|168)\\b|No space left");

    private ServerErrors() {}

    /** Whether the same statement may succeed on the next try. */
    public static boolean isPassing(SqlError error) {
        return error.errorCode().kind() == ErrorCode.Kind.TRANSIENT || error.connectionLost();
    }

    /** Whether the server is at fault and not the object, so that leaving the object out would be no answer. */
    public static boolean endsRestore(SqlError error) {
        return isPassing(error)
                || RESOURCES.contains(error.errorCode())
                || SYSTEM_ERROR.matcher(error.words()).find();
    }
}
