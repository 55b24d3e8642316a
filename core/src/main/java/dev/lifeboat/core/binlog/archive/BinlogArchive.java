package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.dump.AppliedPosition;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.ObjectCopier;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.storage.Tier;
import dev.lifeboat.core.transfer.Transfer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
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
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The archived binary logs of a repository, as they were listed. Nothing here needs a key. Safe for many threads. */
public final class BinlogArchive {
    /** A file's time of creation is in whole seconds, and is compared across two clocks. */
    private static final Duration SLACK = Duration.ofSeconds(2);

    /** An {@link #overview} lists no more than so many of a history's newest files, and stops after so many segments. */
    static final int LISTED_FILES = 64;

    static final int LISTED_SEGMENTS = 5000;

    private final Repository repository;
    private final List<History> histories;
    private final Map<History, HistoryGtids> gtids = new ConcurrentHashMap<>();

    private BinlogArchive(Repository repository, String prefix, boolean everySegment) {
        this.repository = repository;
        this.histories = repository.transfer().listShallow(Segment.FOLDER + prefix).folders().stream()
                .flatMap(folder -> history(repository, folder, everySegment).stream())
                .sorted(Comparator.comparing(History::server).thenComparingInt(History::generation))
                .toList();
    }

    /** With every segment, for reading, copying or deleting them. */
    public static BinlogArchive read(Repository repository) {
        return new BinlogArchive(repository, "", true);
    }

    /** For a quick answer whatever the archive's age: of older files it sees that they are there, and believes the checkpoint. */
    public static BinlogArchive overview(Repository repository) {
        return overview(repository, "");
    }

    /** Only the histories whose ids start like this. */
    static BinlogArchive overview(Repository repository, String prefix) {
        return new BinlogArchive(repository, prefix, false);
    }

    private static Optional<History> history(Repository repository, String folder, boolean everySegment) {
        String id = folder.substring(Segment.FOLDER.length(), folder.length() - 1);
        // First, so that the listing is at least as new.
        Checkpoint checkpoint = new ArchiveIndex(repository, id).checkpoint().orElse(null);
        List<Segment> segments = everySegment || checkpoint == null
                ? Segment.list(repository.transfer(), folder)
                : listNewest(repository.transfer(), id, checkpoint);
        return segments.isEmpty() ? Optional.empty() : Optional.of(new History(segments, checkpoint));
    }

    private static List<Segment> listNewest(Transfer transfer, String id, Checkpoint checkpoint) {
        String folder = Segment.FOLDER + id + "/";
        List<Long> files = transfer.listShallow(folder).folders().stream()
                .map(name -> name.substring(folder.length(), name.length() - 1))
                .filter(name -> name.matches("\\d{6,10}"))
                .map(Long::valueOf)
                .sorted(Comparator.reverseOrder())
                .toList();
        List<Segment> segments = new ArrayList<>();
        for (int i = 0; i < files.size(); i++) {
            long file = files.get(i);
            List<Segment> implied = checkpoint.stretches().stream()
                    .flatMap(stretch -> stretch.implies(file).stream())
                    .toList();
            boolean affordable = i < LISTED_FILES
                    && segments.size() < LISTED_SEGMENTS
                    && !checkpoint.crowdedFiles().contains(file);
            segments.addAll(
                    affordable || implied.isEmpty() ? Segment.list(transfer, Segment.folder(id, file)) : implied);
        }
        return segments;
    }

    /** By server, and for each the oldest first. */
    public List<History> histories() {
        return histories;
    }

    /** Each server's newest history, which is the one that should be growing. */
    public List<History> current() {
        return histories.stream()
                .filter(history -> newest(history.server()).orElseThrow().generation() == history.generation())
                .toList();
    }

    /** How far the archive carries a backup forward: up to its end or its first gap. Empty if it does not. */
    public Optional<RecoveryWindow> window(Manifest backup) {
        Instant from = snapshot(backup);
        return route(backup).until().map(until -> new RecoveryWindow(from, until.isBefore(from) ? from : until));
    }

