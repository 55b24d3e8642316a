package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.CompressedTransaction;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.GtidSet;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import java.util.Optional;
import java.util.function.BiConsumer;

/** What a server has logged since its archive's end. */
public final class UnarchivedLog {
    /** Where a server's log ends at one moment. */
    public record Head(String fileName, Position position) {}

    /** Takes events in the order of the log. */
    public interface Events {
        /** {@code end} is just after the event, or after the compressed transaction that holds it. */
        void add(LogEvent event, boolean checksums, Position end);
    }

    private UnarchivedLog() {}

    /** Empty if the server keeps no log. */
    public static Optional<Head> head(Session session) {
        return session.first(session.version().showBinlogStatus())
                .flatMap(status -> Position.of(status.text(0), status.number(1))
                        .map(position -> new Head(status.text(0), position)));
    }

    /** Shows what was logged between two such moments. */
    public static void read(Server server, Head from, Position until, Events events, Job job) {
        if (from.position().compareTo(until) < 0) {
            try (LogReader reader = new LogReader(server, from.fileName(), from.position())) {
                read(reader, until, events, job);
            }
        }
    }

    /** Whether its GTIDs, which any account may see, show that it stands exactly at this position. */
    public static boolean isEmpty(Session session, String gtidPosition) {
        String executed = session.text(
                session.version().has(Capability.DOMAIN_GTIDS)
                        ? "SELECT IF(@@log_bin, CONCAT(@@gtid_binlog_pos, ',', @@gtid_slave_pos), '')"
                        : "SELECT IF(@@log_bin AND @@gtid_mode = 'ON', @@global.gtid_executed, '')");
        return !gtidPosition.isEmpty() && GtidSet.parse(executed).position().equals(gtidPosition);
    }

    /**
     * Shows each event from the end of the server's own history up to now, and whether it has a checksum. Returns false if
     * the server no longer has the log that was archived.
     */
    public static boolean read(Server server, History history, BiConsumer<LogEvent, Boolean> events, Job job) {
        Extent tail = history.tail();
        ServerLog log;
        try (Session session = server.open()) {
            log = ServerLog.read(session, job.clock());
        }
        String file = log.files().get(tail.file());
        if (file == null || tail.endPosition().compareTo(log.head()) > 0) {
            return false;
        }
        try (LogReader reader = new LogReader(server, file, tail.finalEventPosition())) {
            if (!reader.nextIs(tail.finalEvent())) {
                return false;
            }
            read(reader, log.head(), (event, checksums, end) -> events.accept(event, checksums), job);
        }
        return true;
    }

    private static void read(LogReader reader, Position until, Events events, Job job) {
        while (reader.position().compareTo(until) < 0) {
            job.checkCancelled();
            LogEvent event = reader.next();
            if (event == null) {
                break; // The rest is not synced yet.
            }
            if (event.type() != LogEvent.COMPRESSED_TRANSACTION) {
                events.add(event, reader.checksums(), reader.position());
                continue;
            }
            try (CompressedTransaction packed = new CompressedTransaction(event, reader.checksums())) {
                for (LogEvent each = packed.next(); each != null; each = packed.next()) {
                    events.add(each, reader.checksums(), reader.position());
                }
            }
        }
    }
}
