package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.storage.Tier;
import dev.lifeboat.core.transfer.Transfer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Copies one backup's stored bytes to another repository, which needs no key. The order is a writer's: the claim
 * first and the manifest last. An interrupted copy is incomplete, and the next one keeps its sound objects.
 */
public final class BackupCopier implements BackupCopy {

    private final Repository source;
    private final Repository target;
    private final Manifest backup;
    private final boolean readBack;
    private final Job job;

    /** With {@code readBack} it downloads and checks what is stored, on top of the service's check of each upload. */
    public BackupCopier(Repository source, Repository target, Manifest backup, boolean readBack, Job job) {
        this.source = source;
        this.target = target;
        this.backup = backup;
        this.readBack = readBack;
        this.job = job;
    }

    @Override
    public boolean isThere() {
        Optional<BackupEntry> existing = target.find(backup.name());
        boolean taken = existing.isPresent()
                ? !existing.get().id().equals(backup.id())
                : !target.transfer().list(key("")).isEmpty();
        if (taken) {
            throw nameTaken();
        }
        return existing.filter(entry ->
                        entry.state() != BackupEntry.State.INCOMPLETE && entry.state() != BackupEntry.State.RUNNING)
                .map(BackupEntry::requireComplete)
                .isPresent();
    }

    @Override
    public ObjectCopier.Tally copy() {
        ObjectCopier objects = new ObjectCopier(source.transfer(), target.transfer(), readBack, job);
        ObjectCopier.Tally tally;
        if (isThere()) {
            BackupReader copy = target.readStored(backup);
            tally = objects.check("backup " + backup.name(), key(""), items(copy));
        } else {
            source.hold(backup);
            BackupReader original = source.readStored(backup);
            original.requireAll();
            Optional<Manifest> parent = parentInTarget();
            parent.ifPresent(target::holdAsParent);
            claim();
            // Before the manifest, so that no prune there sees the backup without them.
            Holds.copy(source, target, backup);
            try (Heartbeat beating = new Heartbeat(target.transfer(), job.clock(), this::beat)) {
                tally = objects.copy("backup " + backup.name(), key(""), items(original));
                commit();
            }
            parent.ifPresent(target::release);
        }
        Proofs.copy(source, target, backup);
        Holds.copy(source, target, backup);
        if (!target.holds().inForce(backup).isEmpty()) {
            Holds.confirm(target, backup);
        }
        return tally;
    }

    private List<ObjectCopier.Item> items(BackupReader reader) {
        Set<String> index =
                backup.index().stream().map(Manifest.IndexPiece::path).collect(Collectors.toSet());
        return reader.paths().stream()
                .filter(path -> !Layout.isInherited(path))
                .map(path -> new ObjectCopier.Item(
                        key(path),
                        reader.storedSize(path),
                        reader.md5(path),
                        index.contains(path) ? Tier.METADATA : Tier.DATA))
                .toList();
    }

    private Optional<Manifest> parentInTarget() {
        if (!backup.isIncrement()) {
            return Optional.empty();
        }
        List<BackupEntry> listing = new ArrayList<>(target.listUntimed(null));
        listing.add(BackupEntry.complete(backup, backup.finished()));
        Lineage lineage = new Lineage(listing);
        lineage.requireIntact(backup);
        return lineage.parent(backup);
    }

    /** The first beat comes first, so that the claim never looks like that of a writer who has died. */
    private void claim() {
        beat(target.transfer());
        NameClaim claim = new NameClaim(target.transfer(), target.events(), backup.name(), Started.of(backup));
        if (!claim.takeOrResume()) {
            throw nameTaken();
        }
        // A deletion that starts later removes the claim, and so stops this copy.
        if (target.deleter().isBeingDeleted(backup)) {
            throw Publication.disturbed(backup.name(), "an earlier copy of it is being deleted", target.transfer());
        }
    }

    private void beat(Transfer storage) {
        new EventLog(storage, job.clock()).append(backup, EventLog.COPYING, Map.of("id", backup.id()));
    }

    /** The bytes go as they are, so that fields which this release does not know survive. */
    private void commit() {
        byte[] manifest = source.transfer().get(Layout.manifest(backup.name()));
        byte[] sidecar = BackupReader.sidecar(source.transfer(), backup);
        if (!Manifest.parse(manifest, backup.name(), Layout.manifest(backup.name()))
                .equals(backup)) {
            throw Failure.failed(
                    Subject.STORAGE,
                    "Backup %s was replaced while it was copied.".formatted(backup.name()),
                    "Delete the copy, and copy again.");
        }
        new Publication(target.transfer(), backup.name(), backup.id(), job)
                .publish(sidecar, manifest, () -> target.confirmParent(backup));
        if (readBack) {
            BackupReader.sidecar(target.transfer(), backup);
        }
    }

    private String key(String path) {
        return Layout.object(backup.name(), path);
    }

    private Failure nameTaken() {
        return Failure.refused(
                Subject.STORAGE,
                "Something else has the name %s in %s."
                        .formatted(backup.name(), target.transfer().location()),
                "Copy to another prefix, or free the name there with `lifeboat delete`.");
    }
}
