package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.Unsealer;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.transfer.Codec;
import dev.lifeboat.core.transfer.Fetch;
import dev.lifeboat.core.transfer.Transfer;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A stored range of one binary log file, in whole events. Its key says all that is known about it, so one put commits
 * it and one listing describes an archive. An empty one records that the log had not grown.
 */
public record Segment(String key, long storedBytes, boolean archived, Md5 md5, Extent extent) {
    public static final String FOLDER = Layout.BINLOGS;

    private static final Pattern KEY = Pattern.compile(FOLDER
            + "([a-z0-9-]+)-(\\d{1,9})/(\\d{6,10})/(\\d{12,18})-(\\d{12,18})-(\\d{1,15})-(\\d{1,15})-(\\d{1,10})"
            + "-(\\d{1,10})-([0-9a-f]{8})-([0-9a-f]{32})\\.(more|last)(?:\\.zst)?(?:\\.age)?");

    /**
     * What a segment covers.
     *
     * @param generation counts the times that the server's log has started afresh, from 1
     * @param last whether the file ends here
     * @param until by the server's clock, the time before which every commit is in the log up to {@code end}
     * @param seen the same moment by our own clock
     * @param created when the file was begun, by the server's clock
     * @param finalEvent the event before {@code end}, by which a later run knows that the log is still the same
     */
    public record Extent(
            String server,
            int generation,
            long file,
            long start,
            long end,
            boolean last,
            Instant until,
            Instant seen,
            Instant created,
            LogEvent.Mark finalEvent) {
        String key(Md5 md5, String suffix) {
            return String.format(
                    Locale.ROOT,
                    "%s%s-%d/%06d/%012d-%012d-%d-%d-%d-%d-%08x-%s.%s%s",
                    FOLDER,
                    server,
                    generation,
                    file,
                    start,
                    end,
                    until.toEpochMilli(),
                    seen.toEpochMilli(),
                    created.getEpochSecond(),
                    finalEvent.size(),
                    finalEvent.crc(),
                    md5.hex(),
                    last ? "last" : "more",
                    suffix);
        }

        Position endPosition() {
            return new Position(file, end);
        }

        Position finalEventPosition() {
            return new Position(file, end - finalEvent.size());
        }

        public boolean reaches(Position position) {
            return endPosition().compareTo(position) >= 0;
        }

        /** Whether the position lies in it, or at one of its ends. */
        boolean spans(Position position) {
            return file == position.file() && start <= position.offset() && position.offset() <= end;
        }

        /** Another range, with the same times. */
        Extent over(long otherFile, long otherStart, long otherEnd, boolean endsFile) {
            return new Extent(
                    server, generation, otherFile, otherStart, otherEnd, endsFile, until, seen, created, finalEvent);
        }

        long length() {
            return end - start;
        }
    }

    /** The prefix of one history's segments. */
    static String folder(String history) {
        return FOLDER + history + "/";
    }

    /** The prefix of the segments that begin within {@code size} bytes, a power of ten that divides {@code start}. */
    static String prefix(String history, long file, long start, long size) {
        String offset = String.format(Locale.ROOT, "%012d", start);
        return folder(history, file)
                + offset.substring(0, offset.length() + 1 - Long.toString(size).length());
    }

    /** The prefix of one file's segments. */
    static String folder(String history, long file) {
        return String.format(Locale.ROOT, "%s%s/%06d/", FOLDER, history, file);
    }

    static List<Segment> list(Transfer transfer, String prefix) {
        return transfer.list(prefix).stream()
                .flatMap(object -> of(object).stream())
                .toList();
    }

    /** Stands for what a checkpoint says of the archive, or for several segments, and has no object of its own. */
    static Segment implied(Extent extent) {
        return new Segment("", 0, false, Md5.of(new byte[0]), extent);
    }

    /** How to get its events. */
    public Fetch fetch(Repository repository, Unsealer unsealer) {
        String place = repository.transfer().location().describe(key);
        return new Fetch(key, storedBytes, md5, unsealer.codec(place, extent.length()), extent.length());
    }

    /** How to get it as it is stored. It counts against memory by its events all the same, which bounds how many wait. */
    Fetch fetchSealed() {
        return new Fetch(key, storedBytes, md5, Codec.NONE, extent.length());
    }

    public boolean isStored() {
        return !key.isEmpty();
    }

    /** Empty for an object that is not one of ours. */
    static Optional<Segment> of(ObjectInfo object) {
        Matcher key = KEY.matcher(object.key());
        if (!key.matches()) {
            return Optional.empty();
        }
        Extent extent = new Extent(
                key.group(1),
                Integer.parseInt(key.group(2)),
                Long.parseLong(key.group(3)),
                Long.parseLong(key.group(4)),
                Long.parseLong(key.group(5)),
                key.group(12).equals("last"),
                Instant.ofEpochMilli(Long.parseLong(key.group(6))),
                Instant.ofEpochMilli(Long.parseLong(key.group(7))),
                Instant.ofEpochSecond(Long.parseLong(key.group(8))),
                new LogEvent.Mark(Long.parseLong(key.group(9)), Long.parseLong(key.group(10), 16)));
        return Optional.of(new Segment(object.key(), object.size(), object.archived(), new Md5(key.group(11)), extent));
    }
}
