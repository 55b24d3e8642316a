package dev.lifeboat.core.recovery;

import com.google.common.base.Suppliers;
import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.binlog.replay.HeldEvents;
import dev.lifeboat.core.binlog.replay.RecoveryTarget;
import dev.lifeboat.core.binlog.replay.ReplayObserver;
import dev.lifeboat.core.binlog.replay.ReplayPlan;
import dev.lifeboat.core.binlog.replay.ReplayPlanner;
import dev.lifeboat.core.binlog.replay.Scope;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.logical.AppliedPosition;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.physical.ChunkedStream;
import dev.lifeboat.core.physical.StoredStream;
import dev.lifeboat.core.physical.XbcloudBackups;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.StandIns;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A backup of either kind, and the archived binary logs from there up to a point. It is resolved once, so that every
 * step of a restore means the same backup by {@code latest}, and serves for as long as its repository is open.
 */
public record RecoveryPoint(Repository repository, Manifest backup, Optional<RecoveryTarget> until) {
    /**
     * Finds the backup.
     *
     * @param name a backup's name, or {@code latest}, which with {@code until} is the newest before that point
     * @param physicalToo whether {@code latest} may be a physical backup, which a running server cannot take
     */
    public static RecoveryPoint resolve(
            Repository repository,
            String name,
            Optional<String> series,
            Optional<RecoveryTarget> until,
            boolean physicalToo,
            Job job) {
        Predicate<Manifest.Kind> usable =
                kind -> kind == Manifest.Kind.LOGICAL || (physicalToo && kind == Manifest.Kind.PHYSICAL);
        Manifest backup = physicalToo && until.isEmpty()
                ? new XbcloudBackups(repository, job).resolveAny(name, series, usable)
                : repository.resolve(name, series.orElse(null), usable);
        if (name.equals(Layout.LATEST)
                && until.isPresent()
                && !precedes(until.get(), repository).test(backup)) {
            backup = newestBefore(until.get(), repository, backup.series(), usable)
                    .orElse(backup);
        }
        if (until.isPresent() && backup.isFiltered()) {
            throw Failure.refused(
                    Subject.INPUT,
                    "Backup %s is filtered, and binary logs cannot be replayed onto some of the rows."
                            .formatted(backup.name()),
                    "Use a whole backup, or leave out %s.".formatted(Option.UNTIL));
        }
        if (until.isEmpty()) {
            backup.lag()
                    .filter(lag -> lag.stopped() || !Objects.equals(lag.seconds(), 0L))
                    .ifPresent(lag -> job.note("The backup is of a replica whose data was %s."
                            .formatted(Optional.ofNullable(lag.seconds())
                                    .map(seconds -> Units.duration(Duration.ofSeconds(seconds)) + " old")
                                    .orElse("of unknown age"))));
        }
        return new RecoveryPoint(repository, backup, until);
    }

    /** For some schemas or tables, which cost far less to get from a logical backup: a physical one is the second choice. */
    public static RecoveryPoint resolveForPart(
            Repository repository, String name, Optional<String> series, Optional<RecoveryTarget> until, Job job) {
        boolean logical = name.equals(Layout.LATEST)
                && new Lineage(repository.list())
                        .backups().stream()
                                .filter(backup -> backup.kind() == Manifest.Kind.LOGICAL
                                        && !backup.isFiltered()
                                        && series.map(backup.series()::equals).orElse(true))
                                .anyMatch(until.map(point -> precedes(point, repository))
                                        .orElse(backup -> true));
        return resolve(repository, name, series, until, !logical, job);
    }

    /** {@code events} are those that are held back during the replay, if any are. */
    ReplayPlan planReplay(Scope scope, @Nullable HeldEvents events, ReplayObserver observer, Job job) {
        AppliedPosition applied =
                isLogical() ? AppliedPosition.of(LogicalBackup.open(repository, backup)) : AppliedPosition.of(backup);
        return ReplayPlanner.plan(repository, backup, applied, until.orElseThrow(), scope, events, observer, job);
    }

    public boolean isLogical() {
        return backup.kind() == Manifest.Kind.LOGICAL;
    }

    /** The physical backup after those that it builds on, each with a lease. */
    public List<StoredStream> chain(Job job) {
        if (backup.inXbcloudLayout()) {
            return new XbcloudBackups(repository, job).chain(backup);
        }
        if (backup.physical() == null) {
            throw Failure.usage(
                    "Backup %s is not a physical backup.".formatted(backup.name()),
                    "`lifeboat get` gives back a stream as it was stored.");
        }
        List<Manifest> chain =
                backup.isIncrement() ? new Lineage(repository.list()).requireIntact(backup) : List.of(backup);
        return chain.stream()
                .<StoredStream>map(link -> new ChunkedStream(repository.read(link), job))
                .toList();
    }

    /** By the time that a loss is noticed, the newest backup has often been taken after it. */
    private static Optional<Manifest> newestBefore(
            RecoveryTarget until, Repository repository, String series, Predicate<Manifest.Kind> usable) {
        StandIns standIns = new StandIns(repository.list());
        return standIns.lineage().backups().stream()
                .filter(backup -> backup.series().equals(series)
                        && standIns.rival(backup).isEmpty()
                        && usable.test(backup.kind()))
                .filter(precedes(until, repository))
                .reduce((older, newer) -> newer);
    }

    private static Predicate<Manifest> precedes(RecoveryTarget until, Repository repository) {
        Supplier<BinlogArchive> archive = Suppliers.memoize(() -> BinlogArchive.read(repository));
        return backup -> until.follows(backup, () -> archive.get().route(backup));
    }
}
