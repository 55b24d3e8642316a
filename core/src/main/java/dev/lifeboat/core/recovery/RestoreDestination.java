package dev.lifeboat.core.recovery;

import dev.lifeboat.core.load.plan.RestorePlan;
import java.util.function.Consumer;

/**
 * Where a restore goes. The steps are called in the order in which they stand here, with one of {@link #load} and {@link
 * #prepare}. A dry run makes every check of those two, changes nothing and ends there.
 */
public interface RestoreDestination extends AutoCloseable {
    /** Refuses unless the logs can be replayed here. */
    void check(LogReplay logs);

    /** {@code onPlan} sees the plan before anything is changed. A dry run returns its refusals in the plan. */
    LoadResult load(Restorable.Logical logical, boolean dryRun, Consumer<RestorePlan> onPlan);

    PrepareResult prepare(Restorable.Physical physical, boolean dryRun);

    void replay(LogReplay logs);

    /** Makes the data available to whoever asked for it. */
    default void finish() {}

    /** Removes whatever was needed only on the way. */
    @Override
    default void close() {}
}
