package dev.lifeboat.core.repository;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Which backups of a listing build on which. A parent is known by its id: another may have taken its name. */
public final class Lineage {
    private final List<Manifest> backups;
    private final Map<String, List<Manifest>> byId;

    public Lineage(List<BackupEntry> listing) {
        backups = BackupEntry.manifests(listing);
        byId = backups.stream().collect(Collectors.groupingBy(Manifest::id));
    }

    /** The complete backups, in the order of the listing. */
    public List<Manifest> backups() {
        return backups;
    }

    /**
     * Where a backup was duplicated by hand, the one with the recorded name comes first. A piped increment that was
     * stored before its parent has none on record, and takes one by its LSN.
     */
    public Optional<Manifest> parent(Manifest backup) {
        if (!backup.isIncrement()) {
            return Optional.empty();
        }
        Manifest.Parent parent = backup.parent().orElse(null);
        if (parent == null) {
            long fromLsn = requireNonNull(backup.physical()).fromLsn();
            return newestEndingAt(fromLsn, backup.series(), other -> other.fromLsn() < fromLsn);
        }
        return byId.getOrDefault(parent.id(), List.of()).stream()
                .min(Comparator.comparing(candidate -> !candidate.name().equals(parent.name())));
    }

    /** The backup that a new increment from this LSN builds on. */
    public Optional<Manifest> newestEndingAt(long lsn, String series) {
        return newestEndingAt(lsn, series, other -> true);
    }

    private Optional<Manifest> newestEndingAt(long lsn, String series, Predicate<Manifest.Physical> eligible) {
        return backups.stream()
                .filter(other -> other.series().equals(series)
                        && other.physical() != null
                        && other.physical().toLsn() == lsn
                        && eligible.test(other.physical()))
                .reduce((older, newer) -> newer);
    }

    /** The backup and as many of its ancestors as are there, oldest first. */
    public List<Manifest> chain(Manifest backup) {
        Deque<Manifest> chain = new ArrayDeque<>();
        Set<String> seen = new HashSet<>();
        for (Manifest link = backup;
                link != null && seen.add(link.id());
                link = parent(link).orElse(null)) {
            chain.addFirst(link);
        }
        return List.copyOf(chain);
    }

    /** The increments that cannot be restored without this backup. A recorded parent counts even if it is unreadable. */
    List<Manifest> children(BackupEntry backup) {
        return backups.stream()
                .filter(other -> parent(other)
                        .map(found -> found.name().equals(backup.name()))
                        .orElseGet(() -> other.parent()
                                .filter(recorded -> recorded.id().equals(backup.id()))
                                .isPresent()))
                .toList();
    }

    /** Whether its chain reaches back to a full backup. */
    public boolean isIntact(Manifest backup) {
        return !chain(backup).get(0).isIncrement();
    }

    /** The whole chain, or a failure that names the missing link. */
    public List<Manifest> requireIntact(Manifest backup) {
        missingLink(backup).ifPresent(failure -> {
            throw failure;
        });
        return chain(backup);
    }

    /** Empty if its chain is intact. */
    public Optional<Failure> missingLink(Manifest backup) {
        return Optional.of(chain(backup).get(0))
                .filter(Manifest::isIncrement)
                .map(oldest -> Failure.damaged(
                        Subject.STORAGE,
                        "Backup %s builds on %s, which is not in the repository."
                                .formatted(
                                        oldest.name(),
                                        oldest.parent()
                                                .map(Manifest.Parent::name)
                                                .orElse("an earlier backup")),
                        "Copy that one in, or take a new full backup."));
    }
}
