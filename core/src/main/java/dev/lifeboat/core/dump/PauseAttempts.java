package dev.lifeboat.core.dump;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Session;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tries the ways to pause writes, the best first, until one works. */
final class PauseAttempts {
    private static final Logger LOG = LoggerFactory.getLogger(PauseAttempts.class);
    /** Between attempts, long enough for the writers that queued to catch up. */
    private static final Duration BETWEEN_PAUSES = Duration.ofSeconds(1);

    /** One pause, and what is done during it. */
    interface Pause<T> {
        /** Empty if the lock did not come in time. */
        Optional<T> attempt(Consistency way) throws WriteLocks.Unavailable;
    }

    private final Sessions sessions;
    private final Session helper;
    private final boolean seesOthers;
    private final Job job;
    private final Map<Consistency, String> obstacles = new EnumMap<>(Consistency.class);

    PauseAttempts(Sessions sessions, Session helper, boolean seesOthers, Job job) {
        this.sessions = sessions;
        this.helper = helper;
        this.seesOthers = seesOthers;
        this.job = job;
    }

    /** Why the better ways did not work, for a message. */
    String obstacles() {
        return obstacles.entrySet().stream()
                .map(entry -> entry.getKey() + ": " + entry.getValue())
                .collect(joining("; "));
    }

    /** Empty if no attempt succeeded within {@code lockWait}. */
    <T> Optional<T> run(Pause<T> pause, boolean hasTables, Duration lockWait) {
        Deque<Consistency> ways = new ArrayDeque<>();
        if (sessions.version().has(Capability.BACKUP_STAGES)) {
            ways.add(Consistency.BACKUP_STAGE);
        } else if (seesOthers) {
            ways.add(Consistency.GLOBAL_LOCK);
        } else {
            obstacles.put(
                    Consistency.GLOBAL_LOCK, "without PROCESS, a long query would go unseen and stall the server");
        }
        if (hasTables) {
            ways.add(Consistency.TABLE_LOCKS);
        }
        long deadline = System.nanoTime() + lockWait.toNanos();
        // The best way gets two turns before the ways start to take turns.
        for (int turn = 1; !ways.isEmpty(); turn++) {
            Consistency way = ways.getFirst();
            try {
                Optional<T> result = attempt(pause, way);
                if (result.isPresent()) {
                    return result;
                }
            } catch (WriteLocks.Unavailable e) {
                LOG.debug("No {} on this server", way, e);
                obstacles.put(ways.removeFirst(), String.valueOf(e.getMessage()));
                continue;
            }
            if (System.nanoTime() + BETWEEN_PAUSES.toNanos() > deadline) {
                break;
            }
            job.emit(new Event.Retry("pause writes", turn, BETWEEN_PAUSES, obstacles.getOrDefault(way, "")));
            job.sleep(BETWEEN_PAUSES);
            if (turn > 1) {
                ways.addLast(ways.removeFirst());
            }
        }
        return Optional.empty();
    }

    private <T> Optional<T> attempt(Pause<T> pause, Consistency way) throws WriteLocks.Unavailable {
        Optional<Long> blocker = way == Consistency.GLOBAL_LOCK
                ? new OtherSessions(helper, sessions).flushBlocker(job)
                : Optional.empty();
        if (blocker.isPresent()) {
            obstacles.put(way, "connection %d is running a long query or holds table locks".formatted(blocker.get()));
            return Optional.empty();
        }
        Optional<T> result = pause.attempt(way);
        if (result.isEmpty()) {
            obstacles.put(way, "running writes did not end in time");
        }
        return result;
    }
}
