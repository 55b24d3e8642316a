package dev.lifeboat.core.compare.undo;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.lifeboat.core.binlog.archive.History;
import dev.lifeboat.core.binlog.archive.UnarchivedLog;
import dev.lifeboat.core.binlog.event.LogEvent;
import dev.lifeboat.core.binlog.event.LoggedStatement;
import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.binlog.event.TableMap;
import dev.lifeboat.core.binlog.replay.ReplayObserver;
import dev.lifeboat.core.binlog.replay.ReplayPlan;
import dev.lifeboat.core.binlog.replay.StatementPreface;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.compare.SortedRows;
import dev.lifeboat.core.dump.UnlockedReader;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.plan.PlanFindings;
import dev.lifeboat.core.recovery.CodeReach;
import dev.lifeboat.core.recovery.Footprint;
import dev.lifeboat.core.recovery.PrivateRecovery;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerIdentity;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.Words;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds which cells were written after the undone transactions, whatever value they were left with. Logged rows show that
 * themselves. Logged statements are replayed on the private server, where triggers note the rows that they reach.
 * Past the archive's end, the live server's own log is read, but not replayed.
 */
final class LaterWrites {
    /** Takes events of the live server's log. Their writes are noted under {@code step}. */
    interface LiveEvents {
        void add(LogEvent event, boolean checksums, int step);
    }

    private final PrivateRecovery recovery;
    private final Server live;
    private final Supplier<SortedRows> scratch;
    private final Job job;
    private final Map<ObjectName, WatchedTable> tables = new LinkedHashMap<>();
    private final Map<ObjectName, ReturnedRows> returned = new LinkedHashMap<>();
    private final Set<WatchedTable> triggered = new HashSet<>();
    private @Nullable CodeReach code;
    private @Nullable CodeReach liveCode;

    LaterWrites(PrivateRecovery recovery, Server live, Supplier<SortedRows> scratch, Job job) {
        this.recovery = recovery;
        this.live = live;
        this.scratch = scratch;
        this.job = job;
    }

    void watch(TableDelta delta) {
        ObjectName table = delta.layout().name();
        // Without a key the journal says what has returned, and nothing has in a table that is still to be created.
        if (delta.deletes() && delta.layout().hasKey() && !returned.containsKey(table)) {
            List<String> columns = liveColumns(table);
            if (!columns.isEmpty()) {
                returned.put(table, new ReturnedRows(delta, columns, scratch.get()));
            }
        }
        if (!delta.overwritten().isEmpty()) {
            tables.computeIfAbsent(
                            table, name -> new WatchedTable(tables.size(), delta, liveColumns(name), scratch.get()))
                    .watch(delta.overwritten());
        }
    }

    /** Replays up to a transaction, which has {@code step} undone ones before it. */
    void advanceTo(Footprint next, int step) {
        if (next.followsStatements() && !tables.isEmpty()) {
            createTriggers(tables.values());
            recovery.advance(preface(step));
        } else {
            recovery.advance();
        }
    }

    /**
     * Goes through the rest of the archive. Names the tables whose later writes it could not follow.
     *
     * @param concurrent takes over where this stops
     */
    void finish(ConcurrentWrites concurrent) {
        if (tables.isEmpty() && returned.isEmpty()) {
            return;
        }
        Scan scan = new Scan(recovery.footprints().size());
        follow(this::doubtAll, () -> scan.archived = recovery.readPastThePoint(scan));
        Set<WatchedTable> reached = scan.reachedByStatements;
        if (reached.stream().anyMatch(table -> table.doubt().isEmpty())) {
            follow(reason -> reached.forEach(table -> table.doubt(reason)), () -> {
                createTriggers(reached);
                recovery.advancePastThePoint(preface(scan.steps));
            });
        }
        if (!triggered.isEmpty()) {
            onPrivateServer(session -> triggered.forEach(table -> {
                table.addNotes(session);
                if (reached.contains(table) && !table.hasTriggers(session)) {
                    table.doubt("it has been replaced");
                }
            }));
        }
        concurrent.begin();
        follow(this::doubtAll, () -> readPastTheArchive(scan));
        scan.unreplayed.forEach(WatchedTable::doubt);
        tables.values().forEach(this::nameDoubt);
        returned.forEach((table, rows) -> rows.doubt()
                .ifPresent(reason -> job.omit(
                        "later deletes from " + table,
                        "a row that an earlier undo put back, and that was deleted since, comes back again: "
                                + reason)));
        List<String> hiding = tables.values().stream()
                .filter(WatchedTable::hidesAssignments)
                .map(table -> table.name().toString())
                .toList();
        if (!hiding.isEmpty()) {
            job.note(
                    "Later updates of %s were logged without their statements. If one also set the transaction's own value again, no log shows that, and the value is reversed."
                            .formatted(PlanFindings.some(hiding)));
        }
    }

