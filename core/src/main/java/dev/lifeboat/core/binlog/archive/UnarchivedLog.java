package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.CompressedTransaction;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.GtidSet;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import java.util.function.BiConsumer;

/** What a server has logged since its archive's end. */
public final class UnarchivedLog {
    private UnarchivedLog() {}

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
            while (reader.position().compareTo(log.head()) < 0) {
                job.checkCancelled();
                LogEvent event = reader.next();
                if (event == null) {
                    break; // The rest is not synced yet.
                }
                if (event.type() != LogEvent.COMPRESSED_TRANSACTION) {
                    events.accept(event, reader.checksums());
                    continue;
                }
                try (CompressedTransaction packed = new CompressedTransaction(event, reader.checksums())) {
                    for (LogEvent each = packed.next(); each != null; each = packed.next()) {
                        events.accept(each, reader.checksums());
                    }
                }
            }
        }
        return true;
    }
}
