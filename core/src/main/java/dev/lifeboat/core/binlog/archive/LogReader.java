package dev.lifeboat.core.binlog.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.server.BinlogDump;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The events of a server's binary log files exactly as they lie there, from a position on. */
final class LogReader implements AutoCloseable {
    private final Session session;
    private final BinlogDump dump;
    private final Position from;
    private long file;
    private long offset;
    private boolean checksums;
    private boolean begun;

    LogReader(Server server, String fileName, Position from) {
        this.session = server.open();
        this.from = from;
        this.file = from.file();
        this.offset = from.offset() > BinlogDump.FURTHEST_START ? LogEvent.FIRST_OFFSET : from.offset();
        try {
            session.readTimeout(Duration.ofMinutes(2));

            this.dump = session.dumpBinlog(fileName, offset);
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    /** Just after the last event. */
    Position position() {
        return new Position(file, offset);
    }

    /** Whether the current file's events end in a checksum. */
    boolean checksums() {
        return checksums;
    }

    /** Reads an event, and says whether it is that one. */
    boolean nextIs(LogEvent.Mark mark) {
        LogEvent event = next();
        return event != null && event.mark().equals(mark);
    }

    /** The next event, good until the next call; null at the end of the log. */
    @Nullable
    LogEvent next() {
        for (ByteBuffer sent = dump.next(); sent != null; sent = dump.next()) {
            LogEvent event = new LogEvent(sent);
            if (event.type() == LogEvent.FORMAT_DESCRIPTION) {
                checksums = event.announcesChecksums();
            }
            if (event.isArtificial()) {
                if (event.type() == LogEvent.ROTATE && begun) {
                    file = numberIn(event);
                    offset = LogEvent.FIRST_OFFSET;
                }
                begun = true;
            } else if (!isPreamble(event)) {
                offset += event.size();
                check(event);
                if (position().compareTo(from) > 0) {
                    return event;
                }
            }
        }
        return null;
    }

    @Override
    public void close() {
        session.close();
    }

    /** A reader that starts in the middle of a file is first sent the events that say how to read it. */
    private boolean isPreamble(LogEvent event) {
        return (event.type() == LogEvent.FORMAT_DESCRIPTION && offset != LogEvent.FIRST_OFFSET)
                || (event.type() == LogEvent.MARIADB_START_ENCRYPTION && event.statedEnd() != offset + event.size());
    }

    /** Whether the name is followed by a checksum depends on the settings of two files and of the server, so look. */
    private long numberIn(LogEvent rotate) {
        int end = rotate.matchesChecksum() ? rotate.size() - LogEvent.CHECKSUM : rotate.size();
        return Position.of(new String(rotate.bytes(LogEvent.HEADER + 8, end), UTF_8), 0)
                .orElseThrow(() -> damaged("names no next file"))
                .file();
    }

    private void check(LogEvent event) {
        if (event.statedEnd() != 0 && event.statedEnd() != (offset & BinlogDump.FURTHEST_START)) {
            throw damaged("is not where it says it is");
        }
        if (checksums && event.type() != LogEvent.FORMAT_DESCRIPTION && !event.matchesChecksum()) {
            throw damaged("does not match its checksum");
        }
    }

    private Failure damaged(String fault) {
        return Failure.damaged(
                Subject.SERVER,
                "The server's event before %s %s.".formatted(position(), fault),
                "Check that file with the vendor's binlog program. To get past it, purge it and take a new backup.");
    }
}
