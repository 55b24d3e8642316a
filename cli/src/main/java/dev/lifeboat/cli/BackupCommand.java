package dev.lifeboat.cli;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.dump.DumpOptions;
import dev.lifeboat.core.dump.ReplicaPosition;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.Backup;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.RepositorySettings;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "backup", description = "Back up a server.")
final class BackupCommand extends Subcommand<Object> {
    @Option(names = "--name", paramLabel = "NAME", description = "The new backup's name. Default: its kind and time.")
    @Nullable
    String name;

    @Option(
            names = "--users",
            negatable = true,
            description = "Save accounts, roles and grants. Default: in a backup of the whole server.")
    @Nullable
    Boolean users;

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
    @Nullable
    Duration lockWait;

    @Option(
            names = "--max-lag",
            paramLabel = "TIME",
            description = "Refuse a replica that is further behind its source, or has stopped.")
    @Nullable
    Duration maxLag;

    @Mixin
    IncrementMixin increment;

    @Mixin
    PhysicalMixin physical;

    @Mixin
    ServerBinMixin serverBin;

    @Mixin
    RepositoryMixin repository;

    @Mixin
    ServerMixin server;

    @Mixin
    SelectionMixin selection;

    @Mixin
    RowFilterMixin.WithWhere filter;

    @Mixin
    SeriesMixin series;

    @Mixin
    SupersedeMixin supersede;

    @Mixin
    WritingMixin writing;

    @Mixin
    ThreadsMixin threads;

    @Mixin
    MonitoringMixin monitoring;

    @Mixin
    HookMixin hooks;

    @Override
    Object run(Job job) {
        hooks.before(job);
        RepositorySettings storage = supersede.over(repository.settings(job));
        return physical.isChosen(selection.profile(), () -> continuesPhysicalChain(storage, job))
                ? physical(storage, job)
                : logical(storage, job);
    }

    @Override
    void afterwards(Outcome<Object> outcome, Job job) {
        hooks.after(outcome, job);
    }

    /** In release 1.0.0, {@code --incremental} alone meant a physical increment, and scripts may rely on that. */
    private boolean continuesPhysicalChain(RepositorySettings storage, Job job) {
        boolean physicalChain = increment.incremental
                && increment.increments().fullEvery() == null
                && selection.selection().isEverything()
                && Backup.hasOnlyPhysicalBackups(storage, series.series(), job);
        if (physicalChain) {
            job.note("The earlier backups are all physical, so this increment is too.");
        }
        return physicalChain;
    }

    @Override
    void print(Object result, PrintWriter out) {
        if (result instanceof Backup.Result backup) {
            printLogical(backup, out);
        } else {
            out.println(BackupText.stored((BackupSummary) result));
        }
    }

    private BackupSummary physical(RepositorySettings storage, Job job) {
        if (!selection.selection().isEverything() || users != null) {
            throw Failure.usage(
                    "A physical backup is always of the whole server, and takes no selection, filter, --users or --no-users.",
                    "Leave those out, or take a logical backup.");
        }
        return Backup.run(
                new Backup.PhysicalOptions(
                        storage,
                        server.server(job),
                        Optional.ofNullable(name),
                        series.series(),
                        increment.increments(),
                        serverBin.folder(),
                        threads.threads(),
                        physical.programOptions,
                        given().get(Setting.MAX_DURATION),
                        physical.method(profile),
                        given().get(Setting.LOCK_WAIT),
                        given().get(Setting.MAX_LAG)),
                job);
    }

    private Backup.Result logical(RepositorySettings storage, Job job) {
        Selection chosen = selection.selection();
        Settings given = given();
        DumpOptions dump = new DumpOptions(
                chosen,
                threads.threads().orElse(DumpOptions.AUTOMATIC),
                given.get(Setting.USERS).orElse(chosen.isEverything()),
                given.get(Setting.LOCK_WAIT).orElse(DumpOptions.DEFAULT_LOCK_WAIT),
                given.get(Setting.MAX_DURATION).orElse(null));
        return Backup.run(
                new Backup.Options(
                        storage,
                        server.server(job),
                        name,
                        series.seriesFor(chosen).orElse(null),
                        dump,
                        given.get(Setting.MAX_LAG),
                        increment.increments(),
                        increment.key()),
                job);
    }

    private Settings given() {
        return Settings.NONE
                .with(Setting.USERS, users)
                .with(Setting.LOCK_WAIT, lockWait)
                .with(Setting.MAX_DURATION, maxDuration)
                .with(Setting.MAX_LAG, maxLag)
                .over(profile.settings());
    }

    private static void printLogical(Backup.Result backup, PrintWriter out) {
        out.printf(
                "Saved %s: %s in %s, %s, %s stored, in %s.%n",
                backup.name(),
                Units.count(backup.tables(), "table"),
                Units.count(backup.schemas(), "schema"),
                Units.count(backup.rows(), "row"),
                Units.size(backup.storedBytes()),
                Units.duration(Duration.between(backup.started(), backup.finished())));
        if (backup.incremental()) {
            out.printf("Increment of %s: %s was stored already.%n", backup.parent(), Units.size(backup.reusedBytes()));
        }
        if (backup.filtered()) {
            out.println("Filtered: it stands in for no whole backup.");
        }
        out.printf(
                "Snapshot: %s, writes paused for %d ms.%n",
                backup.consistency(), backup.writesPaused().toMillis());
        Manifest.Binlog binlog = backup.binlog();
        if (binlog != null) {
            out.println("Binary log: " + BackupText.binlog(binlog));
        }
        for (ReplicaPosition source : backup.sources()) {
            out.printf(
                    "Source %s:%d: %s%n",
                    source.host(),
                    source.port(),
                    BackupText.binlog(new Manifest.Binlog(source.file(), source.position(), source.gtids())));
        }
    }
}
