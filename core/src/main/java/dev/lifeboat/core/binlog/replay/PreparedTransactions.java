package dev.lifeboat.core.binlog.replay;

import dev.lifeboat.core.binlog.archive.ArchiveReader;
import dev.lifeboat.core.binlog.archive.History;
import dev.lifeboat.core.binlog.archive.Segment;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.repository.Repository;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Pairs the two halves of XA transactions, which are logged apart and may lie on either side of a backup or a target. */
final class PreparedTransactions {

    /** The first half. {@code place} is its place in the passage. */
    record Prepared(Transaction transaction, ReplayPlan.Passage passage, int place, long bytes) {}

    private final Map<String, Prepared> open = new LinkedHashMap<>();

    void add(String xid, Prepared prepared) {
        open.put(xid, prepared);
    }

    Optional<Prepared> conclude(String xid) {
        return Optional.ofNullable(open.remove(xid));
    }

    /** Those that nothing has concluded, by name. */
    Map<String, Prepared> unconcluded() {
        return open;
    }

    static Event.Omission rolledBack(String xid) {
        return new Event.Omission(
                "XA transaction " + xid, "it was prepared but not committed at that point, so it is rolled back");
    }

    /** Searches the log backwards from a position, file by file, for a first half that a snapshot could not see. */
    static Optional<Prepared> findBefore(
            Position end, String xid, History history, Repository repository, Scope scope) {
        for (long file = end.file(); ; file--) {
            Position start = new Position(file, LogEvent.FIRST_OFFSET);
            List<Segment> chain = history.chainThrough(start).stream()
                    .filter(segment -> segment.extent().file() == start.file())
                    .toList();
            // Before a gap, it might find an earlier transaction of the same name.
            if (chain.isEmpty() || !reaches(chain.get(chain.size() - 1).extent(), end)) {
                return Optional.empty();
            }
            Optional<Prepared> found = findLast(chain, start, end, xid, repository, scope);
            if (found.isPresent()) {
                return found;
            }
        }
    }

    private static boolean reaches(Segment.Extent last, Position end) {
        return last.last() || last.reaches(end);
    }

    private static Optional<Prepared> findLast(
            List<Segment> chain, Position start, Position end, String xid, Repository repository, Scope scope) {
        Prepared found = null;
        Transaction current = null;
        int place = -1;
        long bytes = 0;
        try (ArchiveReader reader = new ArchiveReader(repository, chain, start)) {
            for (LogEvent event = reader.next();
                    event != null && reader.position().compareTo(end) < 0;
                    event = reader.next()) {
                bytes += event.size();
                if (event.beginsTransaction()) {
                    current = new Transaction(Opening.of(event), scope);
                    place++;
                    bytes = 0;
                } else if (current != null && !event.isHousekeeping()) {
                    current.add(event, reader.checksums());
                    if (current.prepares().filter(xid::equals).isPresent()) {
                        found = new Prepared(current, new ReplayPlan.Passage(chain, start, new BitSet()), place, bytes);
                    }
                }
            }
        }
        return Optional.ofNullable(found);
    }
}
