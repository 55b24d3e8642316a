package dev.lifeboat.gui.restore;

import dev.lifeboat.core.binlog.replay.ReplayPlan;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.gui.common.Remarks;
import dev.lifeboat.gui.connections.Connections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of a restore before it starts.
 *
 * @param replay what would then be replayed from the binary logs
 * @param unforeseenIn schemas in which the logs may bring views and stored code that the plan cannot list
 */
record Preview(RestorePlan plan, Optional<ReplayPlan.Summary> replay, Set<String> unforeseenIn) {
    static Preview of(RestorePlan plan, ReplayPlan.@Nullable Summary replay) {
        return new Preview(plan, Optional.ofNullable(replay), Set.of());
    }

    /** A plan for work that the core has none for. */
    static RestorePlan outline(String target, List<RestorePlan.Item> objects, List<String> notes) {
        return new RestorePlan(
                target, "", "", objects, 0, 0, false, false, List.of(), notes, List.of(), List.of(), List.of());
    }

    /** Throws what stands in the way, unless that is an interrupted run of this very restore. */
    static Preview make(Request request, Connections connections, Job job) {
        Preview fresh = dryRun(request, false, connections, job);
        if (!fresh.plan().refusals().isEmpty() || !fresh.replaced().isEmpty()) {
            try {
                Preview resumed = dryRun(request, true, connections, job);
                if (resumed.plan().resuming() && resumed.plan().refusals().isEmpty()) {
                    return resumed;
                }
            } catch (Failure nothingToResume) {
                job.checkCancelled();
            }
        }
        fresh.plan().refusal().ifPresent(refusal -> {
            throw refusal;
        });
        return fresh;
    }

    List<RestorePlan.Item> replaced() {
        return plan.objects(RestorePlan.Action.REPLACE);
    }

    /** The core's plan is that of the load. What it finds of the backup and the logs, it tells the job. */
    Preview with(Remarks remarks) {
        return new Preview(
                new RestorePlan(
                        plan.target(),
                        plan.server(),
                        plan.source(),
                        plan.objects(),
                        plan.bytes(),
                        plan.threads(),
                        plan.resuming(),
                        plan.binlog(),
                        plan.settings(),
                        union(remarks.notes(), plan.notes()),
                        union(remarks.warnings(), plan.warnings()),
                        union(remarks.omissions(), plan.omissions()),
                        plan.refusals()),
                replay,
                unforeseenIn);
    }

    private static Preview dryRun(Request request, boolean resume, Connections connections, Job job) {
        Remarks remarks = new Remarks(job);
        return request.plan(connections, new Mode(request.mayReplace(), resume, Set.of()), remarks.job())
                .with(remarks);
    }

    private static <T> List<T> union(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).distinct().toList();
    }
}
