package dev.lifeboat.core.binlog.archive;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.binlog.event.CompressedTransaction;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.repository.Repository;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The archived events from a position on, fetched ahead and checked, after the description of that position's file. */
public final class ArchiveReader implements AutoCloseable {
    private final SegmentStream segments;
    private final Position from;
    private ByteBuffer bytes = ByteBuffer.allocate(0);
    private @Nullable Segment segment;
    private long file;
    private long segmentStart;
    /** Everything before this has been read. */
    private Position reached = new Position(0, 0);

    private Position began = reached;
    private @Nullable CompressedTransaction expanding;
    private boolean checksums;
    private @Nullable Opening preceding;

    public ArchiveReader(Repository repository, List<Segment> chain, Position from) {

        this.from = from;
        List<Segment> needed = chain.stream()
                .filter(segment -> segment.extent().length() > 0)
                .filter(segment ->
                        segment.extent().start() == 0 || segment.extent().reaches(from))
                .toList();
        this.segments = new SegmentStream(repository, needed);
    }

    /** Whether the current file's events end in a checksum. */
    public boolean checksums() {
        return checksums;
    }

    /** The last transaction before the position, if its file has one, once reading has got that far. */
    public Optional<Opening> preceding() {
        return Optional.ofNullable(preceding);
    }

    /** Where the last event began, or the compressed transaction that it came from. */
    public Position position() {
        return began;
    }

    /** The next event, good until the next call, or null after the last. A compressed transaction comes as the events that it holds. */
    public @Nullable LogEvent next() {
        while (true) {
            LogEvent event = expanding == null ? null : expanding.next();
            if (event != null) {
                return event;
            }
            endExpanding();
            event = nextStored();
            if (event == null || event.type() != LogEvent.COMPRESSED_TRANSACTION) {
                return event;
            }
            expanding = new CompressedTransaction(event, checksums);
        }
    }

    /** The failure for a backup whose position does not fit the archived log. */
    public static Failure otherLog(Position start) {
        return Failure.refused(
                Subject.STORAGE,
                "No transaction starts at %s in the archive, so that is not the log that the backup belongs to."
                        .formatted(start),
                "The server's log was probably reset. Choose a later backup.");
    }

    private void endExpanding() {
        if (expanding != null) {
            expanding.close();
            expanding = null;
        }
    }

    private @Nullable LogEvent nextStored() {
        while (bytes.hasRemaining() || nextSegment()) {
            Position start = new Position(file, segmentStart + bytes.position());
            LogEvent event = take();
            Position end = new Position(file, start.offset() + event.size());
            if (start.compareTo(reached) < 0) {
                continue; // Segments overlap.
            }
            began = start;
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
                throw otherLog(from);
            }
            if (event.beginsTransaction()) {
                preceding = Opening.of(event);
            }
        }
        return null;
    }

    @Override
    public void close() {
        segments.close();
        endExpanding();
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
        SegmentStream.Contents next = segments.next().orElse(null);
        if (next == null) {
            return false;
        }
        segment = next.segment();
        file = segment.extent().file();
        segmentStart = segment.extent().start();
        bytes = next.bytes().position(segmentStart == 0 ? LogEvent.FIRST_OFFSET : 0);
        return true;
    }

    private Failure damaged(String fault) {
        return segments.damaged(requireNonNull(segment), fault);
    }
}
