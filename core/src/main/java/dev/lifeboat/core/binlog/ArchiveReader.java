package dev.lifeboat.core.binlog;

import dev.lifeboat.core.binlog.Segment.Extent;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.Unsealer;
import dev.lifeboat.core.transfer.Download;
import dev.lifeboat.core.transfer.Fetch;
import dev.lifeboat.core.transfer.Fetched;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The archived events from a position on, fetched ahead and checked, after the description of that position's file. */
final class ArchiveReader implements AutoCloseable {
    private final Repository repository;
    private final Download<Segment> download;
    private final Position from;
    private ByteBuffer bytes = ByteBuffer.allocate(0);
    private String key = "";
    private long file;
    private long segmentStart;
    /** Everything before this has been read. */
    private Position reached = new Position(0, 0);

    private boolean checksums;
    private @Nullable Opening preceding;

    ArchiveReader(Repository repository, List<Segment> chain, Position from) {
        this.repository = repository;
        this.from = from;
        List<Segment> needed = chain.stream()
                .filter(segment -> segment.extent().length() > 0)
                .filter(segment ->
                        segment.extent().start() == 0 || segment.extent().reaches(from))
                .toList();
        Unsealer unsealer = repository.unsealer();
        this.download = repository
                .transfer()
                .download(
                        needed,
                        segment -> new Fetch(
                                segment.key(),
                                segment.storedBytes(),
                                segment.md5(),
                                unsealer.codec(
                                        repository.transfer().location().describe(segment.key()),
                                        segment.extent().length()),
                                segment.extent().length()));
    }

    /** Whether the current file's events end in a checksum. */
    boolean checksums() {
        return checksums;
    }

    /** The last transaction before the position, if its file has one, once reading has got that far. */
    Optional<Opening> preceding() {
        return Optional.ofNullable(preceding);
    }

    /** The next event, or null after the last. */
    @Nullable
    LogEvent next() {
        while (bytes.hasRemaining() || nextSegment()) {
            Position start = new Position(file, segmentStart + bytes.position());
            LogEvent event = take();
            Position end = new Position(file, start.offset() + event.size());
            if (start.compareTo(reached) < 0) {
                continue; // Segments overlap.
            }
            reached = end;
            if (event.type() == LogEvent.FORMAT_DESCRIPTION) {
                checksums = event.announcesChecksums();
                return event;
            }
            if (checksums && !event.matchesChecksum()) {
                throw damaged("holds an event that does not match its checksum");
            }
            if (start.compareTo(from) >= 0) {
                return event;
            }
            if (end.compareTo(from) > 0) {
                throw ReplayPlanner.otherLog(from);
            }
            if (event.beginsTransaction()) {
                preceding = Opening.of(event);
            }
        }
        return null;
    }

    @Override
    public void close() {
        download.close();
    }

    private LogEvent take() {
        int size = bytes.remaining() < LogEvent.HEADER ? 0 : bytes.getInt(bytes.position() + 9);
        if (size < LogEvent.HEADER || size > bytes.remaining()) {
            throw damaged("does not consist of whole events");
        }
        LogEvent event = new LogEvent(bytes.slice(bytes.position(), size));
        bytes.position(bytes.position() + size);
        return event;
    }

    private boolean nextSegment() {
        Fetched<Segment> fetched = download.next();
        if (fetched == null) {
            return false;
        }
        try (fetched) {
            Extent extent = fetched.item().extent();
            key = fetched.item().key();
            file = extent.file();
            segmentStart = extent.start();
            bytes = ByteBuffer.wrap(fetched.bytes().toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
            if (bytes.remaining() != extent.length()) {
                throw damaged("is not as long as its name says");
            }
            bytes.position(extent.start() == 0 ? LogEvent.FIRST_OFFSET : 0);
            return true;
        }
    }

    private Failure damaged(String fault) {
        return Failure.damaged(
                "Object %s %s.".formatted(repository.transfer().location().describe(key), fault),
                "Recover to an earlier time, or from a copy in another repository.");
    }
}
