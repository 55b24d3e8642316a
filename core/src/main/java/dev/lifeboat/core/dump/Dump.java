package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Account;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one snapshot of a server: the rows into a sink, and the definitions into its result. */
public final class Dump {
    private static final int MOST_ATTEMPTS = 3;

    /** What was saved, and of which moment. {@code catalog} has no tables. */
    public record Result(
            Consistency consistency,
            Instant time,
            Duration pause,
            Manifest.@Nullable Binlog binlog,
            List<ReplicaPosition> sources,
            Manifest.Replication replication,
            Catalog catalog,
            List<StoredTable> tables,
            ServerEnvironment environment) {}

    /** A snapshot with the objects that it holds. */
    private record Moment(Inventory inventory, List<TableToDump> tables, Snapshot snapshot, String quietSince) {}

    private final Sessions sessions;
    private final DumpOptions options;
    private final int threads;
    private final ChunkSink sink;
    private final Job job;
    private final Watchdog watchdog = new Watchdog();
    private final List<TableReader> readers = new CopyOnWriteArrayList<>();

    private Dump(Sessions sessions, DumpOptions options, int threads, ChunkSink sink, Job job) {
        this.sessions = sessions;
        this.options = options;
        this.threads = threads;
        this.sink = sink;
        this.job = job;
    }

    /** Refuses a selection that matches nothing or has a bad condition, which is best known before a backup is begun. */
    public static void check(Session session, Selection selection) {
        Inventory.requireMatches(session, selection);
        SelectionChecks.requireValidConditions(session, selection);
    }

    /** One attempt, of any duration. A backup goes through {@link DumpAttempts}. */
    public static Result run(Server server, DumpOptions options, ChunkSink sink, Job job) {
        AtomicReference<Result> read = new AtomicReference<>();
        try (Sessions sessions = new Sessions(server);
                Workers workers = new Workers("dump", job)) {
            Dump dump = new Dump(sessions, options, options.readers(server.settings()), sink, job);
            workers.onAbort(sessions::abort);

            workers.start(() -> read.set(dump.read(workers)));
            workers.join();
        }
        return Objects.requireNonNull(read.get());
    }

    private Result read(Workers workers) {
        job.phase("Taking a snapshot", 0);
        Session helper = sessions.open();
        ServerEnvironment environment = environment(helper);
        Session watcher = sessions.open();
        boolean seesOthers = new OtherSessions(helper, sessions).seesOthers();
        List<Session> connections =
                Stream.generate(sessions::open).limit(threads).toList();
        DdlGuard guard = DdlGuard.open(sessions, options.lockWait());
        workers.start(() ->
                watchdog.watch(watcher, new OtherSessions(watcher, sessions), seesOthers, guard, () -> held(guard)));

        SnapshotTaker taker = new SnapshotTaker(sessions, helper, connections, seesOthers, job);
        Moment moment = capture(helper, guard, taker);
        Snapshot snapshot = moment.snapshot();
        Manifest.Replication replication =
                Positions.replication(snapshot.readers().get(0), snapshot.sources());
        snapshot.readers().forEach(guard::admit);
        explain(snapshot, taker, helper);
        HiddenObjects.report(helper, moment.inventory(), options.selection(), job);
        ReplicaFilters.read(helper)
                .report(
                        options.selection(),
                        moment.inventory().schemaCollations().keySet(),
                        moment.inventory().tableNames(),
                        job);
        List<Account> accounts = options.users() ? AccountReader.read(helper, job) : List.of();
        Catalog catalog = new StoredCode(helper, options.selection(), job).read(moment.inventory(), accounts);

        SelectionChecks.reportExcludedButUsed(helper, catalog, options.selection(), job);
        List<StoredTable> tables = copyTables(moment, helper, guard);
        guard.confirm();
        watchdog.stop();
        RowsElsewhere.report(tables, table -> true, job);
        Set<ObjectName> saved =
                tables.stream().map(stored -> stored.table().name()).collect(Collectors.toSet());
        return new Result(
                snapshot.consistency(),
                snapshot.time(),
                snapshot.pause(),
                snapshot.binlog(),
                snapshot.sources(),
                replication,
                catalog.withTriggers(catalog.triggers().stream()
                        .filter(trigger -> saved.contains(trigger.table()))
                        .toList()),
                tables,
                environment);
    }

