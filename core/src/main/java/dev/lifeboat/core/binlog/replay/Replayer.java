package dev.lifeboat.core.binlog.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.io.ChildProcess;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.load.RestoreEngine;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Cluster;
import dev.lifeboat.core.server.GtidSet;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.vendor.ClientOptionFile;
import dev.lifeboat.core.vendor.VendorClient;
import dev.lifeboat.core.vendor.VendorPrograms;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Replays a plan: from the archive through the vendor's binlog program and client, with nothing on disk between. */
public final class Replayer {
    private static final String REMEDY =
            "The target holds the backup and only a part of what followed it, so do not use it. "
                    + "Remove the cause, and restore again into an empty server or directory.";

    private static final String RESUME =
            "The target holds the backup and only a part of what followed it, so do not use it yet. "
                    + "Remove the cause. " + RestoreEngine.RESUME_ADVICE;

    /** Limits that a server sets for its applications' sessions, and that would stop a replay part of the way. */
    private static final String NO_LIMITS = """
            SET sql_safe_updates = 0, sql_big_selects = 1, wait_timeout = 28800;
            /*M! SET max_statement_time = 0, idle_transaction_timeout = 0, idle_write_transaction_timeout = 0, idle_readonly_transaction_timeout = 0 */;
            SET SESSION TRANSACTION READ WRITE;
            """;

    /**
     * How to replay.
     *
     * @param resume whether an interrupted replay is carried on
     * @param throwaway whether the target is a private server, whose files are given up if the replay fails
     * @param enableEvents whether the events that were enabled on the source are enabled in the end
     * @param seedReplica whether the target is to follow the source from where the replay ends
     */
    public record Options(
            boolean resume,
            boolean throwaway,
            boolean enableEvents,
            boolean seedReplica,
            ServerEnvironment source,
            StatementPreface preface) {}

    private final Repository repository;
    private final ReplayPlan plan;
    private final Path decoder;
    private final Path client;
    private final Job job;

    private Replayer(Replayer whole, ReplayPlan step) {
        this.repository = whole.repository;
        this.plan = step;
        this.job = whole.job;
        this.decoder = whole.decoder;
        this.client = whole.client;
    }

    /** Fails if the vendor's programs are not there. */
    public Replayer(Repository repository, ReplayPlan plan, VendorPrograms programs, Job job) {
        this.repository = repository;
        this.plan = plan;
        this.job = job;
        this.decoder = programs.require(plan.source.flavour(), "mysqlbinlog", "replay binary logs", job);
        this.client = programs.require(plan.source.flavour(), "mysql", "replay binary logs", job);
    }

    /** One for each of the plan's {@linkplain ReplayPlan#steps() steps}. */
    public List<Replayer> steps() {
        return plan.steps().stream().map(step -> new Replayer(this, step)).toList();
    }

    /** Whether the server holds the backup and an unfinished replay. */
    public boolean wasInterrupted(ServerSettings target) {
        try (Server server = Server.connect(target, job);
                Session session = server.open()) {
            return ReplayJournal.exists(session, plan);
        }
    }

    /**
     * Removes the journals of the unfinished replays into any schema of these tables, which are about to be loaded anew.
     * Resuming such a replay would pass over transactions that the new rows lack.
     */
    public static void forgetUnfinished(ServerSettings target, List<String> tables, Job job) {
        Set<String> schemas = tables.stream()
                .flatMap(table -> ObjectName.parse(table).stream())
                .map(ObjectName::schema)
                .collect(Collectors.toSet());
        try (Server server = Server.connect(target, job);
                Session session = server.open()) {
            ReplayJournal.deleteAllOf(schemas, session);
        }
    }

    /** Whether an unfinished replay of this backup includes the accounts. Empty if the server holds none. */
    public static Optional<Boolean> unfinishedHasAccounts(Session session, Manifest backup) {
        return ReplayJournal.hasAccounts(session, backup.id());
    }

    /** Refuses a server that the plan cannot be replayed on. Changes nothing. */
    public void check(ServerSettings target, boolean resume) {
        try (Server server = Server.connect(target, job);
                Session session = server.open();
                ClientOptionFile options = ClientOptionFile.write(target, plan.source.flavour())) {
            TargetCheck.check(plan, session, target.address(), resume);
            if (resume) {
                journal(session).resume(plan, job);
            }
            ChildProcess.run(
                    client(options, "--execute=DO 0"),
                    "Check that it can reach the server with the same options.",
                    job);
        }
    }

