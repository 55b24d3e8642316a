package dev.lifeboat.core.binlog.archive;

import com.google.common.base.Strings;
import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Position;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is archived of one server's binary logs since they last started afresh. It has at least one segment. */
public final class History {
    /** A time of which the archive may lack transactions. */
    public record Gap(Instant from, Instant until) {}

    private static final Comparator<Extent> ORDER = Comparator.comparingLong(Extent::file)
            .thenComparingLong(Extent::start)
            .thenComparingLong(Extent::end)
            .thenComparing(Extent::last)
            .thenComparing(Extent::until);

    private final List<Segment> segments;
    private final List<List<Segment>> runs = new ArrayList<>();
    private final @Nullable Checkpoint checkpoint;

    /** Segments may overlap, where two repositories that were archived to separately have been merged. */
    History(Collection<Segment> listed, @Nullable Checkpoint checkpoint) {
        List<Segment> all = new ArrayList<>(listed);
        if (checkpoint != null
                && listed.stream().map(Segment::extent).anyMatch(extent -> isDatedLaterBy(checkpoint.tail(), extent))) {
            Extent tail = checkpoint.tail();
            all.add(Segment.implied(tail.over(tail.file(), tail.end(), tail.end(), tail.last())));
        }
        all.sort(Comparator.comparing(Segment::extent, ORDER));
        this.segments = List.copyOf(all);
        this.checkpoint = checkpoint;
        for (Segment segment : segments) {
            Extent extent = segment.extent();
            List<Segment> run = runs.isEmpty() ? List.of() : runs.get(runs.size() - 1);
            Extent reached = run.isEmpty() ? null : run.get(run.size() - 1).extent();
            if (reached == null || !joins(reached, extent)) {
                runs.add(new ArrayList<>(List.of(segment)));
            } else if (extent.file() != reached.file() || (extent.end() >= reached.end() && !reached.last())) {
                run.add(segment);
            }
        }
    }

    /** Whether nothing lies between the two. */
    static boolean joins(Extent reached, Extent next) {
        return next.file() == reached.file()
                ? next.start() <= reached.end()
                : reached.last() && next.file() == reached.file() + 1 && next.start() == 0;
    }

    public String server() {
        return tail().server();
    }

    /** Counts the times that the server's log has started afresh, from 1. */
    public int generation() {
        return tail().generation();
    }

    /** Its folder's name. */
    public String id() {
        return server() + "-" + generation();
    }

    /** The server's own name for one of its files. Release 1.0.0 recorded only their numbers. */
    public String fileName(long file) {
        String base = checkpoint == null ? null : checkpoint.baseName();
        // It becomes the name of a local file, and the checkpoint is not signed.
        return Objects.requireNonNullElse(base, "binlog").replace('/', '_').replace(':', '_') + "."
                + Strings.padStart(Long.toString(file), 6, '0');
    }

    /** In order. Not all need be {@linkplain Segment#isStored() stored}. */
    public List<Segment> segments() {
        return segments;
    }

    /** By the archiver's clock, when the archive last had everything. It advances while a server is idle, too. */
    public Instant archivedAt() {
        return tail().seen();
    }

    /** By the archiver's clock, how recent its data is. A replica that lags or has stopped falls behind its archive. */
    public Instant dataTime() {
        return archivedAt().minus(Duration.between(completeUntil(tail()), tail().until()));
    }

    /** By the server's clock, up to when the log holds every commit at the end of that segment. */
    Instant completeUntil(Extent end) {
        Instant limit = checkpoint == null ? null : checkpoint.sourcesUntil();
        return limit != null && limit.isBefore(end.until()) ? limit : end.until();
    }

    /** How many stretches of the log are missing between its first segment and its last. */
    public int gaps() {
        return runs.size() - 1;
    }

    /** The times of those stretches. */
    public List<Gap> missing() {
        return IntStream.range(1, runs.size())
                .mapToObj(i -> new Gap(
                        endOf(runs.get(i - 1)).until(),
                        runs.get(i).get(0).extent().created()))
                .toList();
    }

    public Extent tail() {
        return endOf(runs.get(runs.size() - 1));
    }

    private static Extent endOf(List<Segment> run) {
        return run.get(run.size() - 1).extent();
    }

    /**
     * The segments that follow one another from the beginning of the position's file, whose first event says how to read
     * the rest. Empty unless they reach the position.
     */
    public List<Segment> chainThrough(Position position) {
        for (List<Segment> run : runs) {
            int first = -1;
            for (int i = 0; i < run.size() && run.get(i).extent().file() <= position.file(); i++) {
                Extent extent = run.get(i).extent();
                if (extent.file() == position.file()) {
                    first = first < 0 && extent.start() == 0 ? i : first;
                    if (first >= 0 && extent.end() >= position.offset()) {
                        return Collections.unmodifiableList(run.subList(first, run.size()));
                    }
                }
            }
        }
        return List.of();
    }

    /** All that a replay from the position reads. It passes over what lies between the file's first segment and there. */
    List<Segment> chainFrom(Position position) {
        List<Segment> whole = chainThrough(position);
        List<Segment> beginning = chainThrough(new Position(position.file(), LogEvent.FIRST_OFFSET));
        if (!whole.isEmpty() || beginning.isEmpty()) {
            return whole;
        }

        return runs.stream()
                .map(run -> run.stream()
                        .dropWhile(segment -> !segment.extent().spans(position))
                        .toList())
                .filter(rest -> !rest.isEmpty())
                .findFirst()
                .map(rest -> Stream.concat(Stream.of(beginning.get(0)), rest.stream())
                        .toList())
                .orElse(List.of());
    }

    /** Whether more was archived than is there, with nothing after it to show the gap. */
    boolean lacksItsEnd() {
        return checkpoint != null && !tail().reaches(checkpoint.tail().endPosition());
    }

    /** The files from {@code firstFile} on of which it has less than its checkpoint says was archived. */
    List<Long> filesWithLosses(long firstFile) {
        Checkpoint known = checkpoint;
        return known == null
                ? List.of()
                : LongStream.rangeClosed(firstFile, known.tail().file())
                        .filter(file -> !known.implies(file).stream().allMatch(range -> holds(range.extent())))
                        .boxed()
                        .toList();
    }

    private boolean holds(Extent range) {
        Position start = new Position(range.file(), range.start());
        return runs.stream().anyMatch(run -> {
            Extent first = run.get(0).extent();
            Extent last = endOf(run);
            return new Position(first.file(), first.start()).compareTo(start) <= 0
                    && (last.reaches(range.endPosition()) || (last.file() == range.file() && last.last()));
        });
    }

    /** The segments that follow one another, with a gap between each list and the next. */
    List<List<Segment>> runs() {
        return runs;
    }

    /** Null if only release 1.0.0 has archived it. */
    @Nullable
    Checkpoint checkpoint() {
        return checkpoint;
    }

    private static boolean isDatedLaterBy(Extent recorded, Extent stored) {
        return stored.endPosition().equals(recorded.endPosition())
                && stored.finalEvent().equals(recorded.finalEvent())
                && stored.until().isBefore(recorded.until());
    }
}