    /** Forgets what it has found, and follows these tables through other events. Names those that it newly cannot follow. */
    Map<ObjectName, WatchedTable> followAgain(Set<ObjectName> names, Consumer<LiveEvents> log) {
        tables.keySet().retainAll(names);
        Set<ObjectName> unnamed = Set.copyOf(
                Maps.filterValues(tables, table -> table.doubt().isEmpty()).keySet());
        tables.replaceAll((name, table) -> table.afresh(scratch.get()));
        returned.clear();
        Scan scan = new Scan(0);
        follow(
                this::doubtAll,
                () -> log.accept((event, checksums, step) -> {
                    scan.step = step;
                    scan.addUnarchived(event, checksums);
                }));
        scan.unreplayed
                .keySet()
                .forEach(table -> table.doubt("statements that may set the same columns ran during the undo"));
        Maps.filterKeys(tables, unnamed::contains).values().forEach(this::nameDoubt);
        return tables;
    }

    private void nameDoubt(WatchedTable table) {
        table.doubt()
                .ifPresent(reason -> job.omit(
                        "later writes to " + table.name(),
                        "they are known only by the values that they left, so one of the transaction's own value is reversed with it: "
                                + reason));
    }

    private void readPastTheArchive(Scan scan) {
        History history = scan.lastHistory;
        if (scan.archived == null || history == null) {
            return;
        }
        String lack;
        try (Session session = live.open()) {
            if (UnarchivedLog.isEmpty(session, scan.archived.gtidPosition())) {
                return;
            }
            if (!ServerIdentity.of(session).equals(history.server())) {
                lack = "is of another server";
            } else if (UnarchivedLog.read(live, history, scan::addUnarchived, job)) {
                return;
            } else {
                lack = "the server no longer has the log that follows";
            }
        } catch (SqlError e) {
            lack = "the server's log cannot be read: " + e.words();
        }
        doubtAll("the archive ends at %s, and %s"
                .formatted(history.tail().until().truncatedTo(ChronoUnit.SECONDS), lack));
    }

    /** {@code step} counts the delta's transaction among the undone ones, from 1. */
    TableDelta mark(TableDelta delta, int step) {
        WatchedTable table = tables.get(delta.layout().name());
        ReturnedRows rows = returned.get(delta.layout().name());
        TableDelta marked = table == null ? delta : table.mark(delta, step, scratch.get());
        return rows == null ? marked : rows.mark(marked, step, scratch.get());
    }

    /** Goes by the logged rows, and finds the tables that only a replay can tell about. */
    private final class Scan implements ReplayObserver {
        private final int steps;
        private final Set<WatchedTable> reachedByStatements = new HashSet<>();
        /** Why a statement that may have written to the table is not replayed. */
        private final Map<WatchedTable, String> unreplayed = new HashMap<>();

        private final Map<Long, TableMap> maps = new HashMap<>();
        private Supplier<Optional<SqlText>> statement = Optional::empty;
        private ReturnedRows.Author author = ReturnedRows.Author.UNKNOWN;
        private int step;
        private boolean later;
        private @Nullable History lastHistory;
        /** Null unless the archive could be read to its end. */
        private ReplayPlan.@Nullable Summary archived;

        Scan(int steps) {
            this.steps = steps;
        }

        @Override
        public void begin(Opening opening, History history, Position start, boolean named) {
            step += named ? 1 : 0;
            later = step > 0 && !named;
            lastHistory = history;
            forgetTransaction();
        }

        /** The archive may end inside a transaction, which these then carry on. */
        void addUnarchived(LogEvent event, boolean checksums) {
            if (event.beginsTransaction()) {
                later = true;
                forgetTransaction();
            } else if (event.isStatement() || event.type() == LogEvent.EXECUTE_LOAD) {
                LoggedStatement logged = new LoggedStatement(event, checksums);
                noteReturns(logged);
                noteDeletes(logged);
                passOver(
                        logged,
                        "statements that may set the same columns are not archived yet; run `lifeboat binlog archive` just before an undo");
            } else {
                add(event, checksums);
            }
        }

        @Override
        public void add(LogEvent event, boolean checksums) {
            if (!later) {
                return;
            }
            if (event.type() == LogEvent.TABLE_MAP) {
                maps.put(event.tableId(), new TableMap(event));
            } else if (event.isRows()) {
                TableMap map = maps.get(event.tableId());
                WatchedTable table = map == null ? null : tables.get(map.table());
                if (map != null && table != null) {
                    table.addRows(map, event, checksums, step, statement);
                }
                ReturnedRows rows = map == null ? null : returned.get(map.table());
                if (map != null && rows != null) {
                    rows.addRows(map, event, checksums, step, author);
                }
                if (event.endsStatement()) {
                    forgetStatement();
                }
            } else if (event.isStatement()) {
                LoggedStatement logged = new LoggedStatement(event, checksums);
                noteReturns(logged);
                if (step == steps && !tables.isEmpty()) {
                    noteDeletes(logged);
                    reachedByStatements.addAll(reachedBy(logged).keySet());
                    if (recovery.leavesOut(logged)) {
                        passOver(logged, "statements reach it through stored code, from tables that are not loaded");
                    }
                }
            } else {
                event.annotation(checksums).ifPresent(sql -> {
                    statement = Suppliers.memoize(() -> Optional.of(SqlText.of(sql)));
                    author = ReturnedRows.Author.of(sql);
                });
            }
        }