    /** Refuses a server program that is not of the source's series: it would fail on the files, or upgrade them. */
    public void checkServerProgram(VendorPrograms programs, boolean onSourcesFiles) {
        Path program =
                programs.require(plan.source.flavour(), "mysqld", "replay binary logs into a data directory", job);
        VendorPrograms.version(program, job).ifPresent(version -> {
            TargetCheck.requireVersion(plan.source, version, program.toString());
            if (onSourcesFiles && !version.isSameSeries(plan.source)) {
                throw Failure.refused(
                        Subject.DISK,
                        "%s is %s, and would upgrade the files of %s.".formatted(program, version, plan.source),
                        "Name the folder of the same series with %s.".formatted(Option.SERVER_BIN));
            }
        });
    }

    public void replay(ServerSettings target, Options options) {
        job.phase("Replaying binary logs", plan.summary.bytes());
        ReplayJournal journal = null;
        try (Server server = Server.connect(target, job);
                Session session = server.open()) {
            journal = journal(session);
            if (options.resume()) {
                journal.resume(plan, job);
            } else if (!options.throwaway()) {
                journal.begin(job);
            }
            if (plan.summary.transactions() > 0 && !journal.isReplayed()) {
                TargetCheck.check(plan, session, target.address(), options.resume());
                apply(server, session, journal, options);
            }
            journal.markReplayed();
            if (!plan.intermediate) {
                finish(session, options);
            }
            if (journal.isKept()) {
                journal.delete();
            }
        } catch (Failure | SqlError e) {
            // By now the backup has been loaded, so nothing counts as a refusal any more.
            Failure failure = Failure.of(e);
            Failure.Kind kind = failure.kind() == Failure.Kind.REFUSED ? Failure.Kind.FAILED : failure.kind();
            throw new Failure(
                    Failure.Subject.SERVER,
                    kind,
                    failure.problem(),
                    journal != null && journal.isKept() ? RESUME : REMEDY,
                    e);
        }
    }

    private ReplayJournal journal(Session session) {
        return new ReplayJournal(session, plan, TargetCheck.recordsGtids(plan, session));
    }

    private void apply(Server server, Session session, ReplayJournal journal, Options options) {
        boolean keepGtids = TargetCheck.keepsGtids(plan, session);
        if (!keepGtids && options.seedReplica() && !plan.gtids.isEmpty()) {
            job.omit(
                    "the GTIDs " + plan.gtids.describe(),
                    "this server cannot record them, so as a replica it would apply them again");
        } else if (!keepGtids && !plan.gtids.isEmpty()) {
            job.note("The replayed transactions cannot keep their GTIDs on this server.");
        }
        Set<String> schemas = Set.copyOf(session.column("SHOW DATABASES"));
        pipe(
                server,
                keepGtids,
                journal,
                ReplayNeeds.sessionSettings(options.source(), session),
                events -> new EventFeed(plan, journal, schemas, options.preface(), events, job));
        if (keepGtids && plan.source.has(Capability.UUID_GTIDS)) {
            GtidSet missing = plan.gtids.minus(GtidSet.parse(session.text("SELECT @@global.gtid_executed")));
            if (!missing.isEmpty()) {
                throw Failure.failed(
                        Subject.SERVER, "The replay ended without executing %s.".formatted(missing.describe()), REMEDY);
            }
        }
    }

    /** The load makes every table InnoDB, but the log's definitions are replayed as they are. */
    private void nameTablesOfOneNode(Session session) {
        if (plan.summary.transactions() == 0 || !Cluster.of(session).equals(Optional.of(Cluster.GALERA))) {
            return;
        }
        for (String schema : Objects.requireNonNullElse(plan.scope.restored(), List.<String>of())) {
            session.query("SELECT TABLE_NAME, ENGINE FROM information_schema.TABLES WHERE ENGINE <> 'InnoDB'"
                            + " AND TABLE_SCHEMA = " + Sql.quoted(schema))
                    .forEach(table -> job.omit(
                            new ObjectName(schema, table.text(0)).toString(),
                            "Galera does not replicate the rows of %s, so those that were replayed reach this node only"
                                    .formatted(table.text(1))));
        }
    }

