package dev.lifeboat.core.repository;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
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
     * Empty unless a failed drill or {@code verify} stands against the backup; else the rest of a sentence about it. One of a
     * backup that it builds on counts too, until that backup has passed, or a later one in the chain whose check read it.
     */
    public static Optional<String> objection(EventLog events, Lineage lineage, Manifest backup) {
        List<Manifest> chain = lineage.chain(backup);
        return objection(chain, link -> of(events, link), true, "failed its last drill")
                .or(() -> objectionOfVerify(events, chain));
    }

    /** Verifying a physical increment reads none of its ancestors, and so clears none. */
    public static Optional<String> objectionOfVerify(EventLog events, List<Manifest> chain) {
        return objection(
                chain,
                link -> ofVerify(events, link),
                chain.get(0).kind() == Manifest.Kind.LOGICAL,
                "was found damaged by `lifeboat verify`");
    }

    private static Optional<String> objection(
            List<Manifest> chain, Function<Manifest, Proofs> results, boolean passClearsAncestors, String fault) {
        Instant cleared = Instant.MIN;
        for (int i = chain.size() - 1; i >= 0; i--) {
            Proofs proofs = results.apply(chain.get(i));
            if (proofs.failed() != null && !proofs.failed().isBefore(cleared)) {
                return Optional.of(
                        i == chain.size() - 1
                                ? fault
                                : "builds on %s, which %s"
                                        .formatted(chain.get(i).name(), fault));
            }
            if (passClearsAncestors
                    && proofs.passed() != null
                    && proofs.passed().isAfter(cleared)) {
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
        return of(events, backup, EventLog.PROVEN, DISPROVEN);
    }

    /** The same of {@code verify}, which records a pass only where that withdraws a failure. */
    public static Proofs ofVerify(EventLog events, Manifest backup) {
        return of(events, backup, EventLog.SOUND, EventLog.DAMAGED);
    }

    private static Proofs of(EventLog events, Manifest backup, String pass, String failure) {
        Optional<Instant> passed = events.last(backup, pass).map(EventLog.Entry::time);
        return events.last(backup, failure)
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
