package dev.lifeboat.core.restore;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;

/**
 * Something to restore: a backup, another program's dump, a CSV file. It has already applied the user's selection, and
 * speaks in its own names; the engine renames.
 *
 * <p>The engine first creates and loads what the {@link #outline()} lists, then lets the source {@link #play} whatever it
 * learns only by reading, and creates stored code last.
 */
public interface RestoreSource {
    /** For people, such as {@code backup nightly-0412}. */
    String description();

    /** Equal for two sources only if they yield the same tables and batches in the same order. A resume relies on it. */
    String identity();

    /** What is known before any rows are read. */
    Outline outline();

    /** Checks cheaply that every part is there. Throws a {@link Failure} that names what is missing. */
    default void checkPresent(Job job) {}

    /** Reads and checks all of it. The engine calls this before it drops anything that it has not yet replaced. */
    void verify(Job job);

    /** Whether {@link #play} has steps, so that the outline may not list every table. */
    default boolean isScript() {
        return false;
    }

    /** Whether it can be read again from the start, which lets a restore outlast a restart of the server. */
    default boolean isRepeatable() {
        return true;
    }

    /** Makes the same calls in the same order every time. On a resume, the stage skips what is already done. */
    default void play(Stage stage, Job job) {}
}