    /** Like the accounts, it is in the {@code mysql} schema, and is missed only where they are wanted. */
    private ServerEnvironment environment(Session helper) {
        ServerEnvironment environment = ServerEnvironment.read(helper);
        if (options.users() && options.selection().isEverything()) {
            environment
                    .unread()
                    .forEach(part ->
                            job.omit(OmissionScope.ENVIRONMENT + part, "Not saved: the account may not read them."));
        }
        return environment;
    }

    /** Columns and keys are read before the snapshot, so that writes are paused for no longer with more tables. */
    private Moment capture(Session helper, DdlGuard guard, SnapshotTaker taker) {
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            Inventory inventory = Inventory.read(helper, options.selection());
            guard.protect(inventory.tableNames());
            List<TableToDump> tables =
                    TableToDump.readAll(helper, inventory, options.selection().filter());
            String quietSince = helper.text("SELECT NOW() - INTERVAL 2 SECOND");
            Snapshot snapshot = taker.take(tables, options.lockWait());
            if (guard.coversWholeInstance() || inventory.isCurrent(helper, options.selection())) {
                return new Moment(inventory, tables, snapshot, quietSince);
            }
        }
        throw Failure.failed(
                Subject.SERVER,
                "Tables kept being created or dropped while the snapshot was taken.",
                "Leave scratch tables out with %s, or run the backup at a quieter time.".formatted(Option.EXCLUDE));
    }

    private void explain(Snapshot snapshot, SnapshotTaker taker, Session helper) {
        if (snapshot.readers().size() < threads) {
            job.warn(
                    "Writes could not be paused (%s), so one connection reads every table. The backup is consistent, but slower."
                            .formatted(taker.obstacles()));
        }
        if (snapshot.binlog() == null
                && helper.globalVariable("log_bin").orElse("").equals("ON")) {
            job.warn(
                    "The snapshot's position in the binary log is unknown, so this backup cannot start a replica or a recovery to a point in time. That needs REPLICATION CLIENT, and RELOAD or LOCK TABLES.");
        }
        snapshot.sources().stream()
                .filter(source -> !source.exact())
                .forEach(source -> job.warn(
                        "The position in the binary log of source %s may be too early, because its changes are applied in parallel. Replicate by GTID from this backup."
                                .formatted(source.host())));
    }

    private List<StoredTable> copyTables(Moment moment, Session helper, DdlGuard guard) {
        List<Session> connections = moment.snapshot().readers();
        List<TableCopy> copies = new ArrayList<>();
        for (TableToDump source : moment.tables()) {
            copies.add(new TableCopy(
                    source,
                    copies.size() + 1,
                    new Ranges(source, connections.size(), sink.chunkSize(), sink.earlierCuts(source.name()))));
        }
        job.phase(
                "Saving rows",
                moment.tables().stream()
                        .mapToLong(source -> source.estimatedRows() + 1)
                        .sum());
        TableReader.Shared shared = new TableReader.Shared(
                moment.snapshot(),
                new CopyQueue(copies, connections.size()),
                sink,
                new EnumMembers(helper),
                moment.quietSince(),
                guard.isSharedByReaders());
        connections.forEach(session -> readers.add(new TableReader(session, shared, job)));
        try (Workers workers = new Workers("reader", job)) {
            workers.onAbort(() -> connections.forEach(Session::abort));
            readers.forEach(reader -> workers.start(reader::run));
            workers.join();
        }
        int lost = shared.queue().lostReaders();
        if (lost > 0) {
            job.warn("Lost %d of %s. The others held the same snapshot, and read what was left."
                    .formatted(lost, Units.count(connections.size(), "reading connection")));
        }
        return copies.stream().flatMap(copy -> copy.stored().stream()).toList();
    }

    private List<ObjectName> held(DdlGuard guard) {
        return guard.coversWholeInstance()
                ? readers.stream().flatMap(reader -> reader.current().stream()).toList()
                : guard.held();
    }
}
