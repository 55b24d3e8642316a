package dev.lifeboat.gui.restore;

import dev.lifeboat.core.binlog.replay.ReplayPlan;
import dev.lifeboat.core.config.Environment;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.progress.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A restore as the user has described it. Each kind maps to one operation of the core, and to one command line. */
interface Request {
    /** What the plan, and the user's answer to it, add to a request. */
    record Mode(boolean overwrite, boolean resume, Set<String> approved) {
        static Mode planning(boolean resume) {
            return new Mode(true, resume, Set.of());
        }

        /** Allows replacing exactly what this plan lists. */
        static Mode approving(RestorePlan plan) {
            Set<String> replaced = replacedBy(plan).collect(Collectors.toSet());
            return new Mode(!replaced.isEmpty(), plan.resuming(), replaced);
        }

        Mode resuming() {
            return new Mode(overwrite, true, approved);
        }

        /** The target may have changed between showing the plan and starting. */
        void check(RestorePlan plan) {
            replacedBy(plan)
                    .filter(name -> overwrite && !approved.contains(name))
                    .findFirst()
                    .ifPresent(name -> {
                        throw Failure.refused(
                                Subject.SERVER,
                                "The %s has appeared since you saw the plan. Nothing was changed.".formatted(name),
                                "Ask for the restore again to see a new plan.");
                    });
        }

        private static Stream<String> replacedBy(RestorePlan plan) {
            return plan.objects(RestorePlan.Action.REPLACE).stream()
                    .map(item -> item.kind().noun() + " " + item.name());
        }

        RestoreOptions.Builder options(Connection server) {
            RestoreOptions.Builder options = RestoreOptions.builder()
                    .existing(overwrite ? RestoreOptions.Existing.OVERWRITE : RestoreOptions.Existing.REFUSE)
                    .resume(resume);
            Environment.stateFolder(server.environment()).ifPresent(options::stateFolder);
            return options;
        }

        List<String> arguments() {
            List<String> words = new ArrayList<>();
            if (overwrite) {
                words.add("--overwrite");
            }
            if (resume) {
                words.add("--resume");
            }
            return words;
        }
    }

    /** The plan, and what would then be replayed from the binary logs. */
    record Preview(RestorePlan plan, Optional<ReplayPlan.Summary> replay) {}

    /** What is restored, in a few words. */
    String subject();

    /** What the user must type to replace anything. */
    String targetName();

    default boolean canResume() {
        return true;
    }

    Preview plan(Mode mode, Job job);

    Outcome run(Mode mode, Job job);

    /** The words after {@code lifeboat}. */
    List<String> arguments(Mode mode);
}
