package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import java.util.List;
import java.util.Optional;

/** Removes one backup, unless it is being written or an increment needs it. */
public final class Delete {
    public record Options(RepositorySettings repository, String name) {}

    public record Result(String name, long freedBytes) {}

    private Delete() {}

    public static Result run(Options options, Job job) {
        String name = options.name();
        if (name.equals(Layout.LATEST)) {
            throw Failure.usage(
                    "delete does not take 'latest': run twice, it would remove two backups.",
                    "Give the name that `lifeboat list` shows.");
        }
        try (Repository repository = Repository.open(options.repository(), job)) {
            if (new XbcloudBackups(repository, job)
                    .resolve(name, Optional.empty())
                    .isPresent()) {
                throw Failure.refused(
                        "Backup %s is in xbcloud's layout, which does not record what builds on it.".formatted(name),
                        "Use `xbcloud delete`.");
            }
            BackupEntry entry = repository.find(name).orElseThrow(() -> repository.noSuchBackup(name));
            if (entry.state() == BackupEntry.State.RUNNING) {
                throw Failure.refused(
                        "Backup %s is still being written.".formatted(name),
                        "Stop it first. One that has died counts as incomplete within 2 minutes.");
            }
            if (entry.kind() != Manifest.Kind.LOGICAL && entry.state() != BackupEntry.State.INCOMPLETE) {
                refuseToOrphan(entry, repository.list());
            }
            return new Result(name, repository.delete(name));
        }
    }

    private static void refuseToOrphan(BackupEntry doomed, List<BackupEntry> entries) {
        Lineage lineage = new Lineage(entries);
        // A recorded parent counts even if its own manifest is unreadable.
        List<String> children = lineage.backups().stream()
                .filter(other -> lineage.parent(other)
                        .map(Manifest::name)
                        .or(() -> other.parent()
                                .filter(parent -> parent.id().equals(doomed.id()))
                                .map(parent -> doomed.name()))
                        .filter(doomed.name()::equals)
                        .isPresent())
                .map(Manifest::name)
                .toList();
        if (!children.isEmpty()) {
            throw Failure.refused(
                    "Deleting %s would orphan %s, which cannot be restored without it."
                            .formatted(doomed.name(), String.join(", ", children)),
                    "Delete the increments first, newest first.");
        }
        for (BackupEntry other : entries) {
            if (other.state() == BackupEntry.State.RUNNING
                    && other.kind() == Manifest.Kind.PHYSICAL
                    && other.series().equals(doomed.series())) {
                throw Failure.refused(
                        "Backup %s is running, and may be an increment that needs %s."
                                .formatted(other.name(), doomed.name()),
                        "Try again when it has finished.");
            }
        }
    }
}
