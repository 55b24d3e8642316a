package dev.lifeboat.gui.restore;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.ListTables;
import dev.lifeboat.core.operations.Restore;
import dev.lifeboat.core.recovery.LoadResult;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.connections.Connections;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.progress.Outcome;
import java.util.List;

/** Some schemas or tables as they were, into a running server. */
record BackupRequest(
        Origin origin, Choice choice, String server, List<String> renames, boolean mayReplace, boolean verify)
        implements Request {
    @Override
    public String title() {
        return "Restore of %s to %s".formatted(choice.summary(), server);
    }

    @Override
    public Parties parties() {
        return Parties.of(origin.repository(), server);
    }

    @Override
    public String target() {
        return server;
    }

    @Override
    public String source() {
        return "The data is as of %s.".formatted(origin.describe());
    }

    @Override
    public String loss() {
        return "What is there now is lost, with everything written since %s. A live table stays in use until its replacement is loaded."
                .formatted(Times.second(origin.time()));
    }

    @Override
    public Preview plan(Connections connections, Mode mode, Job job) {
        Restore.Result result = recover(connections, mode, true, job);
        LoadResult loaded = result.restored().logical();
        if (result.privateServer() == null) {
            return Preview.of(requireNonNull(loaded).plan(), result.restored().replay());
        }
        ListTables.Result live = connections.server(server).tables(job);
        return Forecast.of(
                this,
                loaded == null ? Preview.outline(server, List.of(), List.of()) : loaded.plan(),
                result.privateServer(),
                live);
    }

    @Override
    public Outcome run(Connections connections, Mode mode, Job job) {
        Restore.Restored result = recover(connections, mode, false, job).restored();
        return ResultText.withReplay(
                ResultText.outcome(
                        requireNonNull(requireNonNull(result.logical()).report()), server),
                result);
    }

    @Override
    public List<String> arguments(Connections connections, Mode mode) {
        List<String> words = origin.arguments();
        words.addAll(choice.arguments());
        renames.forEach(rename -> words.addAll(List.of("--rename", rename)));
        if (verify) {
            words.add("--verify");
        }
        words.addAll(mode.arguments());
        words.addAll(Connection.arguments(connections.repository(origin.repository()), connections.server(server)));
        return words;
    }

    private Restore.Result recover(Connections connections, Mode mode, boolean dryRun, Job job) {
        Connection target = connections.server(server);
        return Restore.run(
                origin.options(
                        connections.repository(origin.repository()),
                        choice.selection(),
                        new Restore.IntoServer(target.server(job)),
                        mode.options(target).renames(renames).verify(verify).build(),
                        dryRun,
                        job),
                mode::check,
                job);
    }
}
