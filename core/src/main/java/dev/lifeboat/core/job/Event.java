package dev.lifeboat.core.job;

import java.time.Duration;

/** Something that a running job reports. The progress bar, the cron log, JSON and the app all draw these. */
public sealed interface Event {
    /** A new stretch of work, such as "Loading rows". Progress starts again from zero. */
    record Phase(String title) implements Event {}

    /**
     * How far the current phase is.
     *
     * @param bytes data moved so far, which gives the rate
     * @param done work finished, in the unit of {@code total}; it includes work that moves no bytes
     * @param total all the work of the phase, or 0 where that is unknown; an estimate may change
     */
    record Progress(long bytes, long done, long total) implements Event {}

    /** Where one table stands. {@code totalRows} is 0 where it is unknown. */
    record TableProgress(String table, Step step, long rows, long totalRows) implements Event {
        public enum Step {
            WAITING,
            ROWS,
            INDEXES,
            VERIFY,
            DONE,
            FAILED
        }
    }

    /** An attempt failed, and another follows after {@code delay}. */
    record Retry(String action, int attempt, Duration delay, String reason) implements Event {}

    /** A server setting was changed for the job or, if {@code restored}, has its original value again. */
    record Setting(String name, String original, String tuned, boolean restored) implements Event {}

    /** A restore is about to make its first change, and keeps the journal with this id until it has finished. */
    record Journal(String id) implements Event {}

    /** Worth knowing, and no cause for concern. */
    record Note(String text) implements Event {}

    /** Deserves attention, although the result is whole. */
    record Warning(String text) implements Event {}

    /** Something was skipped or is inexact, so the job cannot end as a full success. */
    record Omission(String object, String reason) implements Event {}
}
