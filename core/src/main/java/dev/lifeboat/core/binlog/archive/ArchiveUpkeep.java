package dev.lifeboat.core.binlog.archive;

import com.google.common.base.Suppliers;
import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.ObjectCopier;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.storage.Tier;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What {@code prune} may delete of an archive, and what {@code copy} has to take along, by the backups' routes. */
public final class ArchiveUpkeep {
    private final Repository repository;
    private final BinlogArchive archive;

    /** Lists every segment. */
    public ArchiveUpkeep(Repository repository) {
        this.repository = repository;
        this.archive = BinlogArchive.read(repository);
    }

    public BinlogArchive archive() {
        return archive;
    }

    /**
     * The segments that can go while these backups stay, oldest first: whole files from before the first that any of
     * them needs, and empty segments that a later one has replaced.
     */
    public List<Segment> unneededBy(Collection<Manifest> kept) {
        List<Segment> unneeded = new ArrayList<>();
        firstFilesKept(kept).forEach((history, firstKept) -> {
            List<Segment> segments = history.segments();
            for (int i = 0; i < segments.size(); i++) {
                Extent extent = segments.get(i).extent();
                boolean replaced = extent.length() == 0
                        && !extent.last()
                        && i + 1 < segments.size()
                        && segments.get(i + 1).isStored()
                        && segments.get(i + 1).extent().file() == extent.file()
                        && segments.get(i + 1).extent().start() == extent.end();
                if (segments.get(i).isStored() && (extent.file() < firstKept || replaced)) {
                    unneeded.add(segments.get(i));
                }
            }
        });
        return unneeded;
    }

    /** Deletes what the index says of segments that have been deleted, and the checkpoints that have been replaced. */
    public void tidyIndex(Collection<Segment> deleted) {
        Set<Segment> gone = Set.copyOf(deleted);
        for (History history : archive.histories()) {
            repository
                    .transfer()
                    .deleteAll(new ArchiveIndex(repository, history.id()).obsolete(firstFileLeft(history, gone)));
        }
    }

    /**
     * Names each file that stays and lacks a segment, unless that is known. A copy has its source's checkpoint, so it
     * also lacks what the source pruned between two runs of {@code copy}, and nothing tells that from a deletion.
     *
     * @param record whether to make it known, so that an {@link BinlogArchive#overview} lists the file from now on, and can say
     *     when the others were seen
     */
    public void nameLosses(Collection<Segment> deleted, boolean record, Job job) {
        Set<Segment> gone = Set.copyOf(deleted);
        for (History history : archive.histories()) {
            ArchiveIndex index = new ArchiveIndex(repository, history.id());
            Supplier<Set<Long>> known = Suppliers.memoize(index::filesWithLosses);
            long firstLeft = firstFileLeft(history, gone);
            List<Long> lost = history.filesWithLosses(firstLeft).stream()
                    .filter(file -> !known.get().contains(file))
                    .toList();
            lost.forEach(file -> job.omit(
                    "binary log %s of %s".formatted(history.fileName(file), history.server()),
                    "a part that was archived is not in this repository: it was deleted or, if this is a copy, never copied;"
                            + " recovery past this gap needs a later backup"));
            try {
                if (record && firstLeft != Long.MAX_VALUE) {
                    lost.forEach(index::putLoss);
                    if (HistoryListing.isTooLongForAnOverview(history)) {
                        index.putListed(job.clock().instant());
                    }
                }
            } catch (Failure e) {
                if (e.kind() != Failure.Kind.FAILED) {
                    throw e;
                }
                // The policy that release 1.0.0 shipped for prune lets it store only events.
                job.note("`list` will not learn what was found of the binary logs. " + e.problem());
            }
        }
    }