        private void forgetTransaction() {
            maps.clear();
            forgetStatement();
        }

        private void forgetStatement() {
            statement = Optional::empty;
            author = ReturnedRows.Author.UNKNOWN;
        }

        private void noteReturns(LoggedStatement logged) {
            Words words = logged.words();
            if (words.is("INSERT") && isOwn(logged) && words.seek("INTO")) {
                QualifiedName table = words.name();
                Optional.ofNullable(returned.get(new ObjectName(table.schemaOr(logged.home()), table.name())))
                        .ifPresent(rows -> rows.addStatement(words, step));
            }
        }

        private void noteDeletes(LoggedStatement logged) {
            if (logged.words().is("DELETE", "TRUNCATE", "DROP") && !isOwn(logged)) {
                logged.tables().stream()
                        .map(tables::get)
                        .filter(Objects::nonNull)
                        .forEach(WatchedTable::noteDelete);
            }
        }

        /** Only the live server has the stored code of all schemas. */
        private void passOver(LoggedStatement logged, String reason) {
            if (tables.isEmpty() || logged.kind() != LoggedStatement.Kind.ROWS || isOwn(logged)) {
                return;
            }
            liveCode = liveCode == null ? codeOf(live) : liveCode;
            liveCode.assignments(logged).forEach((name, assigned) -> {
                WatchedTable table = tables.get(name);
                if (table != null && table.mayBeOverwrittenBy(logged, assigned)) {
                    unreplayed.putIfAbsent(table, reason);
                }
            });
        }

        private static boolean isOwn(LoggedStatement logged) {
            return GuardedStatements.isOwn(logged.excerpt(64));
        }
    }

    private StatementPreface preface(int step) {
        return statement -> Optional.of(reachedBy(statement))
                .filter(reached -> !reached.isEmpty())
                .map(reached -> reached.entrySet().stream()
                        .map(each -> ", " + each.getKey().announcement(each.getValue()))
                        .collect(Collectors.joining("", "SET " + WatchedTable.STEP + " = " + step, "")));
    }

    /** With the columns that it may assign to in each. */
    private Map<WatchedTable, Set<String>> reachedBy(LoggedStatement statement) {
        Map<WatchedTable, Set<String>> reached = new HashMap<>();
        if (statement.kind() == LoggedStatement.Kind.DEFINITION) {
            code().learn(statement.text(), statement.home());
        } else if (statement.kind() == LoggedStatement.Kind.ROWS) {
            code().assignments(statement)
                    .forEach((name, assigned) ->
                            Optional.ofNullable(tables.get(name)).ifPresent(table -> reached.put(table, assigned)));
        }
        return reached;
    }

    private CodeReach code() {
        if (code == null) {
            try (Server server = Server.connect(recovery.settings(), job)) {
                code = codeOf(server);
            }
        }
        return code;
    }

    private CodeReach codeOf(Server server) {
        try (UnlockedReader reader = new UnlockedReader(server)) {
            return recovery.reachOf(reader.storedCode(Selection.all(), job.filtered(event -> false)));
        }
    }

    private void createTriggers(Collection<WatchedTable> some) {
        code(); // Before a replay can hold locks on it.
        onPrivateServer(session -> {
            if (triggered.isEmpty()) {
                session.execute("CREATE DATABASE " + Sql.name(WatchedTable.NOTES.schema()));
                session.execute(
                        "CREATE TABLE %s (number INT, step INT, written BLOB, cells LONGBLOB, KEY (number)) ENGINE = InnoDB"
                                .formatted(WatchedTable.NOTES.sql()));
            }
            for (WatchedTable table : some) {
                if (triggered.add(table) && Target.exists(session, table.name())) {
                    table.createTriggers().forEach(session::execute);
                }
            }
        });
    }

    /** What cannot be read or replayed after the transactions is no reason to leave them as they are. */
    private void follow(Consumer<String> doubt, Runnable work) {
        try {
            work.run();
        } catch (Failure | SqlError e) {
            job.checkCancelled();
            doubt.accept(Failure.of(e).problem());
        }
    }

    private void doubtAll(String reason) {
        tables.values().forEach(table -> table.doubt(reason));
        returned.values().forEach(rows -> rows.doubt(reason));
    }

    private void onPrivateServer(Consumer<Session> work) {
        try (Server server = Server.connect(recovery.settings(), job);
                Session session = server.open()) {
            work.accept(session);
        }
    }

    private List<String> liveColumns(ObjectName table) {
        try (Session session = live.open()) {
            return session.column(
                    "SELECT COLUMN_NAME FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s ORDER BY ORDINAL_POSITION"
                            .formatted(Sql.quoted(table.schema()), Sql.quoted(table.name())));
        }
    }
}
