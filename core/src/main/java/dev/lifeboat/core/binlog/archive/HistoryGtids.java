package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.binlog.archive.Checkpoint.Hole;
import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.server.GtidSet;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Which transactions a history holds. The index says so without a key. Of what release 1.0.0 archived it is read from
 * the logs themselves, and is unknown where they are encrypted and no key is at hand.
 */
final class HistoryGtids {

    /** A server at one place in its log: all that it had executed, when it had last committed, and the holes seen so far. */
    record State(long serverId, GtidSet gtids, Instant lastCommit, List<Hole> holes) {}

    private final Repository repository;
    private final History history;
    private final ArchiveIndex index;
    private final Map<Long, Optional<GtidSet>> starts = new ConcurrentHashMap<>();
    private final Map<Position, Optional<State>> ends = new ConcurrentHashMap<>();

    HistoryGtids(Repository repository, History history) {
        this.repository = repository;
        this.history = history;
        this.index = new ArchiveIndex(repository, history.id());
    }

    /** What the server had executed when it began a file. */
    Optional<GtidSet> before(long file) {
        return starts.computeIfAbsent(
                file,
                unused -> index.start(file)
                        .or(() -> read(file, new Position(file, 0)).map(State::gtids)));
    }

    Optional<State> atEnd() {
        return after(history.tail());
    }

    Optional<State> after(Extent extent) {
        return ends.computeIfAbsent(extent.endPosition(), end -> {
            Optional<Checkpoint> checkpoint = Optional.ofNullable(history.checkpoint());
            Function<GtidSet, State> recorded = gtids -> new State(
                    checkpoint.orElseThrow().serverId(),
                    gtids,
                    checkpoint.orElseThrow().lastCommit(),
                    checkpoint.orElseThrow().holes());
            // Where neither the checkpoint nor the file can tell, an earlier state errs on the safe side.
            return checkpoint
                    .flatMap(known -> known.gtidsAfter(extent))
                    .map(recorded)
                    .or(() -> read(extent.file(), end))
                    .or(() -> checkpoint
                            .flatMap(known -> extent.reaches(known.tail().endPosition())
                                    ? known.gtidsAfter(known.tail())
                                    : before(extent.file()))
                            .map(recorded));
        });
    }

    /** Without a checkpoint, those that MariaDB's numbers show in the files from {@code firstRead} on. */
    List<Hole> holes(long firstRead) {
        Checkpoint checkpoint = history.checkpoint();
        if (checkpoint != null) {
            return checkpoint.holes();
        }
        Map<Long, Extent> lastOfFile = new TreeMap<>();
        history.segments().stream()
                .map(Segment::extent)
                .filter(extent -> extent.file() >= firstRead)
                .forEach(extent -> lastOfFile.put(extent.file(), extent));
        return lastOfFile.values().stream()
                .flatMap(extent -> after(extent).stream())
                .flatMap(state -> state.holes().stream())
                .toList();
    }

    /** The last file whose beginning leaves out nothing but what is held. Empty if even the first one leaves out more. */
    OptionalLong entryFor(GtidSet held) {
        List<Long> files = files();
        int low = -1;
        for (int high = files.size(); high - low > 1; ) {
            int middle = (low + high) / 2;
            if (before(files.get(middle)).map(held::containsAll).orElse(true)) {
                low = middle;
            } else {
                high = middle;
            }
        }
        // Without a key, any of the files that the index does not describe may be the one.
        return low < 0
                ? OptionalLong.empty()
                : OptionalLong.of(files.get(before(files.get(low)).isPresent() ? low : 0));
    }

    /** Those whose beginning is archived. */
    List<Long> files() {
        return history.segments().stream()
                .map(Segment::extent)
                .filter(extent -> extent.start() == 0)
                .map(Extent::file)
                .distinct()
                .toList();
    }

    /** Tracks a file up to a position, and at least until it has said what came before it. */
    private Optional<State> read(long file, Position end) {
        List<Segment> listed = Segment.list(repository.transfer(), Segment.folder(history.id(), file));
        Position start = new Position(file, LogEvent.FIRST_OFFSET);
        List<Segment> chain = listed.isEmpty()
                ? List.of()
                : new History(listed, null)
                        .chainThrough(start).stream()
                                .filter(segment -> segment.extent().start() <= end.offset())
                                .toList();
        if (chain.isEmpty() || chain.stream().anyMatch(Segment::archived)) {
            return Optional.empty();
        }
        GtidTracker tracker = new GtidTracker(new GtidSet(), List.of(), Instant.EPOCH);
        try (ArchiveReader reader = new ArchiveReader(repository, chain, start)) {
            for (LogEvent event = reader.next(); event != null; event = reader.next()) {
                if (event.beginsTransaction() && reader.position().compareTo(end) >= 0) {
                    break;
                }
                tracker.follow(event, reader.position(), false);
            }
        } catch (Failure e) {
            if (e.kind() != Failure.Kind.REFUSED && e.kind() != Failure.Kind.DAMAGED) {
                throw e;
            }
            return Optional.empty();
        }
        return Optional.of(new State(
                tracker.serverId(),
                tracker.gtids().plus(unlogged(tracker.gtids(), end)),
                tracker.lastCommit(),
                tracker.holes()));
    }

    /**
     * A file does not list what its server was seeded with, or applied without logging. Without a checkpoint to say so,
     * take it that a server which has a later transaction of some source had the earlier ones too.
     */
    private GtidSet unlogged(GtidSet logged, Position end) {
        GtidSet unlogged = new GtidSet();
        Checkpoint checkpoint = history.checkpoint();
        if (checkpoint == null) {
            logged.firsts().forEach(first -> unlogged.add(first.source(), 1, first.number()));
        } else if (end.compareTo(checkpoint.tail().endPosition()) >= 0) {
            checkpoint.gtidsAfter(checkpoint.tail()).ifPresent(unlogged::addAll);
        } else {
            checkpoint.holes().stream()
                    .filter(hole -> hole.at().compareTo(end) < 0)
                    .forEach(hole -> unlogged.addAll(hole.missing()));
        }
        return unlogged;
    }
}
