package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.transfer.Transfer;
import java.util.Arrays;

/**
 * The last steps of a backup or a copy, whose data is stored: the sidecar and the manifest. A {@link BackupDeleter}
 * removes the claim first and the sidecar before any data, so a writer that stood still meanwhile finds out here.
 */
record Publication(Transfer transfer, String name, String id, Job job) {
    /** {@code confirmParent} runs once the manifest is stored, which is taken back if that finds damage. */
    void publish(byte[] sidecar, byte[] manifest, Runnable confirmParent) {
        requireClaim();
        putOnce(Layout.sidecar(name), sidecar);
        requireClaim();
        job.checkCancelled();
        putOnce(Layout.manifest(name), manifest);
        if (!new Publication(transfer.forJob(job.uncancellable()), name, id, job).hasClaim()) {
            throw withdrawn(deleted());
        }
        try {
            confirmParent.run();
        } catch (Failure failure) {
            throw failure.kind() == Failure.Kind.DAMAGED ? withdrawn(failure) : failure;
        }
    }

    private Failure withdrawn(Failure reason) {
        try {
            transfer.forCleanUp().delete(Layout.manifest(name));
        } catch (Failure mayNotDelete) {
            // Without its sidecar or its parent, the manifest does not make the backup whole.
            reason.addSuppressed(mayNotDelete);
        }
        return reason;
    }

    static Failure disturbed(String name, String reason, Transfer transfer) {
        return Failure.failed(
                Subject.STORAGE,
                "Cannot complete backup %s: %s.".formatted(name, reason),
                "Find out what else changes %s, and run the command again.".formatted(transfer.location()));
    }

    /** An earlier copy of the same backup may have stored it already. */
    private void putOnce(String key, byte[] bytes) {
        if (!transfer.putIfAbsent(key, bytes)
                && transfer.getIfPresent(key, bytes.length + Transfer.SMALL_OBJECT)
                        .filter(found -> Arrays.equals(found, bytes))
                        .isEmpty()) {
            throw disturbed(name, key + " is there already, with other content", transfer);
        }
    }

    private void requireClaim() {
        if (!hasClaim()) {
            throw deleted();
        }
    }

    private boolean hasClaim() {
        return NameClaim.isStored(transfer, name, id);
    }

    private Failure deleted() {
        return disturbed(name, "it was deleted while it ran, or another backup took its name", transfer);
    }
}
