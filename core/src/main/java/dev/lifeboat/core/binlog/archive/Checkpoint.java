package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.server.GtidSet;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far a history is archived, and which transactions its server had by then. Each replaces the one before. It is
 * never encrypted, so it names no schema.
 *
 * @param written orders the checkpoints of a history: milliseconds by the archiver's clock, but always ascending
 * @param replica whether the server was set up to replicate
 * @param following the ids of the servers that it was replicating from
 * @param stretches the unbroken parts of the archive, oldest first
 * @param crowdedFiles the recent files that have too many segments to be listed for a quick answer
 * @param reconciled where the log was last compared with what the server had executed; null if it has not been
 * @param baseName of the server's files, without their numbers
 * @param sourcesUntil up to when a replica that lags or has stopped has its sources' commits; otherwise null
 */
record Checkpoint(
        long written,
        long serverId,
        boolean replica,
        List<Long> following,
        Instant lastCommit,
        List<Stretch> stretches,
        List<Hole> holes,
        List<Long> crowdedFiles,
        @Nullable Extent reconciled,
        @Nullable String baseName,
        @Nullable Instant sourcesUntil) {

    /**
     * Segments that follow one another.
     *
     * @param gtids all that the server had executed at its end; null if release 1.0.0 archived that
     */
    record Stretch(Extent first, Extent last, @Nullable GtidSet gtids) {

        /** What it says of one of its files. */
        Optional<Segment> implies(long file) {
            if (file < first.file() || file > last.file()) {
                return Optional.empty();
            }
            long start = file == first.file() ? first.start() : 0;
            return Optional.of(Segment.implied(
                    file == last.file()
                            ? last.over(file, start, last.end(), last.last())
                            : first.over(file, start, Long.MAX_VALUE, true)));
        }
    }

    /**
     * Transactions that the server executed and did not log, as a replica may.
     *
     * @param at the log is whole up to here, and up to the time {@code until}
     * @param before what the server had executed there; empty unless the place is exact
     * @param exact whether they came just there, and not at some time after
     */
    record Hole(Position at, Instant until, GtidSet before, GtidSet missing, boolean exact) {}

    Checkpoint {
        following = List.copyOf(following);
        stretches = List.copyOf(stretches);
        holes = List.copyOf(holes);
        crowdedFiles = List.copyOf(crowdedFiles);
        if (stretches.isEmpty()) {
            throw new IllegalArgumentException("stretches");
        }
    }

    /** What it says of a file: nothing, or a range for each stretch that has a part of it. */
    List<Segment> implies(long file) {
        return stretches.stream()
                .flatMap(stretch -> stretch.implies(file).stream())
                .toList();
    }

    Extent tail() {
        return stretches.get(stretches.size() - 1).last();
    }

    /** What the server had executed where this segment ends, if a stretch ends there too. */
    Optional<GtidSet> gtidsAfter(Extent extent) {
        return stretches.stream()
                .filter(stretch -> stretch.last().endPosition().equals(extent.endPosition())
                        && stretch.last().finalEvent().equals(extent.finalEvent()))
                .findFirst()
                .map(Stretch::gtids);
    }
}
