package dev.lifeboat.core.load;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.journal.Journal;

/**
 * What the parts of one attempt at a restore share.
 *
 * @param splitAt the most row text in one transaction
 * @param logged whether the restore goes into the binlog
 * @param stopsAtFirstError whether a table that fails ends the restore, rather than the others going on
 */
public record AttemptContext(
        RestoreOptions options,
        Target target,
        Journal journal,
        WriteGuards guards,
        DeferrableCancel cancel,
        long splitAt,
        boolean logged,
        boolean canLoadData,
        boolean stopsAtFirstError,
        boolean knowsSize,
        Job job) {}
