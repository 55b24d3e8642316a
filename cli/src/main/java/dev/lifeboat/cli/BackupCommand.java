package dev.lifeboat.cli;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.DumpOptions;
import dev.lifeboat.core.dump.ReplicaPosition;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.Backup;
import dev.lifeboat.core.repository.Manifest;
import java.io.PrintWriter;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "backup", description = "Back up a server.")
final class BackupCommand extends Subcommand<Backup.Result> {
    @Option(names = "--name", paramLabel = "NAME", description = "The new backup's name. Default: its kind and time.")
    @Nullable
    String name;

    @Option(names = "--users", description = "Also save accounts, roles and grants.")
    boolean users;

    @Option(
            names = "--max-duration",
            paramLabel = "TIME",
            description = "Fail, and release the server, if reading it takes longer.")
    @Nullable
    Duration maxDuration;

    @Option(
            names = "--lock-wait",
            paramLabel = "TIME",
            description = "How long to keep trying for the snapshot's locks. Default: 15s.")
    Duration lockWait = DumpOptions.DEFAULT_LOCK_WAIT;

    @Mixin
    RepositoryMixin repository;

    @Mixin
    ServerMixin server;

    @Mixin
    SelectionMixin selection;

    @Mixin
    SeriesMixin series;

    @Mixin
    WritingMixin writing;

    @Mixin
    ThreadsMixin threads;

    @Mixin
    MonitoringMixin monitoring;

    @Override
    Backup.Result run(Job job) {
        Selection chosen = selection.selection();
        DumpOptions dump = new DumpOptions(
                chosen, threads.threads().orElseGet(DumpOptions::defaultThreads), users, lockWait, maxDuration);
        return Backup.run(
                new Backup.Options(
                        repository.settings(job),
                        server.server(job),
                        name,
                        series.seriesFor(chosen).orElse(null),
                        dump),
                job);
    }

    @Override
    void print(Backup.Result backup, PrintWriter out) {
        out.printf(
                "Saved %s: %s in %s, %s, %s stored, in %s.%n",
                backup.name(),
                Units.count(backup.tables(), "table"),
                Units.count(backup.schemas(), "schema"),
                Units.count(backup.rows(), "row"),
                Units.size(backup.storedBytes()),
                Units.duration(Duration.between(backup.started(), backup.finished())));
        out.printf(
                "Snapshot: %s, writes paused for %d ms.%n",
                backup.consistency(), backup.writesPaused().toMillis());
        Manifest.Binlog binlog = backup.binlog();
        if (binlog != null) {
            out.println("Binary log: " + position(binlog.file(), binlog.position(), binlog.gtids()));
        }
        for (ReplicaPosition source : backup.sources()) {
            out.printf(
                    "Source %s:%d: %s%n",
                    source.host(), source.port(), position(source.file(), source.position(), source.gtids()));
        }
    }

    private static String position(String file, long offset, String gtids) {
        return file + ":" + offset + (gtids.isEmpty() ? "" : ", GTIDs " + gtids);
    }
}
