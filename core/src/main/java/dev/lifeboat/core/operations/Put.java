package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.logical.DataSample;
import dev.lifeboat.core.physical.Descriptions;
import dev.lifeboat.core.physical.Intake;
import dev.lifeboat.core.physical.Producer;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Presence;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.xbstream.BackupInfo;
import dev.lifeboat.core.xbstream.StreamContents;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;

/** Stores a stream, or the output of a command, as a backup. */
public final class Put {

    /** With an empty {@code command}, the bytes come from {@code input}. */
    public record Options(
            RepositorySettings repository,
            String name,
            Optional<String> series,
            List<String> command,
            InputStream input) {}

    private Put() {}

    public static BackupSummary run(Options options, Job job) {
        if (!options.command().isEmpty()) {
            Producer.requireRunnable(options.command().get(0));
        }
        try (Repository repository = Repository.open(options.repository(), job)) {
            return run(options, repository, job);
        }
    }

    static BackupSummary run(Options options, Repository repository, Job job) {
        boolean piped = options.command().isEmpty();
        String series = options.series().orElse(Layout.NO_SERIES);
        try (BackupWriter backup = repository.begin(options.name(), series, Manifest.Kind.STREAM)) {
            job.phase("Storing " + backup.name(), 0);
            Intake intake = new Intake(backup, job);
            if (piped) {
                intake.copy(options.input(), () -> {});
            } else {
                try (Producer producer = new Producer(options.command(), job)) {
                    intake.copy(producer.output(), producer::awaitSuccess);
                }
            }
            Optional<StreamContents> contents = intake.finish();
            if (contents.isPresent()) {
                return BackupSummary.of(commitXbstream(intake, contents.get(), series, repository, job));
            }
            if (piped) {
                job.note(
                        "Marked unchecked: a pipe hides the failure of what writes to it. Use `put NAME -- COMMAND` instead.");
            }
            return BackupSummary.of(intake.commit(piped ? Manifest.Check.UNCHECKED : Manifest.Check.COMMAND));
        }
    }

    private static Manifest commitXbstream(
            Intake intake, StreamContents contents, String series, Repository repository, Job job) {
        BackupInfo info = contents.info();
        if (info.lsns().isEmpty()) {
            if (contents.files().stream().anyMatch(file -> file.path().contains(".ibd"))) {
                job.warn(
                        "The stream has tablespaces but no LSNs, so it is stored as files and not as a physical backup.");
            }
            return intake.commit(Manifest.Check.XBSTREAM);
        }
        long from = info.lsns().get().from();
        Manifest parent = from == 0
                ? null
                : new Lineage(repository.list()).newestEndingAt(from, series).orElse(null);
        if (parent != null) {
            repository.holdAsParent(parent);
        }
        DataSample sample = Descriptions.sampleOfPiped(info);
        Manifest backup = intake.commit(
                Descriptions.source(info, "", job.clock().instant(), sample),
                Descriptions.physical(info, "", parent, null),
                sample);
        // Not in the manifest, since the parent may yet arrive.
        if (backup.isIncrement()) {
            Presence.damage(repository, new Lineage(repository.list()), backup)
                    .ifPresent(damage -> job.omit(
                            backup.name(),
                            "it is an increment from LSN %d that cannot be restored. %s"
                                    .formatted(from, damage.problem())));
        }
        return backup;
    }
}
