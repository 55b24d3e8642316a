package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.Manifest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** How increments hang together. */
public final class Chains {
    private Chains() {}

    /**
     * The backup that an increment builds on. One that was stored before its parent was has none on record, and takes a
     * backup of its series that ends at its first LSN.
     */
    public static Optional<Manifest> parentOf(Manifest child, List<Manifest> all) {
        Manifest.Physical physical = child.physical();
        if (physical == null || !physical.incremental()) {
            return Optional.empty();
        }
        Manifest.Parent parent = physical.parent();
        if (parent != null) {
            return all.stream().filter(other -> other.id().equals(parent.id())).findFirst();
        }
        List<Manifest> earlier = all.stream()
                .filter(other -> other.physical() != null && other.physical().fromLsn() < physical.fromLsn())
                .toList();
        return endingAt(physical.fromLsn(), child.series(), earlier);
    }

    /** The newest backup of the series that an increment from {@code lsn} can follow. {@code all} is oldest first. */
    public static Optional<Manifest> endingAt(long lsn, String series, List<Manifest> all) {
        return all.stream()
                .filter(other -> other.series().equals(series)
                        && other.physical() != null
                        && other.physical().toLsn() == lsn)
                .reduce((older, newer) -> newer);
    }

    /** From the full backup up to and including {@code last}. */
    public static List<Manifest> upTo(Manifest last, List<Manifest> all) {
        Deque<Manifest> chain = new ArrayDeque<>(List.of(last));
        for (Manifest link = last; link.physical() != null && link.physical().incremental(); link = chain.getFirst()) {
            Manifest parent = parentOf(link, all).orElse(null);
            if (parent == null || chain.contains(parent)) {
                String wanted = link.parent()
                        .map(Manifest.Parent::name)
                        .orElse("a backup that ends at LSN " + link.physical().fromLsn());
                throw missingParent(link.name(), wanted);
            }
            chain.addFirst(parent);
        }
        return List.copyOf(chain);
    }

    public static List<Manifest> complete(List<BackupEntry> entries) {
        return entries.stream()
                .map(BackupEntry::manifest)
                .filter(Objects::nonNull)
                .toList();
    }

    static Failure missingParent(String child, String parent) {
        return Failure.damaged(
                "Increment %s builds on %s, which the repository does not hold complete.".formatted(child, parent),
                "Copy that backup here from another repository, or take a full backup.");
    }
}
