package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.storage.Tier;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Cuts events into segments and stores them in order, so that an interruption leaves no hole. */
final class SegmentWriter {
    private final Repository repository;
    private final String server;
    private final Runnable keepAlive;
    private final Job job;
    private ByteArrayOutputStream pending = new ByteArrayOutputStream();
    private @Nullable Extent tail;
    private int generation;
    private long file;
    private long end;
    private Instant created;
    private Instant latest = Instant.EPOCH;
    private LogEvent.Mark finalEvent;
    /** Whether events of a file have been taken, and its end has not been stored. */
    private boolean inFile;

    private CheckpointWriter checkpoints;
    private int segments;
    private int recordedSegments;
    private long rawBytes;
    private long storedBytes;

    SegmentWriter(Repository repository, String server, @Nullable History history, Runnable keepAlive, Job job) {
        Extent tail = history == null ? null : history.tail();
        this.repository = repository;
        this.server = server;
        this.keepAlive = keepAlive;
        this.job = job;
        this.tail = tail;
        this.generation = tail == null ? 1 : tail.generation();
        this.file = tail == null ? 0 : tail.file();
        this.end = tail == null ? 0 : tail.end();
        this.created = tail == null ? Instant.EPOCH : tail.created();
        this.finalEvent = tail == null ? new LogEvent.Mark(0, 0) : tail.finalEvent();
        this.inFile = tail != null && !tail.last();
        this.checkpoints = checkpoints(history);
    }

    /** The last segment stored. */
    @Nullable
    Extent tail() {
        return tail;
    }

    void beginGeneration() {
        generation++;
        checkpoints = checkpoints(null);
        tail = null;
    }

    /** Whatever else the current file held is out of reach, so it must not be recorded as having ended. */
    void abandonFile(ServerLog log) {
        if (pending.size() > 0) {
            store(false, behind(log), log);
        }
        inFile = false;
    }

    /** Where archived events begin that have to be {@linkplain #track tracked} before more are added. */
    Optional<Position> untrackedSince() {
        return checkpoints.untrackedSince();
    }

    void track(LogEvent event, Position after, ServerLog log) {
        checkpoints.track(event, after, log);
    }

    void add(LogEvent event, Position after, ServerLog log) {
        boolean beginsFile = after.offset() - event.size() == LogEvent.FIRST_OFFSET;
        if (beginsFile) {
            if (inFile) {
                store(true, behind(log), log);
                checkpoints.write(log, false);
            }
            inFile = true;
            file = after.file();
            created = event.time();
            pending.writeBytes(LogEvent.magic());
        }
        try {
            event.writeTo(pending);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        track(event, after, log);
        end = after.offset();
        finalEvent = event.mark();
        latest = event.time();
        // A server edits a file's first event as it sends it, so that one would not do to resume from.
        if (!beginsFile && pending.size() >= repository.settings().transfer().chunkSize()) {
            store(false, behind(log), log);
        }
    }

    /** Stores what is pending, now that the head of the log is reached. */
    Extent finish(ServerLog log, boolean evenIfIdle) {
        boolean hasNewHole = checkpoints.reconcile(log);
        if (tail != null && pending.size() == 0 && segments == recordedSegments && !hasNewHole && !evenIfIdle) {
            return tail;
        }
        Extent reached = store(false, log.now(), log);
        checkpoints.write(log, true);
        recordedSegments = segments;
        return reached;
    }

    int segments() {
        return segments;
    }

    long rawBytes() {
        return rawBytes;
    }

    long storedBytes() {
        return storedBytes;
    }

    private CheckpointWriter checkpoints(@Nullable History history) {
        return new CheckpointWriter(new ArchiveIndex(repository, server + "-" + generation), history, job);
    }

    /** Short of the head, the log is complete only up to the second before its latest event. */
    private Instant behind(ServerLog log) {
        Instant known = tail == null ? Instant.EPOCH : tail.until();
        Instant claimed =
                latest.isBefore(log.now()) ? latest.minusSeconds(1) : log.now().minusSeconds(1);
        return claimed.isAfter(known) ? claimed : known;
    }

    private Extent store(boolean last, Instant until, ServerLog log) {
        Instant seen = Collections.max(List.of(until.plus(log.clockAhead()), Instant.EPOCH));
        Extent extent =
                new Extent(server, generation, file, end - pending.size(), end, last, until, seen, created, finalEvent);
        // That the log has not grown is for the checkpoint to say.
        if (last || pending.size() > 0) {
            checkpoints.recordFilter(new Position(file, extent.start()), log);
            byte[] sealed = repository.sealer().seal(pending.toByteArray());
            repository
                    .transfer()
                    .put(extent.key(Md5.of(sealed), repository.sealer().suffix()), Payload.of(sealed), Tier.DATA);
            segments++;
            rawBytes += pending.size();
            storedBytes += sealed.length;
            job.advance(pending.size());
        }
        checkpoints.advance(extent);
        pending = new ByteArrayOutputStream();
        tail = extent;
        keepAlive.run();
        return extent;
    }
}
