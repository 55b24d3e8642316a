package dev.lifeboat.core.interchange.script;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.restore.Outline;
import dev.lifeboat.core.restore.RestoreSource;
import dev.lifeboat.core.restore.Stage;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Adapts a SQL script to {@link RestoreSource}. */
record ScriptSource(
        ScriptPlan plan, String description, String identity, Outline outline, List<RestoreSource.Announced> announced)
        implements RestoreSource {
    static ScriptSource of(ScriptPlan plan, String contentIdentity) {
        Script script = plan.script();
        ScriptScan scan = plan.scan();
        long bytes =
                plan.rowBytes().values().stream().mapToLong(Long::longValue).sum();
        // Everything that the order of its steps depends on.
        String identity = Stream.of(
                        contentIdentity,
                        plan.filter().selection(),
                        plan.filter().users(),
                        script.options().characterSet(),
                        script.schema(),
                        plan.context().batchBytes())
                .map(String::valueOf)
                .collect(Collectors.joining("\n"));
        return new ScriptSource(
                plan,
                "script " + script.input().description(),
                identity,
                new Outline(
                        Outline.NO_OBJECTS, List.of(), bytes, null, scan == null ? null : scan.gtidSet(), List.of()),
                plan.announce());
    }

    /** The survey has read all of it. A pipe that must be verified is set aside and surveyed too. */
    @Override
    public void verify(Job job) {}

    @Override
    public boolean isScript() {
        return true;
    }

    @Override
    public boolean isRepeatable() {
        return plan.script().isRepeatable();
    }

    @Override
    public void play(Stage stage, Job job) {
        plan.tally().reset();
        ScriptContents played = new ScriptRunner(plan, stage, job).play();
        if (plan.scan() == null) {
            plan.requireMatches(played, Map.of());
        }
    }
}
