package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.storage.Tier;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Copies one backup's stored bytes to another repository, which needs no key. The order is a writer's: the claim
 * first and the manifest last. An interrupted copy is incomplete, and the next one keeps its sound objects.
 */
public final class BackupCopier {
    private static final String COPYING = "copying";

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

    /** Whether an incomplete backup is a copy that is still under way. */
    public static boolean isArriving(Repository repository, BackupEntry entry, Instant now) {
        return repository.events().list(entry.name(), entry.id(), COPYING).stream()
                .anyMatch(beat -> beat.time().plus(Heartbeat.STALE_AFTER).isAfter(now));
    }

    /** Whether the target holds the complete backup already. Refuses if anything else has its name there. */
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

    public ObjectCopier.Tally copy() {
        ObjectCopier objects = new ObjectCopier(source.transfer(), target.transfer(), readBack, job);
        ObjectCopier.Tally tally;
        if (isThere()) {
            BackupReader copy = target.readStored(backup);
            tally = objects.check("backup " + backup.name(), key(""), items(copy));
        } else {
            BackupReader original = source.readStored(backup);
            original.requireAll();
            try (Workers beating = new Workers("copy-heartbeat", job)) {
                claim(beating);
                tally = objects.copy("backup " + backup.name(), key(""), items(original));
                commit();
            }
        }
        // Failures first, so that an interruption leaves no proof that was withdrawn.
        copyDrills(Proofs.DISPROVEN);
        copyDrills(EventLog.PROVEN);
        return tally;
    }

    private List<ObjectCopier.Item> items(BackupReader reader) {
        Set<String> index =
                backup.index().stream().map(Manifest.IndexPiece::path).collect(Collectors.toSet());
        return reader.paths().stream()
                .map(path -> new ObjectCopier.Item(
                        key(path),
                        reader.storedSize(path),
                        reader.md5(path),
                        index.contains(path) ? Tier.METADATA : Tier.DATA))
                .toList();
    }

    private void claim(Workers beating) {
        String key = Layout.started(backup.name());
        byte[] claim = source.transfer()
                .getIfPresent(key)
                .orElseGet(() -> StoredJson.write(new Started(
                        backup.format(), backup.id(), backup.series(), backup.kind(), backup.started(), "", 0)));
        if (!target.transfer().putIfAbsent(key, claim)
                && target.find(backup.name())
                        .filter(entry -> entry.id().equals(backup.id()))
                        .isEmpty()) {
            throw nameTaken();
        }
        beat();
        beating.start(() -> {
            while (true) {
                job.sleep(Heartbeat.INTERVAL);
                beat();
            }
        });
    }

    private void beat() {
        target.events().append(backup, COPYING, Map.of("id", backup.id()));
    }

    /** The bytes go as they are, so that fields which this release does not know survive. */
    private void commit() {
        byte[] manifest = source.transfer().get(Layout.manifest(backup.name()));
        byte[] sidecar = source.transfer().get(Layout.sidecar(backup.name()));
        if (!Manifest.parse(manifest, backup.name(), Layout.manifest(backup.name()))
                .equals(backup)) {
            throw Failure.failed(
                    "Backup %s was replaced while it was copied.".formatted(backup.name()),
                    "Delete the copy, and copy again.");
        }
        if (!target.transfer()
                .getIfPresent(Layout.sidecar(backup.name()))
                .filter(found -> Arrays.equals(found, sidecar))
                .isPresent()) {
            target.transfer().put(Layout.sidecar(backup.name()), sidecar);
        }
        // Opening it checks the stored sidecar against the manifest.
        target.readStored(backup);
        job.checkCancelled();
        if (!target.transfer().putIfAbsent(Layout.manifest(backup.name()), manifest) && !isThere()) {
            throw nameTaken();
        }
    }

    /** What a drill found holds for the same bytes anywhere. */
    private void copyDrills(String type) {
        Set<String> there = target.events().list(backup, type).stream()
                .map(EventLog.Entry::key)
                .collect(Collectors.toSet());
        for (EventLog.Entry proof : source.events().list(backup, type)) {
            if (!there.contains(proof.key())) {
                target.transfer().putIfAbsent(proof.key(), source.transfer().get(proof.key()));
            }
        }
    }

    private String key(String path) {
        return Layout.object(backup.name(), path);
    }

    private Failure nameTaken() {
        return Failure.refused(
                "Something else has the name %s in %s."
                        .formatted(backup.name(), target.transfer().location()),
                "Copy to another prefix, or free the name there with `lifeboat delete`.");
    }
}