    private void finish(Session session, Options options) {
        nameTablesOfOneNode(session);
        if (options.throwaway()) {
            rollBackPrepared(session);
        }
        if (plan.source.has(Capability.DOMAIN_GTIDS)
                && (options.seedReplica() || options.throwaway())
                && !plan.summary.gtidPosition().isEmpty()) {
            session.execute("SET GLOBAL gtid_slave_pos = " + Sql.quoted(plan.summary.gtidPosition()));
        }
        if (plan.events != null && options.enableEvents()) {
            String status = "ENABLE";
            if (options.seedReplica()) {
                session.execute("SET sql_log_bin = 0");
                status = session.version().disableOnReplica();
            }
            plan.events.release(
                    session, status, Objects.requireNonNullElse(plan.summary.lastCommit(), plan.snapshot), job);
            if (options.seedReplica()) {
                session.execute("SET sql_log_bin = 1");
            }
        }
    }

    /** A physical backup brings along what was prepared while it ran, and that would keep its rows locked. */
    private void rollBackPrepared(Session session) {
        for (Row row : session.query("XA RECOVER")) {
            byte[] data = row.bytes(3);
            int split = (int) row.number(1);
            HexFormat hex = HexFormat.of();
            String xid = "X'%s',X'%s',%d"
                    .formatted(hex.formatHex(data, 0, split), hex.formatHex(data, split, data.length), row.number(0));
            session.execute("XA ROLLBACK " + xid);
            job.emit(PreparedTransactions.rolledBack(xid));
        }
    }

    private void pipe(
            Server server,
            boolean keepGtids,
            ReplayJournal journal,
            String settings,
            Function<OutputStream, EventFeed> feed) {
        try (VendorClient connected = VendorClient.connect(server, options -> client(options), job);
                ChildProcess decoding = ChildProcess.filtering(decoder(keepGtids), job);
                Workers pumps = new Workers("replay", job)) {
            ChildProcess applying = connected.process();
            // The client goes first: at the end of its input it would run half a statement.
            pumps.onAbort(applying::kill);
            pumps.onAbort(decoding::kill);
            pumps.start(() -> {
                try {
                    OutputStream events = new BufferedOutputStream(decoding.input(), 64 * Units.KIB);
                    feed.apply(events).write(repository);
                    events.close();
                } catch (IOException e) {
                    throw decoding.failure("stopped reading, with exit status " + decoding.await(), REMEDY)
                            .because(e);
                }
            });
            pumps.start(() -> {
                try {
                    applying.input().write((NO_LIMITS + settings + journal.signIn()).getBytes(UTF_8));
                    decoding.output().transferTo(applying.input());
                    decoding.succeed(REMEDY);
                    requireNoErrors(decoding);
                    applying.input().close();
                } catch (IOException e) {
                    throw applying.failure("stopped reading, with exit status " + applying.await(), REMEDY)
                            .because(e);
                }
            });
            pumps.start(() -> {
                applying.output().transferTo(OutputStream.nullOutputStream());
                applying.succeed(REMEDY);
            });
            try {
                pumps.join();
            } catch (Failure e) {
                // After the client's own errors, a shutdown or a KILL, nobody knows what became of the statement.
                if (applying.messages().stream()
                        .anyMatch(line -> line.matches("ERROR (?!2\\d{3}|1053|1317|1927)\\d+ .*"))) {
                    journal.markFailed();
                }
                throw e;
            }
        }
    }

    /** An event that could not be read is a lost transaction, whatever the exit status. */
    private static void requireNoErrors(ChildProcess decoding) {
        if (decoding.messages().stream().anyMatch(line -> line.startsWith("ERROR"))) {
            throw decoding.failure("could not read every event", REMEDY);
        }
    }

    private List<String> decoder(boolean keepGtids) {
        List<String> command = new ArrayList<>(List.of(decoder.toString(), "--no-defaults"));
        if (plan.source.has(Capability.DOMAIN_GTIDS)) {
            command.add("--loose-skip-gtid-strict-mode"); // It would take the transactions that we skip for a fault.
        } else if (!keepGtids) {
            command.add("--skip-gtids");
        }
        command.add("-");
        return command;
    }

    private List<String> client(ClientOptionFile options, String... more) {
        List<String> command = new ArrayList<>(List.of(client.toString(), options.argument()));
        command.addAll(List.of("--batch", "--binary-mode", "--comments", "--skip-reconnect", "--local-infile=0"));
        command.addAll(List.of("--max-allowed-packet=1G", "--default-character-set=utf8mb4"));
        command.addAll(List.of(more));
        return command;
    }
}
