package dev.lifeboat.core.compare.undo;

import dev.lifeboat.core.binlog.search.LoggedTransaction;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.compare.SortedRows;
import dev.lifeboat.core.dump.UnlockedReader;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.recovery.Footprint;
import dev.lifeboat.core.recovery.PrivateRecovery;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Gtid;
import dev.lifeboat.core.server.GtidSet;
import dev.lifeboat.core.server.Privileges;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerIdentity;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.StatementLock;
import dev.lifeboat.core.server.UserLock;
import dev.lifeboat.core.sql.Sql;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One undo, as its steps: recover, compare around each transaction, merge with the live rows, and write or apply. */
public final class UndoRun implements AutoCloseable {
    private static final String LOCK = "lifeboat.undo";
    private static final int LOCK_WAIT_SECONDS = 2;

    private final PrivateRecovery recovery;
    private final Server live;
    private final Job job;
    private final List<SortedRows> sorted = new ArrayList<>();
    private @Nullable Session lock;
    private @Nullable StatementLock substitute;

    /** {@code recovery} goes through the transactions, and has not been planned yet. */
    public UndoRun(PrivateRecovery recovery, Server live, Job job) {
        this.recovery = recovery;
        this.live = live;
        this.job = job;
    }

    /** Makes the checks that need no private server. {@code otherServer} takes any server for one that has the transactions. */
    public PrivateRecovery.Plan plan(boolean apply, boolean otherServer) {
        if (!otherServer) {
            requireItsTransactions();
        }
        if (apply) {
            requireWritable();
            lock();
        }
        Set<String> schemas = new TreeSet<>();
        for (Footprint footprint : recovery.footprints()) {
            TransactionEffects.requireReversible(footprint, recovery.saved());
            schemas.addAll(footprint.schemas());
        }
        try (Session session = live.open()) {
            Privileges privileges = Privileges.of(session);
            recovery.footprints().forEach(footprint -> UndoPrivileges.require(privileges, footprint));
        }
        return recovery.plan(schemas::contains, true);
    }

    /** The report lists no more than {@code limit} changes, and as many conflicts. The file has them all. */
    public UndoReport run(Optional<Path> output, boolean apply, long limit) {
        String names = recovery.footprints().stream()
                .map(each -> each.transaction().transaction())
                .collect(Collectors.joining(", "));
        try (UndoScript script = output.map(file -> new UndoScript(file, names)).orElse(null)) {

            UndoTally tally = new UndoTally(limit, conflict -> {
                if (script != null) {
                    script.conflict(conflict);
                }
            });
            TransactionEffects effects = effects(tally);
            UndoPlan plan = merge(effects, tally);
            long token = new SecureRandom().nextLong(1, Long.MAX_VALUE);
            if (script != null) {
                script.write(plan, token, job);
            }
            if (apply) {
                new UndoApplier(plan, effects.concurrentWrites(), live, tally, job).run(token);
            }
            plan.forEachPhase((table, action) -> table.edits(action).forEach(edit -> tally.change(edit.row())));
            return tally.report(plan.created(), plan.suspendedTriggers(), job);
        }
    }

    @Override
    public void close() {
        if (lock != null) {
            lock.close();
        }
        if (substitute != null) {
            substitute.close();
        }
        sorted.forEach(SortedRows::close);
    }

    private TransactionEffects effects(UndoTally tally) {
        recovery.start();
        TransactionEffects effects = new TransactionEffects(recovery, live, this::scratch, tally, job);
        effects.observe();
        recovery.stop();
        Set<String> wholeSchemas = recovery.footprints().stream()
                .flatMap(each -> each.wholeSchemas().stream())
                .collect(Collectors.toSet());
        Set<ObjectName> tables = new TreeSet<>(effects.compared());
        recovery.footprints().forEach(each -> tables.addAll(each.tables()));
        if (!wholeSchemas.isEmpty() || !tables.isEmpty()) {
            recovery.nameOmissions(Selection.exactly(wholeSchemas, tables));
        }
        return effects;
    }

    private UndoPlan merge(TransactionEffects effects, UndoTally tally) {
        try (UnlockedReader reader = new UnlockedReader(live)) {
            return UndoPlan.make(effects, recovery.saved(), reader, this::scratch, tally, job);
        }
    }

    /** On a server with the same tables and another past, such as a test copy or another shard, the merge would be nonsense. */
    private void requireItsTransactions() {
        try (Session session = live.open()) {
            String identity = ServerIdentity.of(session);
            for (Footprint footprint : recovery.footprints()) {
                LoggedTransaction transaction = footprint.transaction();
                if (!identity.equals(transaction.server())
                        && !identity.equals(recovery.backedUpServer())
                        && Gtid.parse(transaction.transaction())
                                .filter(gtid -> hasReplicated(gtid, session))
                                .isEmpty()) {
                    throw Failure.refused(
                            Subject.SERVER,
                            "%s is not the server that logged %s, and no GTID shows that it got that transaction. Nothing was changed."
                                    .formatted(live.settings().address(), transaction.transaction()),
                            "Check the server's address. If it has taken over that server's data, add %s."
                                    .formatted(Option.OTHER_SERVER));
                }
            }
        }
    }

    /** Unrelated MariaDB servers with the same id count the same GTIDs, so a server's own prove nothing. */
    private static boolean hasReplicated(Gtid gtid, Session session) {
        if (gtid.mariaDb() != session.version().has(Capability.DOMAIN_GTIDS)) {
            return false;
        }
        Row state = session.row("SELECT @@global.server_id, "
                + (gtid.mariaDb() ? "CONCAT(@@gtid_binlog_state, ',', @@gtid_slave_pos)" : "@@global.gtid_executed"));
        return !gtid.origin().equals(state.text(0))
                && GtidSet.parse(state.text(1)).lists(gtid);
    }

    /** An administrator could write to a replica, which would then differ from its source. */
    private void requireWritable() {
        try (Session session = live.open()) {
            if (!session.globalVariable("read_only").orElse("OFF").equals("OFF")) {
                throw Failure.refused(
                        Subject.SERVER,
                        live.settings().address() + " is read-only.",
                        "Undo on the primary. Its replicas follow.");
            }
        }
    }

    /** Two at once would each end the other's exemption from triggers, and both insert the rows of a table without a key. */
    private void lock() {
        Session session = live.open(job.uncancellable());
        lock = session;
        session.execute("SET wait_timeout = " + Duration.ofDays(7).toSeconds());
        UserLock answer = UserLock.acquire(session, LOCK, LOCK_WAIT_SECONDS);
        if (answer == UserLock.UNSUPPORTED) {
            substitute =
                    StatementLock.acquire(live, session, LOCK, job).orElseThrow(() -> taken("Wait for it to end."));
        } else if (answer == UserLock.TAKEN) {
            throw taken("Wait for it to end. If its machine has died, end its connection with KILL %d."
                    .formatted(session.number("SELECT IFNULL(IS_USED_LOCK(%s), 0)".formatted(Sql.quoted(LOCK)))));
        }
    }

    private Failure taken(String remedy) {
        return Failure.refused(
                Subject.SERVER,
                "Another undo is being applied to %s. Nothing was changed."
                        .formatted(live.settings().address()),
                remedy);
    }

    private SortedRows scratch() {
        SortedRows rows = new SortedRows(recovery.folder(), job);
        sorted.add(rows);
        return rows;
    }
}
