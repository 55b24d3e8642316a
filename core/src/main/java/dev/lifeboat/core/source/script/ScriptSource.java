package dev.lifeboat.core.source.script;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.Outline;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.load.Stage;
import dev.lifeboat.core.load.policy.Policy;
import dev.lifeboat.core.load.policy.ScriptOrigin;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.source.input.Input;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Adapts a SQL script to {@link RestoreSource}. */
record ScriptSource(ScriptPlan plan, String description, String identity, Outline outline, ScriptPlan.Changes changes)
        implements RestoreSource {
    private static final Pattern DATA = Pattern.compile("(?i).*\\.(csv|tsv|dat|dump|mysql|zip|tar|tgz)");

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
                        Outline.NO_OBJECTS,
                        List.of(),
                        bytes,
                        plan.header().serverVersion(),
                        scan == null ? null : scan.gtidSet(),
                        List.of()),
                plan.changes());
    }

    @Override
    public List<Announced> announced() {
        return changes.announced();
    }

    @Override
    public List<String> unlistedChanges() {
        return changes.unlisted();
    }

    @Override
    public Selection selection() {
        return plan.filter().selection();
    }

    @Override
    public ScriptOrigin scriptOrigin() {
        return plan.origin();
    }

    @Override
    public void review(Policy policy) {
        plan.review(policy);
    }

    /** The scan has read all of it. A pipe that must be verified is kept in a file and scanned too. */
    @Override
    public void verify(Job job) {}

    @Override
    public boolean showsACut() {
        return plan.script().files().stream().allMatch(EndMarkers::arePromisedBy);
    }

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
        nameUnread(job);
        if (plan.scan() == null) {
            plan.requireMatches(played, Map.of());
        }
    }

    /** Names what a folder of scripts also holds, if it could be data and no script has read it. */
    private void nameUnread(Job job) {
        Input input = plan.script().input();
        if (input.single().isEmpty()) {
            Stream.concat(
                            input.folders().stream(),
                            input.files().stream()
                                    .filter(file ->
                                            DATA.matcher(file.plainName()).matches())
                                    .map(DumpFile::name))
                    .filter(name -> !name.startsWith(".") && !input.wasLookedUp(name))
                    .forEach(name -> job.omit(
                            name + " in " + input.description(),
                            "only the folder's own .sql files run; import it by itself"));
        }
    }
}
