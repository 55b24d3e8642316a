package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.ReplicaLag;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerIdentity;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/** Ships a server's binary logs to a repository, going on from the archive's last segment. */
public final class Archiver {
    private static final Duration SYNC_POLL = Duration.ofMillis(100);
    private static final Duration LONGEST_SYNC = Duration.ofMinutes(2);

    /**
     * What has been shipped by this archiver.
     *
     * @param until by the server's clock, the time before which every commit is in the archive
     */
    public record Shipped(
            String history, String file, long position, Instant until, int segments, long rawBytes, long storedBytes) {}

    private final Server server;
    private final Session control;

    private final Job job;
    private final String identity;
    private final SegmentWriter writer;
    private boolean replicationStopped;

    /** Refuses while another archiver ships this server to this repository. The lock ends with {@code server}. */
    public Archiver(Server server, Repository repository, Duration longestPause, Job job) {
        this(server, server.open(), repository, longestPause, job);
    }

    private Archiver(Server server, Session control, Repository repository, Duration longestPause, Job job) {
        this.server = server;
        this.control = control;

        this.job = job;
        control.readTimeout(Duration.ofMinutes(2));
        control.execute("SET wait_timeout = " + longestPause.plusMinutes(10).toSeconds());
        new ArchiveLock(server, control, repository).require();
        ServerLog.requireFiles(control);
        LogFilter filter = ServerLog.read(control, job.clock()).filter();
        if (!filter.isEmpty()) {
            job.note("The server has %s. Recovery to a point in time is refused for the schemas that it does not log."
                    .formatted(filter));
        }
        this.identity = ServerIdentity.of(control);
        History history = BinlogArchive.overview(repository, identity + "-")
                .newest(identity)
                .orElse(null);
        this.writer = new SegmentWriter(repository, identity, history, () -> control.execute("DO 0"), job);
    }

    /** Ships all that has been committed by now, or waits up to {@code patience} for the archiver that is at work to do so. */
    public static Shipped catchUp(Server server, Repository repository, Duration patience, Job job) {
        Session control = server.open();
        return new ArchiveLock(server, control, repository)
                .acquireOrAwaitHolder(patience, job)
                .orElseGet(() -> new Archiver(server, control, repository, Duration.ZERO, job).ship(true));
    }

    /** Refuses a server whose log cannot be archived whole. */
    public static void check(Session session, Clock clock) {
        ServerLog.requireFiles(session);
        ServerLog.read(session, clock).requireComplete(session);
    }

    /**
     * Ships all that has been committed by now.
     *
     * @param evenIfIdle whether to record that the archive is up to date although the log has not grown
     */
    public Shipped ship(boolean evenIfIdle) {
        ServerLog log = ServerLog.read(control, job.clock());
        log.requireComplete(control);
        ReplicaLag lag = log.lag();
        boolean stopped = lag != null && lag.fault() != null;
        if (lag != null && stopped && !replicationStopped) {
            job.warn("The archive gets no further than the server: %s. %s".formatted(lag, lag.remedy()));
        }
        replicationStopped = stopped;
        Position reached = resume(log).orElseGet(() -> startAnew(log));
        long stalledSince = System.nanoTime();
        while (reached.compareTo(log.head()) < 0) {
            Position before = reached;
            reached = copy(before, log);
            if (!reached.equals(before)) {
                stalledSince = System.nanoTime();
            } else if (System.nanoTime() - stalledSince < LONGEST_SYNC.toNanos()
                    && ServerLog.read(control, job.clock()).head().compareTo(log.head()) >= 0) {
                // The status shows a commit as soon as it is written, but the server sends it only once it is synced.
                job.sleep(SYNC_POLL);
            } else {
                throw Failure.unreachable(
                        Subject.SERVER,
                        "The binary log ended at %s, before %s.".formatted(reached, log.head()),
                        "Run the command again. If the log was just reset, that starts a new history.");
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

    /** Takes what the server sends, up to the head, and returns where to go on. */
    private Position copy(Position from, ServerLog log) {
        try (LogReader reader = open(from, log)) {
            try {
                for (LogEvent event = reader.next(); event != null; event = reader.next()) {
                    writer.add(event, reader.position(), log);
                    if (reader.position().compareTo(log.head()) >= 0) {
                        break;
                    }
                }
                return reader.position().compareTo(from) > 0 ? reader.position() : from;
            } catch (SqlError e) {
                Long next = log.files().higherKey(reader.position().file());
                if (!isOfOtherGtidMode(e) || next == null) {
                    throw e;
                }
                job.omit(
                        "binary log " + log.files().get(reader.position().file()),
                        "the server no longer sends it, since gtid_mode has changed; recovery past this gap needs a later backup");
                writer.abandonFile(log);
                return new Position(next, LogEvent.FIRST_OFFSET);
            }
        }
    }

    /** Where the archive ends, if the server still has the very event that it ends with. */
    private Optional<Position> resume(ServerLog log) {
        Extent tail = writer.tail();
        if (tail == null || !stillHasEnd(server, tail, log)) {
            return Optional.empty();
        }
        writer.untrackedSince().ifPresent(start -> retrack(start, tail.endPosition(), log));
        return Optional.of(tail.endPosition());
    }

    static boolean stillHasEnd(Server server, Extent tail, ServerLog log) {
        String file = log.files().get(tail.file());
        if (file == null || tail.endPosition().compareTo(log.head()) > 0) {
            return false;
        }
        try (LogReader reader = new LogReader(server, file, tail.finalEventPosition())) {
            return reader.nextIs(tail.finalEvent());
        } catch (SqlError e) {
            if (e.errorCode() != ErrorCode.CANNOT_READ_BINLOG) {
                throw e;
            }
            return isOfOtherGtidMode(e);
        } catch (Failure e) {
            if (e.kind() != Failure.Kind.DAMAGED) { // In another log, our position is in the middle of some event.
                throw e;
            }
            return false;
        }
    }

    /** Reads again what was archived without a checkpoint: by release 1.0.0, or by a run that was killed. */
    private void retrack(Position start, Position end, ServerLog log) {
        try (LogReader reader = open(start, log)) {
            for (LogEvent event = reader.next(); event != null; event = reader.next()) {
                writer.track(event, reader.position(), log);
                if (reader.position().compareTo(end) >= 0) {
                    break;
                }
            }
        } catch (SqlError e) {
            if (!isOfOtherGtidMode(e)) {
                throw e;
            }
        }
    }

    /** From the oldest file that the server has: the first time, after a purge, or after a reset. */
    private Position startAnew(ServerLog log) {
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
        writer.abandonFile(log);
        return new Position(oldest, LogEvent.FIRST_OFFSET);
    }

    private LogReader open(Position from, ServerLog log) {
        return new LogReader(server, Objects.requireNonNull(log.files().get(from.file())), from);
    }

    /** MySQL sends no transaction that its present {@code gtid_mode} would not allow. */
    private static boolean isOfOtherGtidMode(SqlError error) {
        return error.errorCode() == ErrorCode.CANNOT_READ_BINLOG
                && error.words().toUpperCase(Locale.ROOT).contains("GTID_MODE");
    }
}
