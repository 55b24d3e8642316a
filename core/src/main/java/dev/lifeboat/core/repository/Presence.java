package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import java.util.Optional;

/** The quick check that a backup could be restored: its objects and its parents' are listed. No data is read. */
public final class Presence {
    private Presence() {}

    /** Empty if all is there. An archived object is there. */
    public static Optional<Failure> damage(Repository repository, Lineage lineage, Manifest backup) {
        try {
            // One in xbcloud's layout has a manifest only because its objects were all listed.
            lineage.requireIntact(backup).stream()
                    .filter(link -> !link.inXbcloudLayout())
                    // A logical increment lists all that it needs of its ancestors.
                    .filter(link -> backup.reuse() == null || link.equals(backup))
                    .forEach(link -> repository.readStored(link).requirePresent());
            return Optional.empty();
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.DAMAGED) {
                throw failure;
            }
            return Optional.of(failure);
        }
    }
}
