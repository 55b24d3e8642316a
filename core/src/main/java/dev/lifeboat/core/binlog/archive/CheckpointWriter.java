package dev.lifeboat.core.binlog.archive;

import com.google.common.collect.Comparators;
import dev.lifeboat.core.binlog.archive.Checkpoint.Stretch;
import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.dump.ReplicaPosition;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.GtidSet;
import dev.lifeboat.core.server.ReplicaLag;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps the index of the history that is being archived. */
final class CheckpointWriter {
    private final ArchiveIndex index;
    private final Job job;
    private final List<Stretch> stretches = new ArrayList<>();
    private final NavigableSet<Long> crowdedFiles = new TreeSet<>();
    private final GtidTracker tracker;

    private @Nullable Checkpoint previous;
    private @Nullable Position untrackedSince;
    private boolean mayDelete = true;
    private @Nullable LogFilter recordedFilter;
    private long filteredFile;
    private long segmentsOfFile;

    /** {@code history} is null for one that begins now. */
    CheckpointWriter(ArchiveIndex index, @Nullable History history, Job job) {
        this.index = index;
        this.job = job;
        Optional<Checkpoint> known = Optional.ofNullable(history).map(History::checkpoint);
        this.previous = known.orElse(null);
        GtidSet gtids = new GtidSet();
        if (history != null) {
            Extent tail = history.tail();
            for (List<Segment> run : history.runs()) {
                Extent last = run.get(run.size() - 1).extent();
                stretches.add(new Stretch(
                        run.get(0).extent(),
                        last,
                        known.flatMap(old -> old.gtidsAfter(last)).orElse(null)));
            }
            Map<Long, Long> counts = history.segments().stream()
                    .collect(Collectors.groupingBy(segment -> segment.extent().file(), Collectors.counting()));
            counts.forEach(this::count);
            segmentsOfFile = counts.getOrDefault(tail.file(), 0L);
            known.ifPresent(old -> crowdedFiles.addAll(old.crowdedFiles()));
            Optional<GtidSet> atTail = known.flatMap(old -> old.gtidsAfter(tail));
            gtids = atTail.orElse(gtids);
            untrackedSince = atTail.isPresent() ? null : new Position(tail.file(), LogEvent.FIRST_OFFSET);
        }
        this.tracker = new GtidTracker(
                gtids,
                known.map(Checkpoint::holes).orElse(List.of()),
                known.map(Checkpoint::lastCommit).orElse(Instant.EPOCH));
    }

    /** Where archived events begin that it has not seen. It says so once. */
    Optional<Position> untrackedSince() {
        Optional<Position> start = Optional.ofNullable(untrackedSince);
        untrackedSince = null;
        return start;
    }

    void track(LogEvent event, Position after, ServerLog log) {
        if (tracker.follow(
                event, new Position(after.file(), after.offset() - event.size()), log.replicatesUnlogged())) {
            index.putStart(after.file(), tracker.gtids());
        }
    }

    /** Comes before the segment, so that no reader finds a filtered log without its filter. */
    void recordFilter(Position from, ServerLog log) {
        LogFilter filter = log.filter();
        boolean recorded = filteredFile == from.file() && filter.equals(recordedFilter);
        if (!recorded && (!filter.isEmpty() || filter.replication() != null)) {
            index.putFilter(from, filter);
            filteredFile = from.file();
            recordedFilter = filter;
        }
    }

    /** Takes note of how far the archive reaches, which is where the last tracked event ends. */
    void advance(Extent extent) {
        Stretch current = stretches.isEmpty() ? null : stretches.get(stretches.size() - 1);
        if (current != null && History.joins(current.last(), extent)) {
            stretches.set(stretches.size() - 1, new Stretch(current.first(), extent, tracker.gtids()));
        } else {
            stretches.add(new Stretch(extent, extent, tracker.gtids()));
        }
        segmentsOfFile = extent.start() == 0 ? 1 : segmentsOfFile + Long.signum(extent.length());
        count(extent.file(), segmentsOfFile);
    }

    /** Call it at the head of the log. Returns whether the server has executed something that the log does not show. */
    boolean reconcile(ServerLog log) {
        int holes = tracker.holes().size();
        Optional<Extent> whole = Optional.ofNullable(previous).map(Checkpoint::reconciled);
        tracker.reconcile(
                log,
                whole.map(Extent::endPosition).orElse(new Position(0, 0)),
                whole.map(Extent::until).orElse(Instant.EPOCH));
        return tracker.holes().size() > holes;
    }

    /** {@code atHead} says that the log has just been {@linkplain #reconcile reconciled}. */
    void write(ServerLog log, boolean atHead) {
        crowdedFiles.headSet(log.head().file() - HistoryListing.LISTED_FILES).clear();
        Checkpoint replaced = previous;
        Checkpoint checkpoint = new Checkpoint(
                Math.max(job.clock().millis(), replaced == null ? 0 : replaced.written() + 1),
                log.serverId(),
                !log.sources().isEmpty(),
                log.sources().stream()
                        .filter(ReplicaPosition::running)
                        .map(ReplicaPosition::serverId)
                        .toList(),
                tracker.lastCommit(),
                stretches,
                tracker.holes(),
                List.copyOf(crowdedFiles),
                atHead ? stretches.get(stretches.size() - 1).last() : replaced == null ? null : replaced.reconciled(),
                log.baseName(),
                sourcesUntil(log));
        index.put(checkpoint);
        previous = checkpoint;
        mayDelete = mayDelete && (replaced == null || index.delete(replaced));
    }

    private @Nullable Instant sourcesUntil(ServerLog log) {
        ReplicaLag lag = log.lag();
        if (lag == null) {
            return null;
        }
        if (lag.fault() == null) {
            Duration behind = Objects.requireNonNull(lag.behind());
            return behind.isZero() ? null : log.now().minus(behind);
        }
        Instant before = previous == null
                ? Instant.EPOCH
                : Objects.requireNonNullElse(
                        previous.sourcesUntil(), previous.tail().until());
        // With several sources, the last commit may be that of one which still runs.
        return log.sources().size() > 1 ? before : Comparators.max(before, tracker.lastCommit());
    }

    private void count(long file, long segments) {
        if (segments > HistoryListing.LISTED_SEGMENTS) {
            crowdedFiles.add(file);
        }
    }
}
