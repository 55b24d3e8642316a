package dev.lifeboat.core.dump;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.ServerWarning;
import dev.lifeboat.core.server.SqlError;
import java.util.Set;

/** Tells an object that cannot be read, which costs the backup only that object, from an error that ends the backup. */
final class UnreadableObjects {
    static final String GRANT_REMEDY = " `lifeboat doctor` prints the GRANT that is missing.";

    private static final Set<ErrorCode> BROKEN = Set.of(
            // Files that are missing or crashed
            ErrorCode.OS_FILE_NOT_FOUND,
            ErrorCode.INDEX_FILE_CRASHED,
            ErrorCode.RECORD_FILE_CRASHED,
            ErrorCode.RECORD_DELETED,
            ErrorCode.ENGINE_REPAIR_FAILED,
            ErrorCode.ENGINE_NEEDS_REPAIR,
            ErrorCode.CANNOT_OPEN_FILE,
            ErrorCode.FILE_NOT_FOUND,
            ErrorCode.ENGINE_ERROR,
            ErrorCode.BAD_DEFINITION_FILE,
            ErrorCode.BAD_KEY_FILE,
            ErrorCode.BAD_MERGE_TABLE,
            ErrorCode.TABLE_CRASHED,
            ErrorCode.TABLE_REPAIR_FAILED,
            // InnoDB tablespaces that are missing or corrupt
            ErrorCode.INDEX_CORRUPT,
            ErrorCode.TABLESPACE_MISSING,
            ErrorCode.TABLESPACE_DISCARDED,
            ErrorCode.TABLE_CORRUPT,
            ErrorCode.NO_SUCH_TABLE_IN_ENGINE,
            // Engines that are absent or cannot reach their data
            ErrorCode.UNKNOWN_ENGINE,
            ErrorCode.ENGINE_MESSAGE,
            ErrorCode.FOREIGN_SOURCE_UNREACHABLE,
            // Views and stored code that refer to what is gone
            ErrorCode.NO_SUCH_ROUTINE,
            ErrorCode.VIEW_NOT_EXPLAINABLE,
            ErrorCode.VIEW_INVALID,
            ErrorCode.NO_SUCH_DEFINER,
            ErrorCode.ROUTINE_TABLE_CORRUPT,
            ErrorCode.CANNOT_LOAD_SYSTEM_TABLE);

    private static final Set<ErrorCode> CHANGED = Set.of(
            ErrorCode.NO_SUCH_SCHEMA,
            ErrorCode.NO_SUCH_COLUMN,
            ErrorCode.NO_SUCH_TABLE,
            ErrorCode.TABLE_DEFINITION_CHANGED);

    private UnreadableObjects() {}

    /** Most warnings about a definition are no such thing: a deprecated character set, say. */
    static boolean showsBreakage(ServerWarning warning) {
        return BROKEN.contains(warning.errorCode());
    }

    /** Names the object as left out if the error is its own, and otherwise throws. */
    static void omit(String object, SqlError error, Job job) {
        requireOwnFault(object, error);
        job.omit(object, "Not saved: " + error.words() + (error.denied() ? "." + GRANT_REMEDY : ""));
    }

    static void requireOwnFault(String object, SqlError error) {
        if (CHANGED.contains(error.errorCode())) {
            throw Failure.failed(
                            Subject.SERVER,
                            "%s was changed while the backup ran: %s.".formatted(object, error.words()),
                            "Run the backup again when no table is being changed.")
                    .because(new DdlConflict(error));
        }
        if (error.lockConflict()) {
            throw Failure.failed(
                            Subject.SERVER,
                            "Gave up waiting for %s, which is being changed or is locked for writing."
                                    .formatted(object),
                            "Run the backup again when that has ended.")
                    .because(new DdlConflict(error));
        }
        if (!error.denied() && !BROKEN.contains(error.errorCode())) {
            throw error.failure("read " + object);
        }
    }
}
