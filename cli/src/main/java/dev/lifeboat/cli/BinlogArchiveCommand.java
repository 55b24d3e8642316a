package dev.lifeboat.cli;

import dev.lifeboat.cli.output.Text;
import dev.lifeboat.core.binlog.archive.Archiver;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.ArchiveBinlogs;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "archive", description = "Ship binary logs to the repository.")
final class BinlogArchiveCommand extends Subcommand<Archiver.Shipped> {
    @Mixin
    RepositoryMixin repository;

    @Mixin
    ServerMixin server;

    @Mixin
    WritingMixin writing;

    /** Archiving runs no vendor program, but takes the flag so that a script can give every command the same ones. */
    @Mixin
    ServerBinMixin serverBin;

    @Mixin
    MonitoringMixin monitoring;

    @Option(names = "--follow", order = 1, description = "Keep running, and ship what is committed.")
    boolean follow;

    @Option(
            names = "--interval",
            paramLabel = "TIME",
            order = 2,
            description = "How often --follow looks. Default: 20s.")
    Duration interval = ArchiveBinlogs.DEFAULT_INTERVAL;

    @Override
    Archiver.Shipped run(Job job) {
        Instant started = job.clock().instant();
        return ArchiveBinlogs.run(
                new ArchiveBinlogs.Options(server.server(job), repository.settings(job), follow, interval),
                () -> monitoring.stillWorking(started, job),
                job);
    }

    @Override
    void print(Archiver.Shipped shipped, PrintWriter out) {
        out.printf(
                "%s Complete up to %s, at %s:%d.%n",
                shipped.rawBytes() == 0
                        ? "The archive is up to date."
                        : "Archived %s of binary logs as %s."
                                .formatted(Units.size(shipped.rawBytes()), Units.size(shipped.storedBytes())),
                Text.time(shipped.until()),
                shipped.file(),
                shipped.position());
    }
}
