package dev.lifeboat.core.binlog;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.server.ChildProcess;
import dev.lifeboat.core.server.ClientOptionFile;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.ServerVersion.Flavour;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.server.VendorPrograms;
import dev.lifeboat.core.sql.Sql;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Replays a plan: from the archive through the vendor's binlog program and client, with nothing on disk between. */
public final class Replayer {
    private static final String REMEDY =
            "The target holds the backup and only a part of what followed it, so do not use it. "
                    + "Remove the cause, and restore again into an empty server or directory.";

    private final Repository repository;
    private final ReplayPlan plan;
    private final Path decoder;
    private final Path client;
    private final Job job;

    /** Fails if the vendor's programs are not there. */
    public Replayer(Repository repository, ReplayPlan plan, VendorPrograms programs, Job job) {
        this.repository = repository;
        this.plan = plan;
        this.job = job;
        this.decoder = programs.require(plan.source.flavour(), "mysqlbinlog", "replay binary logs", job);
        this.client = programs.require(plan.source.flavour(), "mysql", "replay binary logs", job);
    }

    /** Refuses a server that the plan cannot be replayed on. Changes nothing. */
    public void check(ServerSettings target) {
        try (Server server = Server.connect(target, job);
                Session session = server.open();
                ClientOptionFile options = ClientOptionFile.write(target, plan.source.flavour())) {
            TargetCheck.check(plan, session, target.address());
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
            if (onSourcesFiles && version.number() / 100 != plan.source.number() / 100) {
                throw Failure.refused(
                        "%s is %s, and would upgrade the files of %s.".formatted(program, version, plan.source),
                        "Name the folder of the same series with --server-bin.");
            }
        });
    }

    public void replay(ServerSettings target) {
        if (plan.replayed.isEmpty()) {
            return;
        }
        job.phase("Replaying binary logs", plan.summary.bytes());
        try (Server server = Server.connect(target, job);
                Session session = server.open()) {
            boolean keepGtids = TargetCheck.check(plan, session, target.address());
            if (!keepGtids && !plan.gtids.isEmpty()) {
                job.note("The replayed transactions cannot keep their GTIDs on this server.");
            }
            pipe(target, keepGtids);
            if (keepGtids && plan.source.mysql()) {
                String missing = session.text("SELECT GTID_SUBTRACT(%s, @@global.gtid_executed)"
                        .formatted(Sql.literal(plan.gtids.toString())));
                if (!missing.isEmpty()) {
                    throw Failure.failed("The replay ended without executing %s.".formatted(missing), REMEDY);
                }
            }
        } catch (Failure | SqlError e) {
            // By now the backup has been loaded, so nothing counts as a refusal any more.
            Failure failure = Failure.of(e);
            Failure.Kind kind = failure.kind() == Failure.Kind.REFUSED ? Failure.Kind.FAILED : failure.kind();
            throw new Failure(kind, failure.problem(), REMEDY, e);
        }
    }

    private void pipe(ServerSettings target, boolean keepGtids) {
        try (ClientOptionFile options = ClientOptionFile.write(target, plan.source.flavour());
                ChildProcess decoding = ChildProcess.filtering(decoder(keepGtids), job);
                ChildProcess applying = ChildProcess.filtering(client(options), job);
                Workers pumps = new Workers("replay", job)) {
            // The client goes first: at the end of its input it would run half a statement.
            pumps.onAbort(applying::kill);
            pumps.onAbort(decoding::kill);
            pumps.start(() -> {
                try (ArchiveReader reader = new ArchiveReader(repository, plan.chain, plan.start)) {
                    OutputStream events = new BufferedOutputStream(decoding.input(), 64 * Units.KIB);
                    new EventFeed(plan, events, job).write(reader);
                    events.close();
                } catch (IOException e) {
                    throw decoding.failure("stopped reading, with exit status " + decoding.await(), REMEDY)
                            .because(e);
                }
            });
            pumps.start(() -> {
                try {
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
            pumps.join();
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
        if (plan.source.flavour() == Flavour.MARIADB) {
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
