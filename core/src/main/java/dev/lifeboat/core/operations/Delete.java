package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.physical.XbcloudBackups;
import dev.lifeboat.core.repository.BackupDeleter;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import java.util.Optional;

/** Removes one backup, unless it is being written or read, or an increment needs it. */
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
                        Subject.STORAGE,
                        "Backup %s is in xbcloud's layout, which does not record what builds on it.".formatted(name),
                        "Use `xbcloud delete`.");
            }
            BackupDeleter deleter = repository.deleter();
            long freed = deleter.delete(deleter.find(name).orElseThrow(() -> repository.noSuchBackup(name)));
            repository.renewManifestCache();
            return new Result(name, freed);
        }
    }
}
