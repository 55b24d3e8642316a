package dev.lifeboat.gui.restore;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.operations.Restore;
import dev.lifeboat.core.recovery.PrepareResult;
import dev.lifeboat.core.server.environment.ServerOptionFile;
import dev.lifeboat.gui.common.Remarks;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.connections.Connections;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.progress.Outcome;
import java.nio.file.Path;
import java.util.List;

/** A whole server, into a new data directory. It never replaces anything. */
record DatadirRequest(Origin origin, Path datadir) implements Request {
    @Override
    public String title() {
        return "Restore to " + datadir;
    }

    @Override
    public Parties parties() {
        return Parties.ofRepository(origin.repository());
    }

    @Override
    public String target() {
        return datadir.toString();
    }

    @Override
    public String source() {
        return "The data is as of %s. No running server changes.".formatted(origin.describe());
    }

    @Override
    public boolean mayReplace() {
        return false;
    }

    @Override
    public Preview plan(Connections connections, Mode mode, Job job) {
        Restore.Restored result = recover(connections, true, job);
        if (result.logical() != null) {
            return Preview.of(result.logical().plan(), result.replay());
        }
        PrepareResult checked = requireNonNull(result.physical());
        List<String> notes = List.of(
                "Fetches and prepares, in this order: " + String.join(", ", checked.chain()) + ".",
                "Needs about %s of disk, which is free.".formatted(Units.size(checked.neededBytes())));
        return Preview.of(Preview.outline(target(), List.of(), notes), result.replay());
    }

    @Override
    public Outcome run(Connections connections, Mode mode, Job job) {
        Remarks remarks = new Remarks(job);
        Restore.Restored result = recover(connections, false, remarks.job());
        Outcome outcome = new Outcome("%s is ready to start.".formatted(datadir), "Give it to the server's user.");
        for (String note : remarks.notes()) {
            if (note.contains(ServerOptionFile.NAME)) {
                outcome = outcome.and(note);
            }
        }
        return ResultText.withReplay(outcome, result);
    }

    @Override
    public List<String> arguments(Connections connections, Mode mode) {
        List<String> words = origin.arguments();
        words.addAll(List.of("--datadir", datadir.toString()));
        words.addAll(Connection.arguments(connections.repository(origin.repository())));
        return words;
    }

    private Restore.Restored recover(Connections connections, boolean dryRun, Job job) {
        Restore.Options options = origin.options(
                connections.repository(origin.repository()),
                Selection.all(),
                new Restore.IntoDatadir(datadir),
                RestoreOptions.builder().build(),
                dryRun,
                job);
        return Restore.run(options, plan -> {}, job).restored();
    }
}
