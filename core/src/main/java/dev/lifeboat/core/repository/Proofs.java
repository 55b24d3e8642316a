package dev.lifeboat.core.repository;

import java.time.Instant;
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

    public static Proofs of(Repository repository, Manifest backup) {
        Optional<Instant> passed =
                repository.events().last(backup, EventLog.PROVEN).map(EventLog.Entry::time);
        return repository
                .events()
                .last(backup, DISPROVEN)
                .map(EventLog.Entry::time)
                .filter(failed -> passed.filter(failed::isBefore).isEmpty())
                .map(failed -> new Proofs(null, failed))
                .orElseGet(() -> new Proofs(passed.orElse(null), null));
    }
}
