package dev.lifeboat.gui.restore;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.binlog.replay.RecoveryTarget;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.io.ShellWords;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.operations.Restore;
import dev.lifeboat.core.recovery.PrepareResult;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.progress.Outcome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A physical backup, into a new data directory. It never replaces anything. */
record DatadirRequest(
        Connection repository, String backup, Path datadir, Optional<Path> serverBin, Optional<String> until)
        implements Request {
    @Override
    public String subject() {
        return backup;
    }

    @Override
    public String targetName() {
        return datadir.toString();
    }

    @Override
    public boolean canResume() {
        return false;
    }

    @Override
    public Preview plan(Mode mode, Job job) {
        Restore.Restored result = recover(repository.repositoryForBrowsing(job), true, job);
        PrepareResult checked = requireNonNull(result.physical());
        List<String> notes = List.of(
                "Fetches and prepares, in this order: " + String.join(", ", checked.chain()) + ".",
                "Needs about %s of disk, which is free.".formatted(Units.size(checked.neededBytes())),
                "Changes no running server.");
        RestorePlan plan = new RestorePlan(
                targetName(),
                checked.serverVersion(),
                "backup " + backup,
                List.of(),
                checked.neededBytes(),
                0,
                false,
                false,
                List.of(),
                notes,
                List.of(),
                job.omissions(),
                List.of());
        return new Preview(plan, Optional.ofNullable(result.replay()));
    }

    @Override
    public Outcome run(Mode mode, Job job) {
        Restore.Restored result = recover(repository.repository(job), false, job);
        PrepareResult done = requireNonNull(result.physical());
        List<String> options = new ArrayList<>(List.of("--datadir=" + done.datadir()));
        options.addAll(done.serverOptions());
        Outcome outcome = new Outcome(
                "%s is ready to start.".formatted(done.datadir()),
                "Give it to the server's user, and start %s with %s"
                        .formatted(done.serverVersion(), ShellWords.join(options)));
        return ResultText.withReplay(outcome, result);
    }

    @Override
    public List<String> arguments(Mode mode) {
        List<String> words = new ArrayList<>(List.of("restore", backup, "--datadir", datadir.toString()));
        serverBin.ifPresent(folder -> words.addAll(List.of("--server-bin", folder.toString())));
        until.ifPresent(moment -> words.addAll(List.of("--until", moment)));
        words.addAll(Connection.arguments(repository));
        return words;
    }

    private Restore.Restored recover(RepositorySettings storage, boolean dryRun, Job job) {
        Restore.Options options = new Restore.Options(
                storage,
                backup,
                Optional.empty(),
                Selection.all(),
                new Restore.IntoDatadir(datadir),
                RestoreOptions.builder().build(),
                until.map(RecoveryTarget::parse),
                serverBin,
                List.of(),
                List.of(),
                dryRun);
        return Restore.run(options, plan -> {}, job).restored();
    }
}
