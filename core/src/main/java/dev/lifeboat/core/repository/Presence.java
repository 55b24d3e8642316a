package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import java.util.Optional;

/** The quick check that a backup could be restored: its objects and its parents' are listed. No data is read. */
public final class Presence {
    private Presence() {}

    /** Empty if all is there. An archived object is there. */
    public static Optional<Failure> damage(Repository repository, Lineage lineage, Manifest backup) {
        try {
            lineage.requireIntact(backup).forEach(link -> requirePresent(repository, link));
            return Optional.empty();
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.DAMAGED) {
                throw failure;
            }
            return Optional.of(failure);
        }
    }

    private static void requirePresent(Repository repository, Manifest backup) {
        BackupReader reader = repository.readStored(backup);
        for (String path : reader.paths()) {
            if (reader.storedSize(path) == 0
                    && repository
                            .transfer()
                            .find(Layout.object(backup.name(), path))
                            .isEmpty()) {
                throw reader.damage(path, "is missing");
            }
        }
        long size = reader.paths().stream().mapToLong(reader::storedSize).sum();
        if (size != backup.storedBytes()) {
            throw Failure.damaged(
                    "The objects of backup %s hold %d bytes instead of %d."
                            .formatted(backup.name(), size, backup.storedBytes()),
                    "`lifeboat verify` lists all damage.");
        }
    }
}
