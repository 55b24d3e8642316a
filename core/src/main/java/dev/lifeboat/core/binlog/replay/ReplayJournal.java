package dev.lifeboat.core.binlog.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.StoredJson;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.GtidSet;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A schema on the target that says that the backup is loaded and its replay unfinished, and from which the replay can
 * be resumed. Where the target records the transactions' GTIDs, those say how far it got. Elsewhere each transaction
 * also updates the journal.
 */
final class ReplayJournal {
    private static final String PREFIX = "_lifeboat_replay_";
    private static final Duration CLIENT_ENDS = Duration.ofSeconds(30);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final String CONNECTIONS = "SELECT CONCAT(ID, ' ', HOST) FROM information_schema.PROCESSLIST";

    private final Session session;
    private final String schema;
    private final String table;

    /** The restored schemas, as a JSON array. */
    private final String restored;

    private final boolean accounts;
    private final boolean byGtid;

    private boolean kept;
    private boolean resuming;
    private boolean stoppedByError;
    private boolean replayed;
    private GtidSet applied = new GtidSet();

    /** The last transaction that was applied, until the feed has come past it; else empty. */
    private String last = "";

    /** @param byGtid whether the target records the GTIDs */
    ReplayJournal(Session session, ReplayPlan plan, boolean byGtid) {
        this.session = session;
        this.schema = schema(plan.backupId);
        this.table = Sql.name(schema, "progress");
        this.restored =
                new String(StoredJson.write(Objects.requireNonNullElse(plan.scope.restored(), List.of())), UTF_8);
        this.accounts = plan.scope.accounts();
        this.byGtid = byGtid;
    }

    static boolean exists(Session session, ReplayPlan plan) {
        return session.first("SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = "
                        + Sql.quoted(schema(plan.backupId)))
                .isPresent();
    }

    /** Deletes each journal that is about any of these schemas. */
    static void deleteAllOf(Set<String> schemas, Session session) {
        for (String journal : session.column("SHOW DATABASES LIKE " + Sql.quoted(PREFIX + "%"))) {
            List<Row> rows = session.first("SHOW TABLES FROM %s LIKE 'progress'".formatted(Sql.name(journal)))
                            .isEmpty()
                    ? List.of()
                    : session.query("SELECT restored, by_gtid FROM " + Sql.name(journal, "progress"));
            if (journal.startsWith(PREFIX)
                    && rows.stream()
                            .flatMap(row -> Stream.of(StoredJson.read(row.bytes(0), String[].class, journal)))
                            .anyMatch(schemas::contains)) {
                write(
                        session,
                        "DROP DATABASE IF EXISTS " + Sql.name(journal),
                        rows.get(0).number(1) == 1);
            }
        }
    }

    /** Does without a journal if the account may not keep one. */
    void begin(Job job) {
        try {
            write("CREATE DATABASE IF NOT EXISTS " + Sql.name(schema));
            write(
                    "CREATE TABLE IF NOT EXISTS %s (id INT PRIMARY KEY, gtids_before MEDIUMTEXT, last_applied VARCHAR(200), client VARCHAR(300), state VARCHAR(20), restored MEDIUMBLOB, accounts BOOL, by_gtid BOOL) ENGINE = InnoDB"
                            .formatted(table));
            write("REPLACE INTO %s VALUES (1, %s, '', '', 'running', %s, %b, %b)"
                    .formatted(
                            table, Sql.quoted(byGtid ? recordedGtids() : ""), Sql.literal(restored), accounts, byGtid));
            kept = true;
        } catch (SqlError e) {
            if (!e.denied()) {
                throw e;
            }
            job.note("If the replay is interrupted it cannot be resumed, since its journal cannot be written: "
                    + e.words());
        }
    }

    /** Reads how far the replay got. Changes nothing. */
    void resume(ReplayPlan plan, Job job) {
        awaitEarlierClient(job);
        Row row = session.first("SELECT gtids_before, last_applied, state, restored, accounts FROM " + table)
                .orElseThrow(() -> Failure.refused(
                        Subject.SERVER,
                        "The journal %s is empty.".formatted(schema),
                        "Restore again with %s instead of %s.".formatted(Option.OVERWRITE, Option.RESUME)));
        if (!row.text(3).equals(restored) || (row.number(4) == 1) != accounts) {
            throw Failure.refused(
                    Subject.SERVER,
                    "The interrupted replay was of another selection of schemas or accounts.",
                    "Resume with the same options, or restore again with %s instead of %s."
                            .formatted(Option.OVERWRITE, Option.RESUME));
        }
        kept = true;
        resuming = true;
        last = row.text(1);
        stoppedByError = row.text(2).equals("failed");
        replayed = row.text(2).equals("replayed");
        if (byGtid && !replayed) {
            GtidSet before = GtidSet.parse(row.text(0));
            GtidSet now = GtidSet.parse(recordedGtids());
            // MariaDB remembers the GTID that each server wrote last, even if it is lower than an earlier one.
            applied = plan.source.has(Capability.DOMAIN_GTIDS)
                    ? GtidSet.of(now.lasts().stream()
                            .filter(gtid -> !before.lasts().contains(gtid))
                            .toList())
                    : now.minus(before);
            String own = session.text(
                    !plan.source.has(Capability.SERVER_UUID) ? "SELECT @@global.server_id" : "SELECT @@server_uuid");

            GtidSet beyond = applied.minus(applied.from(own)).minus(plan.gtids);
            if (!beyond.isEmpty()) {
                throw pastTarget(beyond.describe());
            }
        }
    }

