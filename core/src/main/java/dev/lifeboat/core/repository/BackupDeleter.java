package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.repository.BackupEntry.State;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.transfer.Transfer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes backups that nothing is using. The storage has no locks, so each side first writes and then looks: a reader
 * takes its lease and looks for the manifest, a deleter removes the manifest and looks for leases. One of the two always
 * sees the other. docs/format.md has the steps.
 */
public final class BackupDeleter {
    /** How long the mark of a deleter that died keeps increments off a backup. */
    private static final Duration MARK_LAPSE = Duration.ofHours(1);

    private static final Logger LOG = LoggerFactory.getLogger(BackupDeleter.class);

    private final Transfer transfer;
    private final EventLog events;
    private final StorageClock clock;
    private final BackupFinder finder;
    private final Leases leases;

    BackupDeleter(Transfer transfer, EventLog events, StorageClock clock, BackupFinder finder, Leases leases) {
        this.transfer = transfer;
        this.events = events;
        this.clock = clock;
        this.finder = finder;
        this.leases = leases;
    }

    /** Every backup, oldest first. Which of them are running is judged by the storage's clock. */
    public List<BackupEntry> list() {
        return finder.all();
    }

    public Optional<BackupEntry> find(String name) {
        return finder.find(Layout.checkName(name));
    }

    /** Whether a restore, drill or copy is reading it, or an increment of it is on its way. */
    public boolean isInUse(BackupEntry backup) {
        return leases.isHeldByAnother(backup);
    }

    /** The holds on it that have not ended by the storage's clock. */
    public List<Holds.Hold> holdsOn(BackupEntry backup) {
        return new Holds(events, until -> clock.hasPassed(Duration.ZERO, until)).inForce(backup.name(), backup.id());
    }

    /** Whether an incomplete backup is a copy that is still under way. */
    public boolean isArriving(BackupEntry backup) {
        return backup.state() == State.INCOMPLETE
                && events.list(backup.name(), backup.id(), EventLog.COPYING).stream()
                        .map(EventLog.Entry::stored)
                        .max(Comparator.naturalOrder())
                        .filter(beat -> !clock.hasPassed(Heartbeat.STALE_AFTER, beat))
                        .isPresent();
    }

    boolean isBeingDeleted(Manifest backup) {
        return events.list(backup, EventLog.DELETING).stream().anyMatch(mark -> leases.isLive(mark, MARK_LAPSE));
    }

    /** A piped increment shows its parent only when it ends, so until then it may need any backup of its series. */
    public static boolean mayBuildOn(BackupEntry running, BackupEntry backup) {
        return running.state() == State.RUNNING
                && running.kind() == Manifest.Kind.STREAM
                && backup.kind() == Manifest.Kind.PHYSICAL
                && running.series().equals(backup.series());
    }

    /** What deleting it would free. */
    public long storedBytes(BackupEntry backup) {
        return backup.manifest() != null
                ? backup.manifest().storedBytes()
                : size(BackupFinder.ownObjects(backup.name(), transfer.list(Layout.object(backup.name(), ""))));
    }

