package dev.lifeboat.gui.restore;

import dev.lifeboat.core.binlog.replay.RecoveryTarget;
import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.core.operations.Restore;
import dev.lifeboat.core.recovery.PrivateServerOptions;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.connections.Connection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The moment that data is to come from.
 *
 * @param backup a name, or {@code latest} for the newest before {@code until}
 * @param until where the replay of binary logs stops, as the core spells it
 */
public record Origin(String repository, String backup, Optional<String> series, Optional<String> until, Instant time) {
    public static Origin of(String repository, BackupSummary backup) {

        return new Origin(repository, backup.name(), Optional.empty(), Optional.empty(), backup.started());
    }

    public static Origin before(String repository, Optional<String> series, LoggedTransaction transaction) {
        return new Origin(
                repository, Layout.LATEST, series, Optional.of(transaction.transaction()), transaction.time());
    }

    Origin at(Instant later) {
        return new Origin(repository, backup, series, Optional.of(later.toString()), later);
    }

    /** Completes "As of". */
    String describe() {
        if (until.isEmpty()) {
            return "the backup %s, of %s".formatted(backup, Times.second(time));
        }
        return (until.get().equals(time.toString()) ? "" : "just before the transaction of ") + Times.second(time);
    }

    Restore.Options options(
            Connection source, Selection selection, Restore.Into into, RestoreOptions how, boolean dryRun, Job job) {
        PrivateServerOptions workspace = source.privateServer();
        return new Restore.Options(
                dryRun ? source.repositoryForBrowsing(job) : source.repository(job),
                backup,
                series,
                selection,
                into,
                how,
                until.map(RecoveryTarget::parse),
                workspace.serverBin(),
                workspace.prepareOptions(),
                workspace.serverOptions(),
                dryRun,
                workspace.folder());
    }

    List<String> arguments() {
        List<String> words = new ArrayList<>(List.of("restore", backup));
        series.ifPresent(name -> words.addAll(List.of("--series", name)));
        until.ifPresent(point -> words.addAll(List.of("--until", point)));
        return words;
    }
}
