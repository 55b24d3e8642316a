package dev.lifeboat.core.operations;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Presence;
import dev.lifeboat.core.repository.Proofs;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.repository.StandIns;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Chooses the backup that a new increment builds on, and holds it in the repository. Where there is none that can be
 * trusted, it says why a full backup has to be taken.
 */
final class IncrementParent {
    private final Repository repository;
    private final Increments increments;
    private final StandIns standIns;
    private final String series;
    private final Job job;

    IncrementParent(Repository repository, String series, Increments increments, Job job) {
        this.repository = repository;
        this.increments = increments;
        this.standIns = new StandIns(repository.list());
        this.series = series;
        this.job = job;
    }

    /**
     * @param lineage that of the server's data directory
     * @param requireDescent refuses a parent whose files the server's pages do not belong to
     */
    Optional<Manifest> physical(String lineage, Consumer<Manifest> requireDescent) {
        List<Manifest> candidates = newestFirst()
                .filter(backup -> backup.physical() != null && !backup.takenByClone())
                .toList();
        Optional<Manifest> own = candidates.stream()
                .filter(backup -> !backup.lacksFiles())
                .filter(backup -> {
                    String recorded = requireNonNull(backup.physical()).lineage();
                    return recorded.isEmpty() ? standIns.rival(backup).isEmpty() : recorded.equals(lineage);
                })
                .findFirst();
        // A rota takes a full backup where the user who asks for an increment is told to.
        if (increments.fullEvery() != null && (own.isEmpty() || isFullDue(own.get()))) {
            return own.isEmpty() ? first() : Optional.empty();
        }
        Manifest parent = own.or(() -> candidates.stream().findFirst())
                .orElseThrow(() -> Failure.refused(
                        Subject.STORAGE,
                        "The series %s has no physical backup, taken by the vendor's program, for an increment to build on."
                                .formatted(series),
                        "Take a full backup first, without %s, or name another series with %s."
                                .formatted(Option.INCREMENTAL, Option.SERIES)));
        try {
            requireDescent.accept(parent);
        } catch (Failure failure) {
            if (increments.fullEvery() == null || failure.kind() != Failure.Kind.REFUSED) {
                throw failure;
            }
            return fullInstead(failure.problem(), job);
        }
        return parent.lacksFiles()
                ? fullInstead("Backup %s skipped something.".formatted(parent.name()), job)
                : ifSound(parent);
    }

    /** Any would give a right increment, since chunks are compared by content. The newest has the most in common. */
    Optional<Manifest> logical() {
        if (repository.settings().consents().contains(RepositorySettings.Consent.SUPERSEDE)) {
            job.note("Taking a full backup, so that those that it supersedes can expire.");
            return Optional.empty();
        }
        Optional<Manifest> parent = newestFirst()
                .filter(backup -> backup.kind() == Manifest.Kind.LOGICAL
                        && standIns.rival(backup).isEmpty())
                .findFirst();
        return parent.isEmpty()
                ? first()
                : parent.filter(backup -> !isFullDue(backup)).flatMap(this::ifSound);
    }

    static <T> Optional<T> fullInstead(String reason, Job job) {
        job.warn("Taking a full backup instead of an increment. " + reason);
        return Optional.empty();
    }

    private Stream<Manifest> newestFirst() {
        return standIns.newestFirst().stream().filter(backup -> backup.series().equals(series));
    }

    private Optional<Manifest> first() {
        String reason = "The series %s has no backup to build on.".formatted(series);
        if (increments.fullEvery() == null) {
            return fullInstead(reason, job);
        }
        job.note("Taking a full backup. " + reason);
        return Optional.empty();
    }

    private boolean isFullDue(Manifest parent) {
        Manifest full = standIns.lineage().chain(parent).get(0);
        boolean due = increments.isFullDue(full.started(), job.clock().instant());
        if (due) {
            job.note("Taking a full backup, which is due. The last was %s.".formatted(full.name()));
        }
        return due;
    }

    private Optional<Manifest> ifSound(Manifest parent) {
        Optional<String> objection;
        try {
            repository.holdAsParent(parent);
            objection = objection(parent);
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.DAMAGED) {
                throw failure;
            }
            objection = Optional.of(failure.problem());
        }
        return objection.isPresent() ? fullInstead(objection.get(), job) : Optional.of(parent);
    }

    private Optional<String> objection(Manifest parent) {
        Lineage lineage = standIns.lineage();
        Optional<String> objection = Presence.damage(repository, lineage, parent)
                .map(Failure::problem)
                .or(() -> Proofs.objection(repository.events(), lineage, parent)
                        .map(fault -> "Backup %s %s.".formatted(parent.name(), fault)));
        if (objection.isEmpty()) {
            repository.readStored(parent).requireNotOverwritten();
        }
        return objection;
    }
}
