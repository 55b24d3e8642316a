package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.storage.ObjectInfo;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** The archived binary logs of a repository, as one listing showed them. Nothing here needs a key. */
public final class BinlogArchive {
    /** A file's time of creation is in whole seconds, and is compared across two clocks. */
    private static final Duration SLACK = Duration.ofSeconds(2);

    private final List<History> histories;

    BinlogArchive(Collection<ObjectInfo> objects) {
        this.histories = objects.stream()
                .flatMap(object -> Segment.of(object).stream())
                .collect(Collectors.groupingBy(segment ->
                        Map.entry(segment.extent().server(), segment.extent().generation())))
                .entrySet()
                .stream()
                .map(group ->
                        new History(group.getKey().getKey(), group.getKey().getValue(), group.getValue()))
                .sorted(Comparator.comparing(History::server).thenComparingInt(History::generation))
                .toList();
    }

    public static BinlogArchive read(Repository repository) {
        return new BinlogArchive(repository.transfer().list(Segment.FOLDER));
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
        List<Segment> chain = chain(backup);
        if (chain.isEmpty()) {
            return Optional.empty();
        }
        Instant from = snapshot(backup);
        Instant until = chain.get(chain.size() - 1).extent().until();
        return Optional.of(new RecoveryWindow(from, until.isBefore(from) ? from : until));
    }

    /**
     * The segments that can go while these backups stay, oldest first: whole files from before the earliest position of
     * any of them, and empty segments that a later one has replaced. Where no backup belongs to a history, its files go
     * once they are older than every backup. The file that archiving goes on from always stays.
     */
    public List<Segment> unneededBy(Collection<Manifest> kept) {
        Instant oldestBackup = kept.stream()
                .map(Manifest::started)
                .min(Comparator.naturalOrder())
                .orElse(Instant.MIN);
        List<Segment> unneeded = new ArrayList<>();
        for (History history : histories) {
            long firstNeeded = kept.stream()
                    .filter(backup -> historyOf(backup)
                            .filter(own -> own.id().equals(history.id()))
                            .isPresent())
                    .flatMap(backup -> Position.of(backup).stream())
                    .mapToLong(Position::file)
                    .min()
                    .orElseGet(() -> firstFileSeenSince(history, oldestBackup));
            boolean growing = newest(history.server()).orElseThrow().generation() == history.generation();
            long firstKept = growing ? Math.min(firstNeeded, history.tail().file()) : firstNeeded;
            List<Segment> segments = history.segments();
            for (int i = 0; i < segments.size(); i++) {
                Extent extent = segments.get(i).extent();
                boolean replaced = extent.length() == 0
                        && !extent.last()
                        && i + 1 < segments.size()
                        && segments.get(i + 1).extent().file() == extent.file()
                        && segments.get(i + 1).extent().start() == extent.end();
                if (extent.file() < firstKept || replaced) {
                    unneeded.add(segments.get(i));
                }
            }
        }
        return unneeded;
    }

    public Optional<History> newest(String server) {
        return histories.stream()
                .filter(history -> history.server().equals(server))
                .reduce((older, newer) -> newer);
    }

    /** The history that the server was in at the backup's snapshot, or will turn out to have been in. */
    public Optional<History> historyOf(Manifest backup) {
        String server = backup.source() == null ? "" : backup.source().server();
        return histories.stream()
                .filter(history -> history.server().equals(server) && hasCaughtUp(history, backup))
                .findFirst()
                .or(() -> newest(server));
    }

    /** The unbroken segments that lead through the backup's position; none if the archive does not have it. */
    public List<Segment> chain(Manifest backup) {
        Optional<History> history = historyOf(backup).filter(found -> hasCaughtUp(found, backup));
        Optional<Position> position = Position.of(backup);
        if (history.isEmpty() || position.isEmpty()) {
            return List.of();
        }
        List<Segment> chain = history.get().chainThrough(position.get());
        return chain.isEmpty() || begunAfter(chain.get(0).extent(), backup) ? List.of() : chain;
    }

    /** Whether archiving has got as far as the backup's snapshot. */
    public static boolean hasCaughtUp(History history, Manifest backup) {
        Instant reached = isDatedByServer(backup)
                ? history.segments().get(history.segments().size() - 1).extent().until()
                : history.archivedAt();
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
    private static boolean begunAfter(Extent file, Manifest backup) {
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
