package dev.lifeboat.core.load;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.load.policy.Policy;
import dev.lifeboat.core.load.policy.ScriptOrigin;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Something to restore: a backup, another program's dump, a CSV file. It has already applied the user's selection, and
 * speaks in its own names; the engine renames.
 *
 * <p>The engine first creates and loads what the {@link #outline()} lists, then lets the source {@link #play} whatever it
 * learns only by reading, and creates stored code last.
 */
public interface RestoreSource {
    /**
     * Something that a script will create, drop or change, which the engine only lists in the plan and guards.
     *
     * @param name in the source's names; for a schema, in which a statement may change anything, with an empty second part
     * @param appends whether it only gets rows, so that it needs no {@code --overwrite}
     */
    record Announced(RestorePlan.Kind kind, ObjectName name, long bytes, boolean appends) {}

    /** For people, such as {@code backup nightly-0412}. */
    String description();

    /** Equal for two sources only if they yield the same tables and batches in the same order. A resume relies on it. */
    String identity();

    /** What the user chose from it. */
    Selection selection();

    /** What is known before any rows are read. */
    Outline outline();

    /** What a backup records of its server. Empty for any other source. */
    default Optional<ServerEnvironment> environment() {
        return Optional.empty();
    }

    /** What a look through a script found, where it can be read twice. */
    default List<Announced> announced() {
        return List.of();
    }

    /** What else a script could change, which the plan cannot list by name. Each follows "could change". */
    default List<String> unlistedChanges() {
        return List.of();
    }

    /** Null unless it is a SQL script. */
    default @Nullable ScriptOrigin scriptOrigin() {
        return null;
    }

    /** Asks the policy about the definitions that {@link #play} will meet, so that the plan holds the answers. */
    default void review(Policy policy) {}

    /** Whether a part that is missing from its end would be noticed. */
    default boolean showsACut() {
        return true;
    }

    /** Checks cheaply that every part is there. Throws a {@link Failure} that names what is missing. */
    default void checkPresent(Job job) {}

    /** Reads and checks all of it. The engine calls this before it drops anything that it has not yet replaced. */
    void verify(Job job);

    /** Whether {@link #play} has steps, so that the outline may not list every table. */
    default boolean isScript() {
        return false;
    }

    /** Whether it is a script or another program's folder, and so has no digests to read resumed tables back against. */
    default boolean isDump() {
        return isScript();
    }

    /** Whether it can be read again from the start, which lets a restore outlast a restart of the server. */
    default boolean isRepeatable() {
        return true;
    }

    /** Makes the same calls in the same order every time. On a resume, the stage skips what is already done. */
    default void play(Stage stage, Job job) {}
}