    public Route route(Manifest backup) {
        return route(backup, AppliedPosition.of(backup));
    }

    public Route route(Manifest backup, AppliedPosition applied) {
        return new RouteFinder(this, backup, applied).find();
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
        for (History history : histories) {
            long firstKept = history.segments().stream()
                    .filter(segment -> segment.isStored() && !gone.contains(segment))
                    .mapToLong(segment -> segment.extent().file())
                    .min()
                    .orElse(Long.MAX_VALUE);
            repository.transfer().deleteAll(new ArchiveIndex(repository, history.id()).obsolete(firstKept));
        }
    }

    /** Copies the histories that these backups go on into, or that show where they cannot, from the first file needed. */
    public ObjectCopier.Tally copyFor(Collection<Manifest> backups, Repository target, boolean readBack, Job job) {
        Set<String> servers = new HashSet<>();
        for (Manifest backup : backups) {
            Route route = route(backup);
            servers.add(backup.server());
            Stream.concat(
                            route.legs().stream().map(Route.Leg::history),
                            route.forks().stream().map(Route.Fork::history))
                    .forEach(history -> servers.add(history.server()));
            Optional.ofNullable(route.head()).ifPresent(history -> servers.add(history.server()));
            histories.stream()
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
            generationAt(backup.server(), backup)
                    .ifPresent(own ->
                            Position.of(backup).ifPresent(position -> stoodIn.merge(own, position.file(), Math::min)));
            Route route = route(backup);
            route.legs().stream()
                    .limit(1)
                    .forEach(leg -> stoodIn.merge(leg.history(), leg.start().file(), Math::min));
            Stream.concat(
                            route.legs().stream(),
                            route.forks().stream().map(Route.Fork::leg).filter(Objects::nonNull))
                    .forEach(leg -> entered.merge(leg.history(), leg.start().file(), Math::min));
        }
        Map<History, Long> firsts = new LinkedHashMap<>();
        for (History history : histories) {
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
                    current().contains(history) ? Math.min(first, history.tail().file()) : first);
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
        return (source.replication() == null && newest(source.server()).isEmpty())
                || (history.checkpoint() == null && gtids(history).atEnd().isEmpty());
    }

    HistoryGtids gtids(History history) {
        return gtids.computeIfAbsent(history, unused -> new HistoryGtids(repository, history));
    }

    Optional<History> newest(String server) {
        return histories.stream()
                .filter(history -> history.server().equals(server))
                .reduce((older, newer) -> newer);
    }

    /** The history that a server was in at the backup's snapshot, or will turn out to have been in. */
    Optional<History> generationAt(String server, Manifest backup) {
        return histories.stream()
                .filter(history -> history.server().equals(server) && hasCaughtUp(history, backup))
                .findFirst()
                .or(() -> newest(server));
    }

    /** Whether archiving has got as far as the backup's snapshot. */
    static boolean hasCaughtUp(History history, Manifest backup) {
        Instant reached = isDatedByServer(backup) ? history.tail().until() : history.archivedAt();
        return !reached.isBefore(snapshot(backup));
    }

    /** By the server's clock, like the events of its log, if the backup's writer had another time. */
    public static Instant snapshot(Manifest backup) {
        Manifest.Source source = backup.source();
        Instant exact =
                source == null ? backup.finished() : Objects.requireNonNullElse(source.serverTime(), source.snapshot());
        return exact.truncatedTo(ChronoUnit.MILLIS);
    }

    /** A file that is younger than a backup only has the name of the one that the backup knew: the log was reset. */
    static boolean begunAfter(Extent file, Manifest backup) {
        Instant limit = snapshot(backup).plus(SLACK);
        Instant byArchiver = file.created().plus(Duration.between(file.until(), file.seen()));
        return file.created().isAfter(limit) && (isDatedByServer(backup) || byArchiver.isAfter(limit));
    }

    private static boolean isDatedByServer(Manifest backup) {
        return backup.source() != null && backup.source().serverTime() != null;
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