    /** Says how many bytes that freed. Refuses a backup that is in use, or is no longer as it was listed. */
    public long delete(BackupEntry backup) {
        if (backup.state() == State.RUNNING) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "Backup %s is still being written.".formatted(backup.name()),
                    "Stop it first. One that has died counts as incomplete within 2 minutes.");
        }
        List<String> marks = new ArrayList<>();
        attempt(() -> marks.add(events.append(backup.name(), backup.id(), EventLog.DELETING, ProcessId.current())));
        try {
            if (backup.state() == State.INCOMPLETE) {
                withdrawClaim(backup);
            } else {
                withdrawManifest(backup);
            }
        } catch (Failure failure) {
            if (failure.kind() == Failure.Kind.REFUSED || failure.kind() == Failure.Kind.FAILED) {
                attempt(() -> transfer.deleteAll(marks));
            }
            throw failure;
        }
        return removeObjects(backup.name());
    }

    private void withdrawManifest(BackupEntry backup) {
        requireUnused(backup);
        requireUnchanged(backup);
        withdraw(Layout.manifest(backup.name()), () -> requireUnused(backup));
    }

    /** Its writer may only have stood still. It looks for its claim after writing the manifest, and fails without it. */
    private void withdrawClaim(BackupEntry backup) {
        requireUnreadAndUnheld(backup);
        requireUnchanged(backup);
        withdraw(Layout.started(backup.name()), () -> {
            if (find(backup.name()).filter(now -> now.state() == State.COMPLETE).isPresent()) {
                throw changed(backup);
            }
        });
    }

    /** Deletes an object, and puts it back if the second look then refuses. */
    private void withdraw(String key, Runnable secondLook) {
        Optional<byte[]> content;
        try {
            content = transfer.getIfPresent(key);
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.DAMAGED) {
                throw failure;
            }
            content = Optional.empty();
        }
        transfer.delete(key);
        try {
            secondLook.run();
        } catch (Failure failure) {
            if (failure.kind() == Failure.Kind.REFUSED) {
                content.ifPresent(bytes -> attempt(() -> transfer.putIfAbsent(key, bytes)));
            }
            throw failure;
        }
    }

    /** The sidecar goes before any data, and the events last: they show whose the rest is if this is interrupted. */
    private long removeObjects(String name) {
        List<ObjectInfo> folder = transfer.list(Layout.object(name, ""));
        List<ObjectInfo> own = BackupFinder.ownObjects(name, folder);
        transfer.delete(Layout.manifest(name));
        transfer.delete(Layout.sidecar(name));
        transfer.deleteAll(own.stream().map(ObjectInfo::key).toList());
        transfer.delete(Layout.started(name));
        transfer.deleteAll(
                transfer.list(Layout.events(name)).stream().map(ObjectInfo::key).toList());
        if (folder.stream()
                        .filter(object -> !object.key().equals(Layout.started(name)))
                        .count()
                == own.size()) {
            transfer.clearLeftovers(Layout.object(name, ""));
        }
        transfer.clearLeftovers(Layout.events(name));
        return size(own);
    }

    /** Leases first: an increment's writer gives up its lease only after its own manifest is there. */
    private void requireUnused(BackupEntry backup) {
        requireUnreadAndUnheld(backup);
        if (backup.kind() == Manifest.Kind.STREAM && backup.manifest() != null) {
            return;
        }
        List<BackupEntry> listing = new ArrayList<>(list());
        listing.removeIf(other -> other.name().equals(backup.name()));
        listing.add(backup);
        listing.sort(BackupEntry.OLDEST_FIRST);
        List<String> children = new Lineage(listing)
                .children(backup).stream().map(Manifest::name).toList();
        if (!children.isEmpty()) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "Deleting %s would orphan %s, which cannot be restored without it."
                            .formatted(backup.name(), String.join(", ", children)),
                    "Delete the increments first, newest first.");
        }
        for (BackupEntry other : listing) {
            if (mayBuildOn(other, backup)) {
                throw Failure.refused(
                        Subject.STORAGE,
                        "Backup %s is running, and may be an increment that needs %s."
                                .formatted(other.name(), backup.name()),
                        "Try again when it has finished.");
            }
        }
    }

    private void requireUnreadAndUnheld(BackupEntry backup) {
        List<Holds.Hold> holds = holdsOn(backup);
        if (!holds.isEmpty()) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "Backup %s is %s.".formatted(backup.name(), holds.get(0)),
                    "End the hold first, with `lifeboat hold %s %s`.".formatted(backup.name(), Option.RELEASE));
        }
        if (isInUse(backup)) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "Backup %s is in use by a restore, a drill, a copy or a new increment.".formatted(backup.name()),
                    "Try again when that has finished. One that has died stops counting within %d minutes."
                            .formatted(Leases.LAPSE.toMinutes()));
        }
    }

    private void requireUnchanged(BackupEntry listed) {
        if (find(listed.name())
                .filter(now -> !now.id().equals(listed.id()) || now.state() != listed.state())
                .isPresent()) {
            throw changed(listed);
        }
    }

    private static Failure changed(BackupEntry backup) {
        return Failure.refused(
                Subject.STORAGE,
                "Backup %s has changed since it was listed.".formatted(backup.name()),
                "Look at `lifeboat list` again.");
    }

    /** An account that may delete need not have the right to write. */
    private static void attempt(Runnable write) {
        try {
            write.run();
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.FAILED) {
                throw failure;
            }
            LOG.debug("The storage refused a request that a deletion can do without", failure);
        }
    }

    private static long size(List<ObjectInfo> objects) {
        return objects.stream().mapToLong(ObjectInfo::size).sum();
    }
}
