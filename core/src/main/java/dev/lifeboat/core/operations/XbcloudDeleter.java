package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.physical.XbcloudBackups;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.BackupEntry.State;
import dev.lifeboat.core.repository.EventLog;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.xbstream.xbcloud.XbcloudBackup;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Deletes backups in xbcloud's layout by the steps of {@code BackupDeleter}, with their seals in the manifest's role. */
public final class XbcloudDeleter {
    private final Repository repository;
    private final XbcloudBackups backups;
    private final Set<String> listed;
    private final Job job;

    /** {@code listing} is what the decision to delete was made from. */
    public XbcloudDeleter(Repository repository, List<BackupEntry> listing, Job job) {
        this.repository = repository;
        this.backups = new XbcloudBackups(repository, job);
        this.listed = listing.stream().map(BackupEntry::name).collect(Collectors.toSet());
        this.job = job;
    }

    public long storedBytes(BackupEntry backup) {
        return backup.manifest() != null
                ? backup.manifest().storedBytes()
                : backups.named(backup.name())
                        .map(found -> found.storedBytes(List.of()))
                        .orElse(0L);
    }

    /** Refuses a backup that is in use, or is no longer as it was listed. */
    public void delete(BackupEntry backup) {
        Transfer transfer = repository.transfer();
        String name = backup.name();
        XbcloudBackup found = backups.named(name)
                .filter(now -> isAsListed(backups.entry(now), backup))
                .orElseThrow(() -> Failure.refused(
                        Subject.STORAGE,
                        "Backup %s has changed since it was listed.".formatted(name),
                        "Look at `lifeboat list` again."));
        requireUnused(backup);
        List<String> marks = mark(name);
        if (backup.state() == State.COMPLETE) {
            try {
                found.unseal(() -> requireUnused(backup));
            } catch (Failure failure) {
                if (failure.kind() == Failure.Kind.REFUSED) {
                    transfer.deleteAll(marks);
                }
                throw failure;
            }
        }
        XbcloudBackup.delete(transfer, name, transfer.list(name + "/"), List.of(), job);
        transfer.deleteAll(transfer.listShallow(Layout.events(name)).objects().stream()
                .map(ObjectInfo::key)
                .toList());
    }

    private static boolean isAsListed(BackupEntry now, BackupEntry listed) {
        return now.state() == listed.state()
                && now.id().equals(listed.id())
                && now.started().equals(listed.started());
    }

    /** Tells the next prune that what an interruption leaves is no damaged backup. An account may lack the right. */
    private List<String> mark(String name) {
        try {
            return List.of(repository.events().append(name, "", EventLog.DELETING, Map.of()));
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.FAILED) {
                throw failure;
            }
            return List.of();
        }
    }

    private void requireUnused(BackupEntry backup) {
        if (backup.state() != State.COMPLETE) {
            return;
        }
        if (repository.deleter().isInUse(backup)) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "Backup %s is in use by a restore, a drill or a copy.".formatted(backup.name()),
                    "Try again when that has finished.");
        }
        for (String name : backups.folders()) {
            if (!listed.contains(name) && backups.named(name).isPresent()) {
                throw Failure.refused(
                        Subject.STORAGE,
                        "Backup %s has just arrived, and may be an increment that needs %s."
                                .formatted(name, backup.name()),
                        "Try again when it has finished.");
            }
        }
    }
}
