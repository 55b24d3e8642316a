package dev.lifeboat.gui.restore;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.binlog.replay.RecoveryTarget;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.Restore;
import dev.lifeboat.core.recovery.LoadResult;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.progress.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Part or all of a logical backup, into a running server. */
record BackupRequest(
        Connection repository,
        String backup,
        Choice choice,
        Connection server,
        List<String> renames,
        Optional<String> until,
        boolean verify)
        implements Request {
    @Override
    public String subject() {
        return choice.summary();
    }

    @Override
    public String targetName() {
        return server.name();
    }

    @Override
    public Preview plan(Mode mode, Job job) {
        Restore.Restored result = recover(repository.repositoryForBrowsing(job), mode, true, job);
        return new Preview(requireNonNull(result.logical()).plan(), Optional.ofNullable(result.replay()));
    }

    @Override
    public Outcome run(Mode mode, Job job) {
        Restore.Restored result = recover(repository.repository(job), mode, false, job);
        LoadResult restored = requireNonNull(result.logical());
        return ResultText.withReplay(ResultText.outcome(requireNonNull(restored.report())), result);
    }

    @Override
    public List<String> arguments(Mode mode) {
        List<String> words = new ArrayList<>(List.of("restore", backup));
        words.addAll(choice.arguments());
        renames.forEach(rename -> words.addAll(List.of("--rename", rename)));
        until.ifPresent(moment -> words.addAll(List.of("--until", moment)));
        if (verify) {
            words.add("--verify");
        }
        words.addAll(mode.arguments());
        words.addAll(Connection.arguments(repository, server));
        return words;
    }

    private Restore.Restored recover(RepositorySettings storage, Mode mode, boolean dryRun, Job job) {
        Restore.Options options = new Restore.Options(
                storage,
                backup,
                Optional.empty(),
                choice.selection(),
                new Restore.IntoServer(server.server(job)),
                mode.options(server).renames(renames).verify(verify).build(),
                until.map(RecoveryTarget::parse),
                Optional.empty(),
                List.of(),
                List.of(),
                dryRun);
        return Restore.run(options, mode::check, job).restored();
    }
}
