package dev.lifeboat.core.repository;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What drills have found of one backup. The last one counts, so at most one of the times is there.
 *
 * @param passed when its last drill passed
 * @param failed when its last drill failed
 */
public record Proofs(@Nullable Instant passed, @Nullable Instant failed) {
    /** The type of event for a drill that failed, which withdraws every earlier {@link EventLog#PROVEN}. */
    public static final String DISPROVEN = "disproven";

    /** The type of event that follows a {@link EventLog#PROVEN} if that drill replayed the binary logs too. */
    public static final String REPLAYED = "replayed";

    /**
     * Empty unless a failed drill stands against the backup; else the rest of a sentence about it. One of a backup that it
     * builds on counts too, until a drill of that backup or of a later one in the chain has passed.
     */
    public static Optional<String> objection(Repository repository, Lineage lineage, Manifest backup) {
        List<Manifest> chain = lineage.chain(backup);
        Instant cleared = Instant.MIN;
        for (int i = chain.size() - 1; i >= 0; i--) {
            Proofs proofs = of(repository, chain.get(i));
            if (proofs.failed() != null && !proofs.failed().isBefore(cleared)) {
                return Optional.of(
                        i == chain.size() - 1
                                ? "failed its last drill"
                                : "builds on %s, which failed its last drill"
                                        .formatted(chain.get(i).name()));
            }
            if (proofs.passed() != null && proofs.passed().isAfter(cleared)) {
                cleared = proofs.passed();
            }
        }
        return Optional.empty();
    }

    /** Whether the drill that passed at that time also replayed the backup's binary logs. */
    public static boolean includeReplay(Repository repository, Manifest backup, Instant passed) {
        return repository
                .events()
                .last(backup, REPLAYED)
                .filter(entry -> !entry.time().isBefore(passed))
                .isPresent();
    }

    public static Proofs of(Repository repository, Manifest backup) {
        return of(repository.events(), backup);
    }

    public static Proofs of(EventLog events, Manifest backup) {
        Optional<Instant> passed = events.last(backup, EventLog.PROVEN).map(EventLog.Entry::time);
        return events.last(backup, DISPROVEN)
                .map(EventLog.Entry::time)
                .filter(failed -> passed.filter(failed::isBefore).isEmpty())
                .map(failed -> new Proofs(null, failed))
                .orElseGet(() -> new Proofs(passed.orElse(null), null));
    }

    /** What a drill found holds for the same bytes anywhere. */
    public static void copy(Repository source, Repository target, Manifest backup) {
        // Failures first, so that an interruption leaves no proof that was withdrawn.
        for (String type : List.of(DISPROVEN, EventLog.PROVEN, REPLAYED)) {
            source.events().copyTo(target.events(), backup, type);
        }
    }
}