    boolean isKept() {
        return kept;
    }

    boolean isResuming() {
        return resuming;
    }

    /** Whether only the steps after the last transaction are left. */
    boolean isReplayed() {
        return replayed;
    }

    /** Whether the interruption may have come between a statement that commits by itself and its record. */
    boolean mayMissAStatement() {
        return !byGtid && !stoppedByError;
    }

    /** Ask for each transaction in turn. {@code start} says where it is in the archive. */
    boolean hasApplied(Opening opening, String start) {
        if (last.isEmpty()) {
            return opening.gtid() != null && applied.lists(opening.gtid());
        }
        last = last.equals(start) ? "" : last;
        return true;
    }

    void requireCaughtUp() {
        if (!last.isEmpty()) {
            throw pastTarget("the transaction at " + last);
        }
    }

    /** The statement that records a transaction, if one is needed. */
    Optional<String> recording(String start) {
        return kept && !byGtid ? Optional.of(update("last_applied = " + Sql.quoted(start))) : Optional.empty();
    }

    /** What the replaying client runs first, so that a later run can wait for its end. */
    String signIn() {
        String update =
                update("state = 'running', client = (%s WHERE ID = CONNECTION_ID())".formatted(CONNECTIONS)) + ";\n";
        return !kept ? "" : byGtid ? "SET sql_log_bin = 0;\n" + update + "SET sql_log_bin = 1;\n" : update;
    }

    /** The server has rejected a statement, so none is in doubt. */
    void markFailed() {
        mark("failed");
    }

    void markReplayed() {
        mark("replayed");
    }

    void delete() {
        write("DROP DATABASE IF EXISTS " + Sql.name(schema));
    }

    private void mark(String state) {
        if (kept) {
            write(update("state = " + Sql.quoted(state)));
        }
    }

    private String update(String assignments) {
        return "UPDATE %s SET %s WHERE id = 1".formatted(table, assignments);
    }

    /** The journal is logged only where logged transactions update it, so that the target's replicas have it too. */
    private void write(String sql) {
        write(session, sql, byGtid);
    }

    private static void write(Session session, String sql, boolean unlogged) {
        if (!unlogged) {
            session.execute(sql);
            return;
        }
        session.execute("SET sql_log_bin = 0");
        try {
            session.execute(sql);
        } finally {
            if (session.isUsable()) {
                session.execute("SET sql_log_bin = 1");
            }
        }
    }

    private String recordedGtids() {
        return session.text(
                session.version().has(Capability.DOMAIN_GTIDS)
                        ? "SELECT @@global.gtid_binlog_state"
                        : "SELECT @@global.gtid_executed");
    }

    /** The client of a killed run goes on until it has used up its input. */
    private void awaitEarlierClient(Job job) {
        long deadline = System.nanoTime() + CLIENT_ENDS.toNanos();
        while (session.column("SELECT client FROM " + table).stream()
                .anyMatch(session.column(CONNECTIONS + " WHERE ID <> CONNECTION_ID()")::contains)) {
            if (System.nanoTime() > deadline) {
                throw Failure.refused(
                        Subject.SERVER, "An earlier replay is still running on the target.", "Wait for it to end.");
            }
            job.sleep(POLL);
        }
    }

    private static Failure pastTarget(String evidence) {
        return Failure.refused(
                Subject.SERVER,
                "The interrupted replay has already applied %s, which this one does not include.".formatted(evidence),
                "Resume with the same %s and selection, or restore again into an empty server."
                        .formatted(Option.UNTIL));
    }

    static Optional<Boolean> hasAccounts(Session session, String backupId) {
        return Target.optional(session, "SELECT accounts FROM " + Sql.name(schema(backupId), "progress")).stream()
                .findFirst()
                .map(row -> row.number(0) == 1);
    }

    private static String schema(String backupId) {
        return PREFIX + Layout.sha256(backupId.getBytes(UTF_8)).substring(0, 16);
    }
}
