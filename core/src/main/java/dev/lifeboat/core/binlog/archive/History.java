package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.Position;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** What is archived of one server's binary logs since they last started afresh. It has at least one segment. */
public record History(String server, int generation, List<Segment> segments) {
    private static final Comparator<Extent> ORDER = Comparator.comparingLong(Extent::file)
            .thenComparingLong(Extent::start)
            .thenComparingLong(Extent::end)
            .thenComparing(Extent::last)
            .thenComparing(Extent::until);

    public History {
        segments = segments.stream()
                .sorted(Comparator.comparing(Segment::extent, ORDER))
                .toList();
    }

    /** Its folder's name. */
    public String id() {
        return server + "-" + generation;
    }

    /** By the archiver's clock, when the archive last had everything. It advances while a server is idle, too. */
    public Instant archivedAt() {
        return tail().seen();
    }

    /** How many stretches of the log are missing between its first segment and its last. */
    public int gaps() {
        int gaps = 0;
        for (int next = unbroken(0).next();
                next < segments.size();
                next = unbroken(next).next()) {
            gaps++;
        }
        return gaps;
    }

    public Extent tail() {
        return segments.get(segments.size() - 1).extent();
    }

    /**
     * The segments that follow one another from the beginning of the position's file, whose first event says how to read
     * the rest. Empty unless they reach the position.
     */
    public List<Segment> chainThrough(Position position) {
        int first = 0;
        while (first < segments.size() && segments.get(first).extent().file() < position.file()) {
            first++;
        }
        if (first == segments.size()
                || segments.get(first).extent().file() != position.file()
                || segments.get(first).extent().start() != 0) {
            return List.of();
        }
        List<Segment> chain = unbroken(first).chain();
        boolean reaches = chain.stream()
                .map(Segment::extent)
                .anyMatch(extent -> extent.file() == position.file() && extent.end() >= position.offset());
        return reaches ? chain : List.of();
    }

    private record Run(List<Segment> chain, int next) {}

    /** Segments may overlap, where two repositories that were archived to separately have been merged. */
    private Run unbroken(int first) {
        List<Segment> chain = new ArrayList<>(List.of(segments.get(first)));
        int next = first + 1;
        for (; next < segments.size(); next++) {
            Extent reached = chain.get(chain.size() - 1).extent();
            Extent extent = segments.get(next).extent();
            boolean sameFile = extent.file() == reached.file();
            if (sameFile
                    ? extent.start() > reached.end()
                    : !reached.last() || extent.file() != reached.file() + 1 || extent.start() != 0) {
                break;
            }
            if (!sameFile || (extent.end() >= reached.end() && !reached.last())) {
                chain.add(segments.get(next));
            }
        }
        return new Run(chain, next);
    }
}
