package dev.lifeboat.core.binlog.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.binlog.archive.Segment.Extent;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerIdentity;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.UserLock;
import dev.lifeboat.core.storage.Md5;
import java.time.Duration;
import java.util.Optional;

/**
 * Lets one run at a time archive a server to a repository. It ends with its session. A server without such locks allows
 * two archivers at once. Their segments overlap, which readers allow for.
 */
final class ArchiveLock {

    private static final int WAIT_SECONDS = 2;

    private final Server server;
    private final Session session;
    private final Repository repository;

    ArchiveLock(Server server, Session session, Repository repository) {
        this.server = server;
        this.session = session;
        this.repository = repository;
    }

    void require() {
        if (!acquire()) {
            throw refusal("", "Keep one archiver: stop that one first, or leave the work to it.");
        }
    }

    /**
     * Takes the lock, or else waits until its holder has archived all that is committed by now.
     *
     * @return how far the holder has got; empty if the lock is ours
     */
    Optional<Archiver.Shipped> acquireOrAwaitHolder(Duration patience, Job job) {
        if (acquire()) {
            return Optional.empty();
        }
        job.note("Another run is archiving these logs. Waiting until it has all that is committed by now.");
        ServerLog log = ServerLog.read(session, job.clock());
        String identity = ServerIdentity.of(session);
        long started = System.nanoTime();
        do {
            job.checkCancelled();
            History history = BinlogArchive.overview(repository, identity + "-")
                    .newest(identity)
                    .orElse(null);
            if (history != null && hasAll(history.tail(), log)) {
                Extent tail = history.tail();
                return Optional.of(new Archiver.Shipped(
                        history.id(), history.fileName(tail.file()), tail.end(), tail.until(), 0, 0, 0));
            }
            if (System.nanoTime() - started > patience.toNanos()) {
                throw refusal(
                        ", and has not caught up in " + Units.duration(patience),
                        "Its own output says whether it is busy or held up. Try again later, or stop it first.");
            }
        } while (!acquire());
        return Optional.empty();
    }

    /** An idle log is seldom dated anew, so its position counts too, unless the log was reset and is as long again. */
    private boolean hasAll(Extent tail, ServerLog log) {
        return tail.until().isAfter(log.now())
                || (tail.endPosition().equals(log.head()) && Archiver.stillHasEnd(server, tail, log));
    }

    private boolean acquire() {
        String place = Md5.of(repository.transfer().location().toString().getBytes(UTF_8))
                .hex();
        return UserLock.acquire(session, "lifeboat.binlog." + place, WAIT_SECONDS) != UserLock.TAKEN;
    }

    private Failure refusal(String state, String remedy) {
        return Failure.refused(
                Subject.STORAGE,
                "Another run is archiving the binary logs of %s to %s%s."
                        .formatted(
                                server.settings().address(),
                                repository.transfer().location(),
                                state),
                remedy + " If its machine has vanished, the server drops its lock after ten minutes.");
    }
}
