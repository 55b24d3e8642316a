package dev.lifeboat.core.binlog.archive;

import com.google.common.base.Suppliers;
import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.transfer.Transfer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What has been listed of one history. For the files that were not, the checkpoint is believed, so that a quick answer
 * takes no longer for an old archive than for a young one.
 */
final class HistoryListing {
    /** An overview lists no more than so many of the newest files, and stops after so many segments. */
    static final int LISTED_FILES = 64;

    static final int LISTED_SEGMENTS = 5000;

    /** The fewest bytes of a file whose segments are listed at a time. Keys begin with an offset, so it is a power of ten. */
    private static final long BLOCK = 1_000_000;

    private static final long OFFSETS = 1_000_000_000_000L;

    private final Transfer transfer;
    private final String id;
    private final @Nullable Checkpoint checkpoint;
    private final List<Segment> listed = new ArrayList<>();
    private final NavigableMap<Long, List<Segment>> believed = new TreeMap<>();
    private final Supplier<Optional<Instant>> lastListed;

    HistoryListing(Repository repository, String id, boolean everySegment) {
        ArchiveIndex index = new ArchiveIndex(repository, id);
        this.transfer = repository.transfer();
        this.id = id;
        // First, so that the listing is at least as new.
        this.checkpoint = index.checkpoint().orElse(null);
        this.lastListed = Suppliers.memoize(index::lastListed);
        if (everySegment || checkpoint == null) {
            listed.addAll(Segment.list(transfer, Segment.folder(id)));
        } else {
            listNewest(checkpoint, Suppliers.memoize(index::filesWithLosses));
        }
    }

    /** Whether an overview would leave a part of this history, of which every segment is listed, to its checkpoint. */
    static boolean isTooLongForAnOverview(History history) {
        Checkpoint checkpoint = history.checkpoint();
        List<Segment> segments = history.segments();
        return checkpoint != null
                && (segments.size() >= LISTED_SEGMENTS
                        || history.tail().file() - segments.get(0).extent().file() >= LISTED_FILES
                        || !checkpoint.crowdedFiles().isEmpty());
    }

    /**
     * Empty if it has no segment.
     *
     * @param examinedFrom from where on nothing is to be believed; null to list no more
     */
    Optional<History> history(@Nullable Position examinedFrom) {
        List<Segment> segments = new ArrayList<>(listed);
        believed.forEach((file, implied) -> {
            if (examinedFrom == null || !needs(examinedFrom, file)) {
                segments.addAll(implied);
            } else if (file == examinedFrom.file()) {
                segments.addAll(listFrom(examinedFrom, implied));
            } else {
                segments.addAll(joined(Segment.list(transfer, Segment.folder(id, file))));
            }
        });
        return segments.isEmpty() ? Optional.empty() : Optional.of(new History(segments, checkpoint));
    }

    /** Whether a replay from there needs segments that were not listed. */
    boolean believes(Position from) {
        return believed.keySet().stream().anyMatch(file -> needs(from, file));
    }

    /** When {@code prune} last listed every segment. */
    Optional<Instant> lastListed() {
        return lastListed.get();
    }

    private boolean needs(Position from, long file) {
        return file > from.file() || (file == from.file() && knownEnd(file) > from.offset());
    }

    /** {@link Long#MAX_VALUE} for a file that was archived to its end, whose length no checkpoint records. */
    private long knownEnd(long file) {
        return furthest(believed.getOrDefault(file, List.of()));
    }

    private void listNewest(Checkpoint known, Supplier<Set<Long>> withLosses) {
        String folder = Segment.folder(id);
        List<Long> files = transfer.listShallow(folder).folders().stream()
                .map(name -> name.substring(folder.length(), name.length() - 1))
                .filter(name -> name.matches("\\d{6,10}"))
                .map(Long::valueOf)
                .sorted(Comparator.reverseOrder())
                .toList();
        for (int i = 0; i < files.size(); i++) {
            long file = files.get(i);
            List<Segment> implied = known.implies(file);
            boolean affordable = i < LISTED_FILES
                    && listed.size() < LISTED_SEGMENTS
                    && !known.crowdedFiles().contains(file);
            if (affordable || implied.isEmpty() || withLosses.get().contains(file)) {
                listed.addAll(Segment.list(transfer, Segment.folder(id, file)));
            } else {
                believed.put(file, implied);
            }
        }
    }

    /**
     * A quiet server writes one file for months, and a replay reads only its first segment and those from the position
     * on. So what lies between stays believed.
     */
    private List<Segment> listFrom(Position from, List<Segment> implied) {
        long file = from.file();
        long low = from.offset() / BLOCK * BLOCK;
        long high = low + BLOCK;
        List<Segment> found = new ArrayList<>(listBlock(file, low, BLOCK));
        while (low > 0 && found.stream().noneMatch(segment -> segment.extent().spans(from))) {
            low -= BLOCK;
            found.addAll(listBlock(file, low, BLOCK));
        }

        long expected = knownEnd(file) == Long.MAX_VALUE ? 0 : knownEnd(file);
        while (high <= Math.min(OFFSETS - 1, Math.max(expected, furthest(found)))) {
            long size = BLOCK;
            while (high % (size * 10) == 0) {
                size *= 10;
            }
            found.addAll(listBlock(file, high, size));
            high += size;
        }

        if (low > 0) {
            long earliest = found.stream()
                    .mapToLong(segment -> segment.extent().start())
                    .min()
                    .orElseThrow();
            boolean begins = transfer.first(Segment.prefix(id, file, 0, 1)).isPresent();
            implied.stream()
                    .map(Segment::extent)
                    .map(range -> range.over(
                            file, Math.max(range.start(), begins ? 0 : 1), Math.min(range.end(), earliest), false))
                    .filter(range -> range.length() > 0)
                    .forEach(range -> found.add(Segment.implied(range)));
        }
        return found;
    }

    private List<Segment> listBlock(long file, long start, long size) {
        return joined(Segment.list(transfer, Segment.prefix(id, file, start, size)));
    }

    /** One range for each run of these segments, which are of one file, so that memory does not grow with their number. */
    private static List<Segment> joined(List<Segment> segments) {
        return new History(segments, null)
                .runs().stream()
                        .map(run -> {
                            Extent last = run.get(run.size() - 1).extent();
                            return Segment.implied(
                                    last.over(last.file(), run.get(0).extent().start(), last.end(), last.last()));
                        })
                        .toList();
    }

    private static long furthest(List<Segment> segments) {
        return segments.stream()
                .mapToLong(segment -> segment.extent().end())
                .max()
                .orElse(0);
    }
}
