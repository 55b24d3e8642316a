package dev.lifeboat.core.binlog.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerIdentity;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.storage.Md5;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;

/** Ships a server's binary logs to a repository, going on from the archive's last segment. */
public final class Archiver {

    /**
     * What has been shipped by this archiver.
     *
     * @param until by the server's clock, the time before which every commit is in the archive
     */
    public record Shipped(
            String history, String file, long position, Instant until, int segments, long rawBytes, long storedBytes) {}

    private final Server server;
    private final Session control;
    private final Repository repository;
    private final Job job;
    private final String identity;
    private final SegmentWriter writer;

    /** Refuses while another archiver ships this server to this repository. The lock ends with {@code server}. */
    public Archiver(Server server, Repository repository, Duration longestPause, Job job) {
        this.server = server;
        this.control = server.open();
        this.repository = repository;
        this.job = job;
        control.readTimeout(Duration.ofMinutes(2));
        control.execute("SET wait_timeout = " + longestPause.plusMinutes(10).toSeconds());
        lock();
        LogFilter filter = ServerLog.read(control, job.clock()).filter();
        if (!filter.isEmpty()) {
            job.note("The server has %s. Recovery to a point in time is refused for the schemas that it does not log."
                    .formatted(filter));
        }
        ServerLog.requireComplete(control);
        this.identity = ServerIdentity.of(control);
        Extent tail = BinlogArchive.read(repository)
                .newest(identity)
                .map(History::tail)
                .orElse(null);
        this.writer = new SegmentWriter(repository, identity, tail, () -> control.execute("DO 0"), job);
    }

    /**
     * Ships all that has been committed by now.
     *
     * @param evenIfIdle whether to record that the archive is up to date although the log has not grown
     */
    public Shipped ship(boolean evenIfIdle) {
        ServerLog log = ServerLog.read(control, job.clock());
        try (LogReader reader = resume(log).orElseGet(() -> startAnew(log))) {
            while (reader.position().compareTo(log.head()) < 0) {
                LogEvent event = reader.next();
                if (event == null) {
                    throw Failure.failed(
                            Subject.SERVER,
                            "The binary log ended at %s, before %s.".formatted(reader.position(), log.head()),
                            "Run the command again. If the log was just reset, that starts a new history.");
                }
                writer.add(event, reader.position(), log);
            }
        }
        Extent tail = writer.finish(log, evenIfIdle);
        return new Shipped(
                identity + "-" + tail.generation(),
                Objects.requireNonNull(log.files().get(tail.file())),
                tail.end(),
                tail.until(),
                writer.segments(),
                writer.rawBytes(),
                writer.storedBytes());
    }

    private void lock() {
        String place = Md5.of(repository.transfer().location().toString().getBytes(UTF_8))
                .hex();
        if (control.number("SELECT GET_LOCK(%s, 2)".formatted(Sql.literal("lifeboat.binlog." + place))) != 1) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "Another run is archiving the binary logs of %s to %s."
                            .formatted(
                                    server.settings().address(),
                                    repository.transfer().location()),
                    "Let it finish. If its machine has vanished, the server drops its lock after ten minutes.");
        }
    }

    /** A reader just after the archive's end, if the server still has the very event that it ends with. */
    private Optional<LogReader> resume(ServerLog log) {
        Extent tail = writer.tail();
        String name = tail == null ? null : log.files().get(tail.file());
        if (tail == null || name == null || new Position(tail.file(), tail.end()).compareTo(log.head()) > 0) {
            return Optional.empty();
        }
        LogReader reader = new LogReader(
                server,
                name,
                new Position(tail.file(), tail.end() - tail.finalEvent().size()));
        boolean same = false;
        try {
            LogEvent event = reader.next();
            same = event != null && event.mark().equals(tail.finalEvent());
        } catch (SqlError e) {
            if (e.errorCode() != ErrorCode.CANNOT_READ_BINLOG) {
                throw e;
            }
        } catch (Failure e) {
            if (e.kind() != Failure.Kind.DAMAGED) { // In another log, our position is in the middle of some event.
                throw e;
            }
        } finally {
            if (!same) {
                reader.close();
            }
        }
        return same ? Optional.of(reader) : Optional.empty();
    }

    /** From the oldest file that the server has: the first time, after a purge, or after a reset. */
    private LogReader startAnew(ServerLog log) {
        long oldest = log.files().firstKey();
        Extent tail = writer.tail();
        if (tail != null && oldest <= tail.file()) {
            writer.beginGeneration();
            job.omit(
                    "binary logs after " + tail.until(),
                    "the server's log was reset, and whatever it logged between then and the reset is lost; recovery past it needs a new backup");
        } else if (tail != null && !(tail.last() && oldest == tail.file() + 1)) {
            job.omit(
                    "binary logs after " + tail.until(),
                    "the server purged them before they were archived; recovery past this gap needs a new backup");
        }
        writer.abandonFile();
        return new LogReader(server, log.files().firstEntry().getValue(), new Position(oldest, LogEvent.FIRST_OFFSET));
    }
}
