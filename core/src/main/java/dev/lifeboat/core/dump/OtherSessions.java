package dev.lifeboat.core.dump;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** What the server's other clients are doing, as far as the account may see. */
final class OtherSessions {
    private static final int SAMPLES = 3;
    private static final Duration BETWEEN_SAMPLES = Duration.ofMillis(100);

    private final Session session;
    private final Sessions ours;

    /** A statement that another client is running. */
    record Running(long id, String state, String text) {
        boolean waitsForTable() {
            return state.startsWith("Waiting for table");
        }
    }

    OtherSessions(Session session, Sessions ours) {
        this.session = session;
        this.ours = ours;
    }

    /** Whether the account has PROCESS, without which the server shows only the account's own statements. */
    boolean seesOthers() {
        try {
            session.query("SELECT 1 FROM information_schema.INNODB_CMP LIMIT 1");
            return true;
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            return false;
        }
    }

    List<Running> running() {
        return session.query("SHOW PROCESSLIST").stream()
                .filter(row -> row.textOrNull("Info") != null && !ours.owns(row.number("Id")))
                .map(row -> new Running(row.number("Id"), row.text("State"), row.text("Info")))
                .toList();
    }

    /** Whether no other client is running a statement, and no thread, such as a replica's, waits for a lock. It takes PROCESS. */
    boolean areIdle() {
        return session.query("SHOW PROCESSLIST").stream()
                .filter(row -> !ours.owns(row.number("Id")))
                .noneMatch(row ->
                        row.textOrNull("Info") != null || row.text("State").matches("Waiting for .* lock"));
    }

    /**
     * A connection that a FLUSH would have to wait for. Everyone else who then uses its tables waits too, and goes on
     * waiting after the FLUSH is killed, so this has to be known beforehand.
     */
    Optional<Long> flushBlocker(Job job) {
        List<Running> lasting = new ArrayList<>(running());
        lasting.removeIf(statement -> statement.text().equalsIgnoreCase("COMMIT"));
        for (int sample = 1; sample < SAMPLES && !lasting.isEmpty(); sample++) {
            job.sleep(BETWEEN_SAMPLES);
            Map<Long, String> now = running().stream().collect(Collectors.toMap(Running::id, Running::text));
            lasting.removeIf(statement -> !statement.text().equals(now.get(statement.id())));
        }
        return lasting.stream().map(Running::id).findFirst().or(this::idleLockHolder);
    }

    /** LOCK TABLES keeps tables open between statements. */
    private Optional<Long> idleLockHolder() {
        try {
            return session.first("""
                            SELECT t.PROCESSLIST_ID FROM performance_schema.metadata_locks l
                            JOIN performance_schema.threads t ON t.THREAD_ID = l.OWNER_THREAD_ID
                            WHERE l.OBJECT_TYPE = 'TABLE' AND l.LOCK_STATUS = 'GRANTED'
                              AND l.LOCK_TYPE IN ('SHARED_READ_ONLY', 'SHARED_NO_READ_WRITE') LIMIT 1""").map(row -> row.number(0));
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