    private static long firstFileLeft(History history, Set<Segment> gone) {
        return history.segments().stream()
                .filter(segment -> segment.isStored() && !gone.contains(segment))
                .mapToLong(segment -> segment.extent().file())
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Copies the histories that these backups go on into, or that show where they cannot, from the first file needed. */
    public ObjectCopier.Tally copyFor(Collection<Manifest> backups, Repository target, boolean readBack, Job job) {
        Set<String> servers = new HashSet<>();
        for (Manifest backup : backups) {
            Route route = archive.route(backup);
            servers.add(backup.server());
            Stream.concat(
                            route.legs().stream().map(Route.Leg::history),
                            route.forks().stream().map(Route.Fork::history))
                    .forEach(history -> servers.add(history.server()));
            Optional.ofNullable(route.head()).ifPresent(history -> servers.add(history.server()));
            archive.histories().stream()
                    .filter(history -> mayNeedUnseen(backup, history))
                    .forEach(history -> servers.add(history.server()));
        }
        Map<History, Long> wanted = firstFilesKept(backups);
        wanted.keySet().removeIf(history -> !servers.contains(history.server()));
        Set<Segment> unneeded = Set.copyOf(unneededBy(backups));
        List<ObjectCopier.Item> segments = wanted.keySet().stream()
                .flatMap(history -> history.segments().stream())
                .filter(segment -> segment.isStored() && !unneeded.contains(segment))
                .map(segment -> new ObjectCopier.Item(segment.key(), segment.storedBytes(), segment.md5(), Tier.DATA))
                .toList();
        if (segments.isEmpty()) {
            return new ObjectCopier.Tally(0, 0, 0);
        }
        wanted.values().removeIf(firstFile -> firstFile == Long.MAX_VALUE);
        // A filter has to be there before its log, and a checkpoint after it.
        wanted.forEach((history, firstFile) ->
                new ArchiveIndex(repository, history.id()).copyTo(new ArchiveIndex(target, history.id()), firstFile));
        ObjectCopier.Tally tally = new ObjectCopier(repository.transfer(), target.transfer(), readBack, job)
                .copy("binary logs", Segment.FOLDER, segments);
        wanted.keySet()
                .forEach(history -> Optional.ofNullable(history.checkpoint())
                        .ifPresent(new ArchiveIndex(target, history.id())::putIfNew));
        return tally;
    }

    /**
     * A history in which no backup stands keeps the files that are newer than the oldest backup, since a failover may
     * yet lead into them. The file that archiving goes on from always stays.
     */
    private Map<History, Long> firstFilesKept(Collection<Manifest> kept) {
        Map<History, Long> stoodIn = new HashMap<>();
        Map<History, Long> entered = new HashMap<>();
        for (Manifest backup : kept) {
            archive.generationAt(backup.server(), backup)
                    .ifPresent(own ->
                            Position.of(backup).ifPresent(position -> stoodIn.merge(own, position.file(), Math::min)));
            Route route = archive.route(backup);
            route.legs().stream()
                    .limit(1)
                    .forEach(leg -> stoodIn.merge(leg.history(), leg.start().file(), Math::min));
            Stream.concat(
                            route.legs().stream(),
                            route.forks().stream().map(Route.Fork::leg).filter(Objects::nonNull))
                    .forEach(leg -> entered.merge(leg.history(), leg.start().file(), Math::min));
        }
        Map<History, Long> firsts = new LinkedHashMap<>();
        for (History history : archive.histories()) {
            Instant oldestOther = kept.stream()
                    .filter(backup -> !stoodIn.containsKey(history) || mayNeedUnseen(backup, history))
                    .map(Manifest::started)
                    .min(Comparator.naturalOrder())
                    .orElse(kept.isEmpty() ? Instant.MIN : Instant.MAX);
            long first = Math.min(
                    firstFileSeenSince(history, oldestOther),
                    Math.min(
                            stoodIn.getOrDefault(history, Long.MAX_VALUE),
                            entered.getOrDefault(history, Long.MAX_VALUE)));
            firsts.put(
                    history,
                    archive.current().contains(history)
                            ? Math.min(first, history.tail().file())
                            : first);
        }
        return firsts;
    }

    /** Release 1.0.0 recorded too little for a manifest, or for encrypted logs, to show that the one leads into the other. */
    private boolean mayNeedUnseen(Manifest backup, History history) {
        Manifest.Source source = backup.source();
        if (source == null
                || source.server().isEmpty()
                || source.server().equals(history.server())
                || !history.server().startsWith(source.flavor())) {
            return false;
        }
        return (source.replication() == null && archive.newest(source.server()).isEmpty())
                || (history.checkpoint() == null
                        && archive.gtids(history).atEnd().isEmpty());
    }

    private static long firstFileSeenSince(History history, Instant time) {
        return history.segments().stream()
                .map(Segment::extent)
                .filter(extent -> !extent.seen().isBefore(time))
                .mapToLong(Extent::file)
                .min()
                .orElse(Long.MAX_VALUE);
    }
}
