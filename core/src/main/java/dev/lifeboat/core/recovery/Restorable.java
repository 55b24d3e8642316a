package dev.lifeboat.core.recovery;

import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.RestoreSource;
import java.util.List;
import java.util.Optional;

/** What a restore starts from, and how it is to be restored. */
public sealed interface Restorable {
    /** The binary logs to replay afterwards. */
    Optional<LogReplay> logs();

    /** Definitions and rows, which a server loads: a logical backup, another program's dump or a CSV file. */
    record Logical(RestoreSource source, RestoreOptions options, Optional<LogReplay> logs) implements Restorable {}

    /**
     * A server's files, which are fetched and prepared.
     *
     * @param prepareOptions for the program that prepares them, as they are
     * @param verify whether a private server then checks every table
     */
    record Physical(RecoveryPoint point, List<String> prepareOptions, boolean verify, Optional<LogReplay> logs)
            implements Restorable {}
}
