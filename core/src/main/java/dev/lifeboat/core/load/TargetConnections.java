package dev.lifeboat.core.load;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.tuning.ServerLock;
import dev.lifeboat.core.load.tuning.SettingChange;
import dev.lifeboat.core.load.tuning.Variables;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Makes the restore's connections, all with the same settings. */
public final class TargetConnections {
    /** Two for the engine and a script, and one for each thread. */
    private static final int MOST = RestoreOptions.MAX_THREADS + 2;

    private static final int FENCE_SECONDS = 3600;
    private static final Duration POLL = Duration.ofMillis(100);

    private final Server server;
    private final ServerLock lock;
    private final String settings;
    private final Map<Integer, Long> lastOfSlot = new ConcurrentHashMap<>();

    TargetConnections(Server server, ServerLock lock, Target target, List<SettingChange> changes) {
        this.server = server;
        this.lock = lock;
        this.settings = settings(target, changes);
    }

    /** Ends the connections of a dead restore, which may be in the middle of a COMMIT or an ALTER TABLE. */
    static void fenceAll(Session session, Job job) {
        Row holders = session.row(IntStream.range(0, MOST)
                .mapToObj(slot -> "IS_USED_LOCK(" + name(slot) + ")")
                .collect(joining(",", "SELECT ", "")));
        for (int slot = 0; slot < MOST; slot++) {
            if (!holders.isNull(slot)) {
                fence(session, slot, job);
                session.execute("DO RELEASE_LOCK(" + name(slot) + ")");
            }
        }
    }

    public TargetConnection connection(int slot, Job job) {
        return new TargetConnection(this, slot, job);
    }

    /** A connection that is known to be the only one in its slot: whatever the last one did has ended. */
    Session connect(int slot, Job job) {
        Session session = server.open(job);
        try {
            if (lock.isUserLock()) {
                fence(session, slot, job);
            } else {
                endPredecessor(session, slot, job);
            }
            // After the fence, so that no connection slips in between a restart of the server and our noticing it.
            if (!lock.isHeld()) {
                throw lockLost();
            }
            reset(session);
            return session;
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    void reset(Session session) {
        session.execute(settings);
    }

    Failure lockLost() {
        return lost(server);
    }

    static Failure lost(Server server) {
        return Failure.unreachable(
                Subject.SERVER,
                "Lost the connection to %s.".formatted(server.settings().address()),
                "Check the network and the server's error log.");
    }

    private static void fence(Session session, int slot, Job job) {
        if (session.number("SELECT GET_LOCK(" + name(slot) + ", 0)") == 1) {
            return;
        }
        kill(session, session.number("SELECT IS_USED_LOCK(" + name(slot) + ")"), job);
        if (session.number("SELECT GET_LOCK(%s, %s)".formatted(name(slot), FENCE_SECONDS)) != 1) {
            throw Failure.failed(
                    Subject.SERVER,
                    "A connection of an earlier restore does not end.",
                    "Find it with SELECT IS_USED_LOCK(%s), and kill it.".formatted(name(slot)));
        }
    }

    /**
     * The fence of a server without user locks. It cannot find the connections of another process, but the journal's
     * primary key keeps those from committing a batch a second time.
     */
    private void endPredecessor(Session session, int slot, Job job) {
        Long earlier = lastOfSlot.put(slot, session.id());
        // After a restart the id may be somebody else's.
        if (earlier != null && lock.isHeld()) {
            kill(session, earlier, job);
            while (session.first("SELECT 1 FROM information_schema.PROCESSLIST WHERE ID = " + earlier)
                    .isPresent()) {
                job.sleep(POLL);
            }
        }
    }

    private static void kill(Session session, long connection, Job job) {
        // See TargetConnection.uninterrupted.
        String renaming =
                "SELECT 1 FROM information_schema.PROCESSLIST WHERE INFO LIKE 'RENAME TABLE%' AND ID = " + connection;
        while (session.first(renaming).isPresent()) {
            job.sleep(POLL);
        }
        try {
            session.execute("KILL CONNECTION " + connection);
        } catch (SqlError e) {
            if (e.denied()) {
                job.note("Waiting for a connection of an earlier restore to end.");
            } else if (e.errorCode() != ErrorCode.NO_SUCH_THREAD) {
                throw e;
            }
        }
    }

    private static String name(int slot) {
        return "'lifeboat.restore." + slot + "'";
    }

    private static String settings(Target target, List<SettingChange> changes) {
        Variables variables = target.variables();
        StringJoiner all = new StringJoiner(", ", "SET NAMES utf8mb4, ", "");
        all.add("time_zone = '+00:00', sql_mode = '" + RowFormat.LOAD_SQL_MODE + ",NO_ENGINE_SUBSTITUTION'");
        all.add(WriteGuards.PASS + " = 1");
        all.add("foreign_key_checks = 0, autocommit = 1, completion_type = 0, sql_safe_updates = 0, sql_notes = 0");
        all.add(" lock_wait_timeout = 3600, innodb_lock_wait_timeout = 300, net_read_timeout = 600");
        // Each of these, left at the server's default, could change a definition or refuse rows that the source held.
        Map<String, String> faithful = new TreeMap<>(Map.of(
                "check_constraint_checks",
                "OFF",
                "explicit_defaults_for_timestamp",
                "ON",
                "restrict_fk_on_non_standard_key",
                "OFF",
                "rocksdb_max_row_locks",
                "1073741824",
                "sql_generate_invisible_primary_key",
                "OFF",
                "system_versioning_alter_history",
                "KEEP"));
        if (target.addsInvisibleKeys()) {
            faithful.remove("sql_generate_invisible_primary_key");
        }
        faithful.forEach((name, value) -> {
            if (variables.has(name) && !variables.text(name).equals(value)) {
                all.add(name + " = " + value);
            }
        });
        changes.stream()
                .filter(change -> change.scope() == SettingChange.Scope.SESSION)
                .forEach(change -> all.add(change.name() + " = " + change.tuned()));
        return all.toString();
    }
}
