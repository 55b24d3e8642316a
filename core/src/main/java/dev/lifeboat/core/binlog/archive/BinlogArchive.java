package dev.lifeboat.core.binlog.archive;

import com.google.common.base.Suppliers;
import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.logical.AppliedPosition;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.transfer.Transfer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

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

    /**
     * For a quick answer whatever the archive's age: of older files it sees that they are there, and believes the
     * checkpoint unless {@link ArchiveUpkeep#nameLosses} has found it wrong.
     */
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
        ArchiveIndex index = new ArchiveIndex(repository, id);
        Checkpoint checkpoint = index.checkpoint().orElse(null);
        List<Segment> segments = everySegment || checkpoint == null
                ? Segment.list(repository.transfer(), folder)
                : listNewest(repository.transfer(), id, checkpoint, Suppliers.memoize(index::filesWithLosses));
        return segments.isEmpty() ? Optional.empty() : Optional.of(new History(segments, checkpoint));
    }

    private static List<Segment> listNewest(
            Transfer transfer, String id, Checkpoint checkpoint, Supplier<Set<Long>> withLosses) {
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
            List<Segment> implied = checkpoint.implies(file);
            boolean affordable = i < LISTED_FILES
                    && segments.size() < LISTED_SEGMENTS
                    && !checkpoint.crowdedFiles().contains(file);
            segments.addAll(
                    affordable || implied.isEmpty() || withLosses.get().contains(file)
                            ? Segment.list(transfer, Segment.folder(id, file))
                            : implied);
        }
        return segments;
    }

    /** By server, and for each the oldest first. */
    public List<History> histories() {
        return histories;
    }

    /** Refuses an archive that is empty. */
    public List<History> requireHistories() {
        if (histories.isEmpty()) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "The repository holds no binary logs.",
                    "Run `lifeboat binlog archive`, which takes all that the server still has.");
        }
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
        if (backup.isFiltered()) {
            return Optional.empty();
        }
        Instant from = snapshot(backup);
        return route(backup).until().map(until -> new RecoveryWindow(from, until.isBefore(from) ? from : until));
    }

    public Route route(Manifest backup) {
        return route(backup, AppliedPosition.of(backup));
    }

    public Route route(Manifest backup, AppliedPosition applied) {
        return new RouteFinder(this, backup, applied).find();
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
}
