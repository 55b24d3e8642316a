package dev.lifeboat.core.operations;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Presence;
import dev.lifeboat.core.repository.Proofs;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.StandIns;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Chooses the backup that a new increment builds on. */
final class IncrementParent {
    private IncrementParent() {}

    /**
     * Holds the parent in the repository. Empty where it cannot be trusted, so that a full backup has to be taken.
     *
     * @param lineage that of the server's data directory
     * @param requireDescent refuses a parent whose files the server's pages do not belong to
     */
    static Optional<Manifest> choose(
            Repository repository, String series, String lineage, Consumer<Manifest> requireDescent, Job job) {
        StandIns standIns = new StandIns(repository.list());
        List<Manifest> candidates = standIns.lineage().backups().stream()
                .filter(backup -> backup.series().equals(series) && backup.physical() != null && !backup.takenByClone())
                .toList();
        Manifest parent = candidates.stream()
                .filter(backup -> backup.skipped() == 0)
                .filter(backup -> {
                    String recorded = requireNonNull(backup.physical()).lineage();
                    return recorded.isEmpty() ? standIns.rival(backup).isEmpty() : recorded.equals(lineage);
                })
                .reduce((older, newer) -> newer)
                .or(() -> candidates.stream().reduce((older, newer) -> newer))
                .orElseThrow(() -> Failure.refused(
                        Subject.STORAGE,
                        "The series %s has no physical backup, taken by the vendor's program, for an increment to build on."
                                .formatted(series),
                        "Take a full backup first, without %s, or name another series with %s."
                                .formatted(Option.INCREMENTAL, Option.SERIES)));
        requireDescent.accept(parent);
        if (parent.skipped() > 0) {
            job.warn("Taking a full backup instead of an increment. Backup %s skipped something."
                    .formatted(parent.name()));
            return Optional.empty();
        }
        repository.holdAsParent(parent);
        Optional<String> objection = Presence.damage(repository, standIns.lineage(), parent)
                .map(Failure::problem)
                .or(() -> Proofs.objection(repository, standIns.lineage(), parent)
                        .map(drill -> "Backup %s %s.".formatted(parent.name(), drill)));
        objection.ifPresent(reason -> job.warn("Taking a full backup instead of an increment. " + reason));
        return objection.isPresent() ? Optional.empty() : Optional.of(parent);
    }
}
