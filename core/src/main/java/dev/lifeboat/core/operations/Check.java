package dev.lifeboat.core.operations;

import com.google.common.base.Suppliers;
import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.binlog.archive.History;
import dev.lifeboat.core.binlog.archive.RecoveryWindow;
import dev.lifeboat.core.binlog.archive.Route;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.physical.XbcloudBackups;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.BackupEntry.State;
import dev.lifeboat.core.repository.EventLog;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Presence;
import dev.lifeboat.core.repository.Proofs;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.repository.StandIns;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells a monitoring system whether the newest backup of each series is recent, present and proven. */
public final class Check {

    /** Null leaves a limit out or, for {@code series}, checks each. */
    public record Options(
            RepositorySettings repository,
            @Nullable String series,
            @Nullable Duration maxAge,
            @Nullable Duration maxDrillAge,
            @Nullable Duration maxBinlogAge) {
        public Options {
            if (maxAge == null && maxDrillAge == null && maxBinlogAge == null) {
                throw Failure.usage(
                        "No limit was given to check against.",
                        "Give one, such as %s 26h, here or in a profile.".formatted(Option.MAX_AGE));
            }
        }
    }

    public enum Subject {
        BACKUP,
        DRILL,
        BINLOG
    }

    /**
     * How one series stands against one limit.
     *
     * @param name the backup or the archive in question, if there is one
     * @param problem null if all is well
     * @param replayProven for a drill, whether it also replayed the binary logs
     */
    public record Finding(
            String series,
            Subject subject,
            @Nullable String name,
            @Nullable Instant time,
            @Nullable Duration age,
            Duration limit,
            @Nullable String problem,
            @Nullable Boolean replayProven) {
        Finding(
                String series,
                Subject subject,
                @Nullable String name,
                @Nullable Instant time,
                @Nullable Duration age,
                Duration limit,
                @Nullable String problem) {
            this(series, subject, name, time, age, limit, problem, null);
        }

        Finding withReplay(boolean proven) {
            return new Finding(series, subject, name, time, age, limit, problem, proven);
        }
    }

    public record Result(boolean ok, List<Finding> findings) {
        public Optional<Failure> verdict() {
            if (ok) {
                return Optional.empty();
            }
            boolean several = findings.stream().map(Finding::series).distinct().count() > 1;
            String problems = findings.stream()
                    .filter(finding -> finding.problem() != null)
                    .map(finding -> (several ? finding.series() + ": " : "") + finding.problem())
                    .collect(Collectors.joining("\n"));
            return Optional.of(Failure.damaged(
                    Failure.Subject.STORAGE,
                    problems,
                    (findings.stream().allMatch(finding -> finding.name() == null)
                                    ? "Check that the repository is the right one and, if it is a folder, mounted. Then find out why the jobs fail."
                                    : "Find out why that job fails or has stopped.")
                            + (several ? " To watch one series alone, add %s.".formatted(Option.SERIES) : "")));
        }
    }

    private final Repository repository;
    private final List<BackupEntry> listing;
    private final StandIns standIns;
    private final Supplier<BinlogArchive> binlogs;
    private final Map<String, BinlogArchive> examined = new ConcurrentHashMap<>();
    private final Instant now;

    private final Supplier<EventLog> events;

    Check(Repository repository, List<BackupEntry> ours, @Nullable String series, Job job) {
        this.repository = repository;
        this.listing = new XbcloudBackups(repository, job).addTo(ours, series);
        this.standIns = new StandIns(listing);
        this.binlogs = Suppliers.memoize(() -> BinlogArchive.overview(repository));
        this.now = job.clock().instant();
        this.events = Suppliers.memoize(repository.events()::snapshot);
    }

