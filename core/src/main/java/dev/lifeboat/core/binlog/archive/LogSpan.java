package dev.lifeboat.core.binlog.archive;

import com.google.common.collect.Iterators;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Repository;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Segments that follow one another, of which some cover a time range. */
public final class LogSpan {
    /** How long after the time in its key a segment that ends a run may hold commits: it is read while the server works. */
    private static final Duration OVERSHOOT = Duration.ofHours(1);

    private final History history;
    private final List<Segment> run;
    private final TimeRange range;

    /** The first and the last segment whose key says that it may hold a commit of the range. */
    private final int first;

    private final int last;

    private LogSpan(History history, List<Segment> run, TimeRange range) {
        this.history = history;
        this.run = run;
        this.range = range;
        this.first = firstReaching(range.since());
        this.last = firstReaching(range.until());
    }

    /** A history's spans, oldest first. Names what is missing between them. */
    public static List<LogSpan> of(History history, TimeRange range, Job job) {
        List<LogSpan> spans = new ArrayList<>();
        Segment.Extent reached = null;
        for (List<Segment> whole : history.runs()) {
            // Without the first event of a file, the others cannot be read.
            List<Segment> run = whole.stream()
                    .filter(segment -> segment.extent().length() > 0)
                    .dropWhile(segment -> segment.extent().start() > 0)
                    .toList();
            Segment.Extent end = whole.get(whole.size() - 1).extent();
            Instant resumes = run.isEmpty() ? end.until() : run.get(0).extent().created();
            if (reached != null && reached.until().isBefore(range.until()) && !resumes.isBefore(range.since())) {
                job.omit(
                        "binary logs of %s from %s to %s".formatted(history.server(), reached.until(), resumes),
                        "the archive has a gap there");
            }
            boolean earlier = end.until().plus(OVERSHOOT).isBefore(range.since());
            if (!run.isEmpty() && !earlier && resumes.isBefore(range.until())) {
                spans.add(new LogSpan(history, run, range));
            }
            reached = end;
        }
        return spans;
    }

    public History history() {
        return history;
    }

    /** About how much there is to read. */
    public long bytes() {
        return run.subList(Math.max(0, first - 1), last + 1).stream()
                .mapToLong(segment -> segment.extent().length())
                .sum();
    }

    /** The segments of each file that reaches into the range, from the file's beginning. */
    public Collection<List<Segment>> files(Repository repository) {
        long from = run.get(start(repository)).extent().file();
        long to = run.get(last).extent().file();
        return run.stream()
                .filter(segment ->
                        segment.extent().file() >= from && segment.extent().file() <= to)
                .collect(Collectors.groupingBy(segment -> segment.extent().file(), TreeMap::new, Collectors.toList()))
                .values();
    }

    /**
     * Readers that follow one another, each to be opened only if it is needed. The first starts before the range, perhaps
     * inside a transaction, and covers it. The others have one segment each, for a transaction that goes on past it.
     */
    public Iterator<ArchiveReader> readers(Repository repository) {
        return Iterators.transform(
                IntStream.range(last, run.size()).iterator(),
                segment -> read(repository, segment == last ? start(repository) : segment, segment));
    }

    /** Whether no transaction of the range begins here or later. */
    public boolean isPast(Position position) {
        return position.compareTo(run.get(last).extent().endPosition()) >= 0;
    }

    /**
     * A key says up to when the log is complete, and its segment may hold later commits too. So this goes back until a
     * transaction from before the range shows that none of the range can have come earlier.
     */
    private int start(Repository repository) {
        int start = Math.max(0, first - 1);
        for (int step = 1; start > 0 && !beginsBeforeRange(repository, start); step *= 2) {
            start = Math.max(0, start - step);
        }
        return start;
    }

    private boolean beginsBeforeRange(Repository repository, int segment) {
        try (ArchiveReader reader = read(repository, segment, segment)) {
            for (LogEvent event = reader.next(); event != null; event = reader.next()) {
                if (event.beginsTransaction()) {
                    return Opening.of(event).time().isBefore(range.since());
                }
            }
        }
        Segment.Extent extent = run.get(segment).extent();
        return extent.start() == 0 && extent.created().isBefore(range.since());
    }

    private ArchiveReader read(Repository repository, int from, int to) {
        Segment.Extent extent = run.get(from).extent();
        List<Segment> chain = new ArrayList<>(run.subList(from, to + 1));
        run.subList(0, from).stream()
                .filter(segment -> segment.extent().file() == extent.file()
                        && segment.extent().start() == 0)
                .findFirst()
                .ifPresent(beginning -> chain.add(0, beginning));
        return new ArchiveReader(repository, chain, new Position(extent.file(), extent.start()));
    }

    private int firstReaching(Instant time) {
        return IntStream.range(0, run.size())
                .filter(i -> !run.get(i).extent().until().isBefore(time))
                .findFirst()
                .orElse(run.size() - 1);
    }
}
