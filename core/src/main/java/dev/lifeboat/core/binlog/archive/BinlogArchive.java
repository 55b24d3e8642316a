package dev.lifeboat.core.binlog.archive;

import com.google.common.collect.Comparators;
import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.logical.AppliedPosition;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The archived binary logs of a repository, as they were listed. Nothing here needs a key. Safe for many threads. */
public final class BinlogArchive {
    /** A file's time of creation is in whole seconds, and is compared across two clocks. */
    private static final Duration SLACK = Duration.ofSeconds(2);

    private final Repository repository;
    private final Map<String, HistoryListing> listings;

    /** By history, from where on nothing is believed. */
    private final Map<String, Position> examined;

    private final List<History> histories;
    private final Map<History, HistoryGtids> gtids = new ConcurrentHashMap<>();

    private BinlogArchive(Repository repository, Map<String, HistoryListing> listings, Map<String, Position> examined) {
        this.repository = repository;
        this.listings = listings;
        this.examined = examined;
        this.histories = listings.entrySet().stream()
                .flatMap(listing -> listing.getValue().history(examined.get(listing.getKey())).stream())
                .sorted(Comparator.comparing(History::server).thenComparingInt(History::generation))
                .toList();
    }

    /** With every segment, for reading, copying or deleting them. */
    public static BinlogArchive read(Repository repository) {
        return list(repository, "", true);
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
        return list(repository, prefix, false);
    }

    private static BinlogArchive list(Repository repository, String prefix, boolean everySegment) {
        Map<String, HistoryListing> listings = new HashMap<>();
        for (String folder :
                repository.transfer().listShallow(Segment.FOLDER + prefix).folders()) {
            String id = folder.substring(Segment.FOLDER.length(), folder.length() - 1);
            listings.put(id, new HistoryListing(repository, id, everySegment));
        }
        return new BinlogArchive(repository, listings, Map.of());
    }

    /**
     * The same overview, with a look at every segment that leads on from the backup. That takes as much longer as the
     * backup is old.
     */
    public BinlogArchive examinedFor(Manifest backup) {
        Map<String, Position> starts = new HashMap<>(examined);
        if (!backup.isFiltered() && listings.values().stream().anyMatch(each -> each.believes(new Position(0, 0)))) {
            unexamined(route(backup)).forEach(leg -> starts.merge(leg.history().id(), leg.start(), Comparators::min));
        }
        // A loss may send the route through another server's log.
        return starts.equals(examined) ? this : new BinlogArchive(repository, listings, starts).examinedFor(backup);
    }

    private Stream<Route.Leg> unexamined(Route route) {
        return route.legs().stream().filter(leg -> {
            Position from = examined.get(leg.history().id());
            return (from == null || from.compareTo(leg.start()) > 0)
                    && listing(leg).believes(leg.start());
        });
    }

    private HistoryListing listing(Route.Leg leg) {
        return Objects.requireNonNull(listings.get(leg.history().id()));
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
        Route route = route(backup);
        // Each segment was there when it was archived, which was after the backup.
        Instant asOf = unexamined(route)
                .map(leg -> listing(leg).lastListed().filter(from::isBefore).orElse(from))
                .min(Comparator.naturalOrder())
                .orElse(null);
        return route.until().map(until -> new RecoveryWindow(from, until.isBefore(from) ? from : until, asOf));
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