    public static Result run(Options options, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            Check check = new Check(repository, repository.list(), options.series(), job);
            List<Finding> findings = new ArrayList<>();
            for (String series : check.series(options.series())) {
                if (options.maxAge() != null) {
                    findings.add(check.backup(series, options.maxAge(), job));
                }
                if (options.maxDrillAge() != null) {
                    findings.add(check.drill(series, options.maxDrillAge()));
                }
                if (options.maxBinlogAge() != null) {
                    findings.add(check.binlog(series, options.maxBinlogAge(), job));
                }
            }
            return new Result(findings.stream().allMatch(finding -> finding.problem() == null), findings);
        }
    }

    /** A series whose every backup failed is checked too, and an empty repository as one nameless series. */
    List<String> series(@Nullable String chosen) {
        if (chosen != null) {
            return List.of(chosen);
        }
        List<String> all = listing.stream()
                .filter(entry -> entry.state() != State.RUNNING)
                .map(BackupEntry::series)
                .filter(name -> !name.isEmpty())
                .distinct()
                .sorted()
                .toList();
        return all.isEmpty() ? List.of("") : all;
    }

    Finding backup(String series, Duration limit, Job job) {
        List<Manifest> checked = complete(series).stream()
                .filter(backup -> !backup.isUnchecked())
                .toList();
        Optional<Manifest> found = checked.stream()
                .filter(backup -> !isInFuture(standIns.finished(backup, now)))
                .findFirst()
                .or(() -> checked.stream().findFirst());
        Optional<Manifest> last = ofSeries(series).stream().findFirst();
        Optional<String> doubt = last.flatMap(backup -> standIns.rivalAsLatest(backup)
                .map(Object::toString)
                .or(() -> backup.isUnchecked()
                        ? Optional.of("came through a pipe, and may be cut short; store it with `put NAME -- COMMAND`")
                        : Optional.empty()));
        Optional<Failure> unreadable = listing.stream()
                .filter(entry -> entry.state() == State.UNREADABLE)
                .filter(entry -> entry.series().isEmpty() || entry.series().equals(series))
                .filter(entry ->
                        found.isEmpty() || entry.started().isAfter(found.get().started()))
                .map(BackupEntry::problem)
                .filter(Objects::nonNull)
                .findFirst();
        if (found.isEmpty()) {
            return new Finding(
                    series,
                    Subject.BACKUP,
                    null,
                    null,
                    null,
                    limit,
                    unreadable
                            .map(Failure::problem)
                            .or(() -> doubt.map(reason -> "The newest backup, %s, %s."
                                    .formatted(last.get().name(), reason)))
                            .orElse("There is no complete backup."));
        }
        Manifest newest = found.get();
        Instant finished = dataTime(newest);
        Lineage lineage = standIns.lineage();
        Optional<String> problem = unreadable
                .map(Failure::problem)
                .or(() -> staleness(newest, limit))
                .or(() -> Presence.damage(repository, lineage, newest).map(Failure::problem))
                .or(() -> Proofs.objection(events.get(), lineage, newest)
                        .map(objection -> "The newest backup, %s, %s.".formatted(newest.name(), objection)));
        if (problem.isEmpty() && newest.lag().filter(Manifest.Lag::stopped).isPresent()) {
            job.omit(newest.name(), "it is of a replica whose replication had stopped, or seemed to");
        }
        doubt.ifPresent(reason -> job.omit(last.get().name(), "it " + reason));
        if (problem.isEmpty()
                && checked.stream()
                        .noneMatch(backup -> backup.skipped() == 0
                                && staleness(backup, limit).isEmpty())) {
            job.omit(
                    newest.name(),
                    "it %s, and no whole backup is recent enough"
                            .formatted(
                                    newest.inXbcloudLayout()
                                            ? "has no .md5 sidecar or holds only some tables"
                                            : "skipped " + Units.count(newest.skipped(), "object")));
        }
        return finding(series, Subject.BACKUP, newest.name(), finished, limit, problem);
    }

    /** A replica's data is older than its backup. That of a stopped one also aged while the backup ran. */
    private Instant dataTime(Manifest backup) {
        boolean stopped = backup.lag().filter(Manifest.Lag::stopped).isPresent();
        return standIns.finished(backup, now)
                .minus(stopped ? Duration.between(backup.started(), backup.finished()) : Duration.ZERO)
                .minusSeconds(backup.lag().map(Manifest.Lag::seconds).orElse(0L));
    }

    private Optional<String> staleness(Manifest backup, Duration limit) {
        String subject = "newest backup, " + backup.name() + ",";
        if (backup.lag().filter(lag -> lag.seconds() == null).isPresent()) {
            return Optional.of(
                    "The %s is of a replica whose replication had stopped or could not be seen, and the age of its data is unknown."
                            .formatted(subject));
        }
        return lateness("The " + subject, standIns.finished(backup, now), limit)
                .or(() -> lateness("The replica's data in the " + subject, dataTime(backup), limit));
    }

    Finding drill(String series, Duration limit) {
        Finding newest = new Finding(series, Subject.DRILL, null, null, null, limit, "No backup has passed a drill.");
        for (Manifest backup : complete(series)) {
            Proofs proofs = Proofs.of(events.get(), backup);
            Instant drilled = proofs.failed() != null ? proofs.failed() : proofs.passed();
            if (drilled != null && (newest.time() == null || drilled.isAfter(newest.time()))) {
                String subject = "The last drill, of " + backup.name() + ",";
                newest = finding(
                                series,
                                Subject.DRILL,
                                backup.name(),
                                drilled,
                                limit,
                                proofs.failed() != null
                                        ? Optional.of(subject + " failed.")
                                        : lateness(subject, drilled, limit))
                        .withReplay(proofs.failed() == null && Proofs.includeReplay(repository, backup, drilled));
            }
        }
        return newest;
    }

    Finding binlog(String series, Duration limit, Job job) {
        Optional<Manifest> backup = complete(series).stream()
                .findFirst()
                .filter(newest -> !newest.server().isEmpty());
        if (backup.filter(Manifest::isFiltered).isPresent()) {
            String problem = "The newest backup, %s, is filtered, so no binary log can be replayed onto it."
                    .formatted(backup.get().name());
            return new Finding(series, Subject.BINLOG, null, null, null, limit, problem);
        }
        BinlogArchive archive = backup.map(this::binlogsAfter).orElseGet(binlogs);
        Optional<Route> route = backup.map(archive::route);
        Optional<History> found = route.isPresent()
                ? route.map(Route::head)
                : archive.current().stream().min(Comparator.comparing(History::archivedAt));
        if (found.isEmpty()) {
            return new Finding(
                    series, Subject.BINLOG, null, null, null, limit, "No binary log of its server is archived.");
        }
        History history = found.get();
        Optional<String> problem = lateness("The archive of binary logs", history.archivedAt(), limit)
                .or(() -> lateness(
                        "The archive is of a replica that has stopped or lags, and its data",
                        history.dataTime(),
                        limit))
                .or(() -> route.map(known -> known.reset() ? "the log was reset" : known.gap())
                        .map(gap -> "The archived binary logs do not lead from %s to the present: %s."
                                .formatted(backup.orElseThrow().name(), gap)));
        route.ifPresent(known -> known.divergences().forEach(job::emit));
        return finding(series, Subject.BINLOG, history.id(), history.dataTime(), limit, problem);
    }

    /** When a backup of the series that is still there last passed a drill. */
    Optional<Instant> lastProven(String series) {
        return complete(series).stream()
                .map(backup -> Proofs.of(events.get(), backup).passed())
                .filter(Objects::nonNull)
                .max(Comparator.naturalOrder());
    }

    Optional<RecoveryWindow> window(Manifest backup) {
        return backup.inXbcloudLayout()
                ? Optional.empty()
                : binlogsAfter(backup).window(backup);
    }

    private BinlogArchive binlogsAfter(Manifest backup) {
        return examined.computeIfAbsent(backup.name(), name -> binlogs.get().examinedFor(backup));
    }

    private Finding finding(
            String series, Subject subject, String name, Instant time, Duration limit, Optional<String> problem) {
        return new Finding(series, subject, name, time, age(time), limit, problem.orElse(null));
    }

    private Optional<String> lateness(String subject, Instant time, Duration limit) {
        if (isInFuture(time)) {
            return Optional.of(subject + " is dated in the future, so a clock is wrong.");
        }
        return age(time).compareTo(limit) > 0
                ? Optional.of("%s is %s old; the limit is %s."
                        .formatted(subject, Units.duration(age(time)), Units.duration(limit)))
                : Optional.empty();
    }

    private Duration age(Instant time) {
        return time.isAfter(now) ? Duration.ZERO : Duration.between(time, now);
    }

    private boolean isInFuture(Instant time) {
        return time.isAfter(now.plus(Manifest.CLOCK_SLACK));
    }

    /** The backups of the data that the series is of, newest first. */
    private List<Manifest> complete(String series) {
        return ofSeries(series).stream()
                .filter(backup -> standIns.rival(backup).isEmpty())
                .toList();
    }

    /** Newest first. A plain stream that shares a series with backups of a server does not stand in for them. */
    List<Manifest> ofSeries(String series) {
        boolean ofServer = listing.stream()
                .anyMatch(entry -> entry.series().equals(series) && entry.kind() != Manifest.Kind.STREAM);
        return standIns.newestFirst().stream()
                .filter(backup -> backup.series().equals(series))
                .filter(backup -> !ofServer || backup.kind() != Manifest.Kind.STREAM)
                .toList();
    }
}
