package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.logical.AppliedPosition;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.GtidSet;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The archived logs that lead on from a backup, from one server's to the next. {@code restore}, {@code list},
 * {@code check}, {@code copy} and {@code prune} all go by it.
 *
 * @param head the history that has to keep growing for the backup to be recovered to the present; null if none is known
 * @param gap why the legs do not lead to the end of {@code head}, as a clause; null if they do, or will once it has
 *     caught up with the backup
 * @param reset whether the last leg's server has since begun its log afresh
 * @param forks the other histories that diverge from these legs, and are not followed
 * @param unlinked the histories that were written to after the legs end, and that nothing links to them or sets apart
 */
public record Route(
        List<Leg> legs,
        @Nullable History head,
        @Nullable String gap,
        boolean reset,
        List<Fork> forks,
        List<History> unlinked) {

    /**
     * A part of one history.
     *
     * @param stop where transactions are missing from the chain; null if it is whole
     * @param known what its server had executed, which tells the transactions that are held already; null if
     *     {@code start} is exactly where the backup stands
     * @param reached what its server had executed at its end; empty if that is unknown
     * @param fork null unless it diverges from what comes before it
     */
    public record Leg(
            History history,
            List<Segment> chain,
            Position start,
            @Nullable Position stop,
            Instant until,
            @Nullable GtidSet known,
            GtidSet reached,
            Instant lastCommit,
            @Nullable Fork fork) {

        Leg after(Fork divergence) {
            return new Leg(history, chain, start, stop, until, known, reached, lastCommit, divergence);
        }
    }

    /**
     * Two histories of which each has transactions that the other lacks.
     *
     * @param leg where the other history can be read; null if it cannot be entered
     * @param theirs the transactions that only the other history has
     * @param dropped the transactions that are not replayed because of it
     */
    public record Fork(History history, @Nullable Leg leg, GtidSet theirs, GtidSet dropped, Event.Omission omission) {}

    /** Up to when it carries the backup; empty if it has no legs. */
    public Optional<Instant> until() {
        return legs.isEmpty()
                ? Optional.empty()
                : Optional.of(legs.get(legs.size() - 1).until());
    }

    /**
     * Names the servers that may have taken over from the last leg's. One that was backed up before then, in another
     * series and as nobody's replica, has data of its own.
     */
    public List<Event.Omission> possibleSuccessors(Manifest backup, Supplier<List<Manifest>> stored) {
        return unlinked.stream()
                .filter(history -> stored.get().stream()
                        .noneMatch(other -> other.server().equals(history.server())
                                && !other.series().equals(backup.series())
                                && AppliedPosition.of(other).sources().isEmpty()
                                && !BinlogArchive.snapshot(other).isAfter(until().orElseThrow())))
                .map(history -> new Event.Omission(
                        "binary logs of " + history.server(),
                        "that server was written to after %s, where this recovery ends, and no GTID links the two. If it took over, its changes are missing: recover from a backup of it"
                                .formatted(until().orElseThrow())))
                .toList();
    }

    /** What a recovery to its end would have to name. */
    public List<Event.Omission> divergences() {
        return Stream.concat(legs.stream().map(Leg::fork).filter(Objects::nonNull), forks.stream())
                .map(Fork::omission)
                .toList();
    }
}
