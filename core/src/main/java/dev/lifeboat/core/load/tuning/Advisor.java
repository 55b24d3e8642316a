package dev.lifeboat.core.load.tuning;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ServerVersion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Computes the settings for a restore from the server's variables. It does not talk to the server. */
public final class Advisor {
    static final String BUFFER_POOL = "innodb_buffer_pool_size";
    static final String SCHEDULER = "event_scheduler";

    private static final int FEW_THREADS = 4;
    private static final long STEP = 128L * Units.MIB;
    private static final long LARGEST_REDO = 4 * Units.GIB;
    private static final long UNKNOWN_SIZE = 4 * Units.GIB;

    private final Variables variables;
    private final ServerVersion version;

    public Advisor(Variables variables, ServerVersion version) {
        this.variables = variables;
        this.version = version;
    }

    /** Settings of the restore's own connections. */
    public List<SettingChange> session(TuningLevel level, boolean binlog, int threads) {
        Changes changes = new Changes(SettingChange.Scope.SESSION);
        changes.set("foreign_key_checks", "OFF", "tables load in any order");
        if (!binlog && variables.isOn("log_bin")) {
            changes.list.add(new SettingChange(
                    "sql_log_bin", SettingChange.Scope.SESSION, "ON", "OFF", "the restore stays out of the binlog"));
        }
        if (level == TuningLevel.NONE) {
            return changes.list;
        }
        if (threads < FEW_THREADS) {
            changes.set("innodb_parallel_read_threads", "1", "on few cores, parallel scans only add merging");
        }
        changes.raise(
                version.has(Capability.ARIA) ? "aria_sort_buffer_size" : "myisam_sort_buffer_size",
                64L * Units.MIB,
                "index builds outside InnoDB");
        if (variables.isOn("slow_query_log")) {
            changes.raise("long_query_time", Duration.ofDays(1).toSeconds(), "loads stay out of the slow log");
        }
        return changes.list;
    }

    /** The one global change that is safe beside other data. */
    public List<SettingChange> shared() {
        Changes changes = new Changes(SettingChange.Scope.GLOBAL);
        changes.set("local_infile", "ON", "rows load through LOAD DATA LOCAL");
        return changes.list;
    }

    /**
     * Global changes for a server that holds nothing else.
     *
     * @param bytes the size of the rows as text, or 0 if unknown
     * @param inKeyOrder whether each row goes to the end of the only index that its table has so far
     * @param spareMemory what the server can still allocate, or 0 if unknown
     * @param freeDisk the room in its data directory, or 0 if unknown
     */
    public List<SettingChange> exclusive(
            TuningLevel level, long bytes, boolean inKeyOrder, long spareMemory, long freeDisk) {
        long stored = 3 * (bytes == 0 ? UNKNOWN_SIZE : bytes);
        Changes changes = new Changes(SettingChange.Scope.GLOBAL);
        changes.list.addAll(shared());
        long pool = bufferPool(stored, spareMemory);
        changes.raise(BUFFER_POOL, pool, "pages stay in memory while rows and indexes are added");
        // A page that is filled in one go is written once, however small the redo log is.
        if (stored > STEP && !inKeyOrder) {
            changes.raise(
                    version.has(Capability.RESIZABLE_LOG_FILE) ? "innodb_log_file_size" : Variables.REDO_CAPACITY,
                    Math.min(Math.min(roundUp(stored, STEP), LARGEST_REDO), redoRoom(bytes, freeDisk) / STEP * STEP),
                    "loads do not wait for checkpoints");
        }
        if (variables.number("innodb_flush_log_at_trx_commit") == 1) {
            changes.set("innodb_flush_log_at_trx_commit", "2", "one flush at the end instead of one a commit");
        }
        changes.set("innodb_log_writer_threads", "OFF", "no threads spin on the redo log");
        changes.raise("max_allowed_packet", Units.GIB, "the largest rows and statements fit");
        if (level == TuningLevel.MAX) {
            changes.set(Variables.REDO_LOG, "OFF", "pages are written once");
        }
        return changes.list;
    }

    /** Whether the rows would load faster with a larger buffer pool. */
    public boolean wantsMemory(long bytes) {
        return bytes == 0 || 3 * bytes > variables.number(BUFFER_POOL);
    }

    public boolean canTurnRedoLogOff() {
        return variables.has(Variables.REDO_LOG);
    }

    /** The change that lets the reverting event run, for a server that has no events which would wake with it. */
    public List<SettingChange> scheduler() {
        Changes changes = new Changes(SettingChange.Scope.GLOBAL);
        if (variables.text(SCHEDULER).equals("OFF")) {
            changes.set(SCHEDULER, "ON", "the settings come back even if this program is killed");
        }
        return changes.list;
    }

    /** The redo log must leave the tables their room. On a disk of unknown size, it stays small beside them. */
    private static long redoRoom(long bytes, long freeDisk) {
        if (freeDisk == 0) {
            return bytes / 4;
        }
        return bytes == 0 ? freeDisk / 8 : (freeDisk - 3 * bytes) / 2;
    }

    /** A size that the server takes without rounding, and that leaves half of the spare memory alone. */
    private long bufferPool(long stored, long spareMemory) {
        long current = variables.number(BUFFER_POOL);
        long unit = !version.has(Capability.BUFFER_POOL_CHUNKS)
                ? STEP
                : Math.max(
                        1,
                        variables.number("innodb_buffer_pool_chunk_size")
                                * variables.number("innodb_buffer_pool_instances"));
        // A pool that was never filled has not claimed its memory yet, so it counts against what is spare.
        long most = spareMemory / 2;
        if (variables.has("innodb_buffer_pool_size_max")) {
            most = Math.min(most, variables.number("innodb_buffer_pool_size_max"));
        }
        return stored <= current ? current : Math.min(roundUp(stored, unit), most / unit * unit);
    }

    private static long roundUp(long value, long unit) {
        return (value + unit - 1) / unit * unit;
    }

    private final class Changes {
        final List<SettingChange> list = new ArrayList<>();
        private final SettingChange.Scope scope;

        Changes(SettingChange.Scope scope) {
            this.scope = scope;
        }

        void set(String name, String value, String reason) {
            if (variables.has(name) && !variables.text(name).equals(value)) {
                list.add(new SettingChange(name, scope, variables.text(name), value, reason));
            }
        }

        void raise(String name, long value, String reason) {
            if (variables.number(name) < value) {
                set(name, Long.toString(value), reason);
            }
        }
    }
}
