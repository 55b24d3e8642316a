package dev.lifeboat.core.dump;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.ServerWarning;
import dev.lifeboat.core.server.SqlError;
import java.util.Set;

/** Tells an object that cannot be read, which costs the backup only that object, from an error that ends the backup. */
final class BadObjects {
    static final String GRANT_REMEDY = " `lifeboat doctor` prints the GRANT that is missing.";

    private static final Set<Integer> BROKEN = Set.of(
            29, 126, 127, 134, 144, 145, 1016, 1017, 1030, 1033, 1034, 1168, 1194, 1195, // files missing or crashed
            1712, 1812, 1814, 1877, 1932, // InnoDB tablespaces missing or corrupt
            1286, 1296, 1429, // engines that are absent or cannot reach their data
            1305, 1345, 1356, 1449, 1457, 1728); // views and stored code that refer to what is gone

    private static final Set<Integer> CHANGED = Set.of(1049, 1054, 1146, 1412);

    private BadObjects() {}

    /** Most warnings about a definition are no such thing: a deprecated character set, say. */
    static boolean showsBreakage(ServerWarning warning) {
        return BROKEN.contains(warning.code());
    }

    /** Names the object as left out if the error is its own, and otherwise throws. */
    static void omit(String object, SqlError error, Job job) {
        requireOwnFault(object, error);
        job.omit(object, "Not saved: " + error.words() + (error.denied() ? "." + GRANT_REMEDY : ""));
    }

    static void requireOwnFault(String object, SqlError error) {
        if (CHANGED.contains(error.code())) {
            throw Failure.failed(
                            Subject.SERVER,
                            "%s was changed while the backup ran: %s.".formatted(object, error.words()),
                            "Run the backup again when no table is being changed.")
                    .because(error);
        }
        if (error.lockConflict()) {
            throw Failure.failed(
                            Subject.SERVER,
                            "Gave up waiting for %s, which is being changed or is locked for writing."
                                    .formatted(object),
                            "Run the backup again when that has ended.")
                    .because(error);
        }
        if (!error.denied() && !BROKEN.contains(error.code())) {
            throw error.failure("read " + object);
        }
    }
}
