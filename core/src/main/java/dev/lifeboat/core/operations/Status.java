package dev.lifeboat.core.operations;

import com.google.common.collect.Comparators;
import dev.lifeboat.core.binlog.archive.RecoveryWindow;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.transfer.Transfer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts {@link Check}'s questions to many repositories at once. It needs no key, and writes nothing. */
public final class Status {
    /** An answer soon is worth more here than one from every repository. */
    public static final int RETRIES = 2;

    private static final Duration NO_LIMIT = ChronoUnit.FOREVER.getDuration();

    private static final int FEWEST_FOR_A_RHYTHM = 3;
    /** Enough to take in a weekend. */
    private static final int LAST_BACKUPS = 8;

    private static final int MISSED_RUNS = 3;

    /** Null leaves a limit out. */
    public record Limits(
            @Nullable Duration maxAge,
            @Nullable Duration maxDrillAge,
            @Nullable Duration maxBinlogAge) {}

    /**
     * How one series stands.
     *
     * @param lastBackup when the newest backup finished
     * @param storedBytes of all the complete backups of the series
     * @param recoverableUntil how far archived binary logs carry the newest backup
     * @param problems why it is not healthy
     * @param omissions what would make {@code check} exit 3
     */
    public record Line(
            String repository,
            String series,
            @Nullable String profile,
            boolean healthy,
            @Nullable String newest,
            @Nullable Instant lastBackup,
            @Nullable Instant lastProven,
            @Nullable Instant recoverableUntil,
            int backups,
            long storedBytes,
            List<String> problems,
            List<Event.Omission> omissions) {}

    /** A series that is to be reported on, whether or not it has any backup. */
    private record Watched(
            String location, String series, @Nullable String profile, Limits limits) {
        Line failed(String problem) {
            return new Line(
                    location, series, profile, false, null, null, null, null, 0, 0, List.of(problem), List.of());
        }
    }

    private final Queue<Line> lines = new ConcurrentLinkedQueue<>();
    private final Job job;

    private Status(Job job) {
        this.job = job;
    }

    public static Limits limits(Settings settings) {
        return new Limits(
                settings.get(Setting.MAX_AGE).orElse(null),
                settings.get(Setting.MAX_DRILL_AGE).orElse(null),
                settings.get(Setting.MAX_BINLOG_AGE).orElse(null));
    }

    /** Every series of every repository at or below the location; with {@code series}, that one in each. */
    public static List<Line> below(RepositorySettings place, @Nullable String series, Limits limits, Job job) {
        Status status = new Status(job);
        try (Transfer root = Transfer.open(place.storage(), place.transfer(), job);
                Workers workers = new Workers("status", job)) {
            List<RepositorySearch.Found> found = RepositorySearch.run(root, job);
            if (found.isEmpty()) {
                status.lines.add(
                        new Watched(root.location().toString(), Objects.requireNonNullElse(series, ""), null, limits)
                                .failed("There is no backup here, or below."));
            }
            workers.startEach(found, RepositorySearch.AT_ONCE, repository -> {
                String location = repository.storage().location().toString();
                Watched all = new Watched(location, Objects.requireNonNullElse(series, ""), null, limits);
                if (repository.problem() != null) {
                    status.lines.add(all.failed(repository.problem().problem()));
                    return;
                }
                status.read(
                        repository.storage(),
                        place,
                        List.of(all),
                        check -> check.series(series).stream()
                                .map(name -> new Watched(location, name, null, limits))
                                .toList());
            });
            workers.join();
        }
        return status.sorted();
    }

    /** The series of each profile, by its name. Profiles with one repository, and the hosts of a profile, share a client. */
    public static List<Line> ofProfiles(Map<String, Settings> profiles, Map<String, String> environment, Job job) {
        Status status = new Status(job);
        Map<Settings, Map<String, List<Watched>>> byStorage = new LinkedHashMap<>();
        profiles.forEach((name, profile) -> {
            if (profile.get(Setting.LOCATION).isEmpty()) {
                job.omit("profile " + name, "it names no repository, so nothing is known of it");
                return;
            }
            byStorage
                    .computeIfAbsent(profile.storageOnly(), storage -> new LinkedHashMap<>())
                    .computeIfAbsent(
                            profile.get(Setting.HOST_FOLDER)
                                    .map(folder -> folder + "/")
                                    .orElse(""),
                            folder -> new ArrayList<>())
                    .add(new Watched(
                            profile.location().toString(),
                            profile.get(Setting.SERIES).orElseThrow(),
                            name,
                            limits(profile)));
        });
        if (byStorage.isEmpty()) {
            throw Failure.usage(
                    "There is no profile with a repository.",
                    "Add one to the configuration, or name a location with -r.");
        }
        try (Workers workers = new Workers("status", job)) {
            workers.startEach(
                    byStorage.entrySet(),
                    RepositorySearch.AT_ONCE,
                    storage -> status.readFolders(storage.getKey(), storage.getValue(), environment));
            workers.join();
        }
        return status.sorted();
    }

    public static Optional<Failure> verdict(List<Line> lines) {
        long unhealthy = lines.stream().filter(line -> !line.healthy()).count();
        return unhealthy == 0
                ? Optional.empty()
                : Optional.of(Failure.damaged(
                        Subject.STORAGE,
                        "%d of %d series %s unhealthy."
                                .formatted(unhealthy, lines.size(), unhealthy == 1 ? "is" : "are"),
                        "Find out why those jobs fail or have stopped."));
    }

    private void readFolders(Settings storage, Map<String, List<Watched>> byFolder, Map<String, String> environment) {
        orFail(byFolder.values().stream().flatMap(List::stream).toList(), () -> {
            RepositorySettings settings = storage.repository(environment, job);
            try (Transfer root = Transfer.open(settings.storage(), settings.transfer(), job);
                    Workers workers = new Workers("status", job)) {
                workers.startEach(
                        byFolder.entrySet(),
                        RepositorySearch.AT_ONCE,
                        folder -> read(
                                root.viewOf(folder.getKey()), settings, folder.getValue(), check -> folder.getValue()));
                workers.join();
            }
        });
    }

    /** @param ifUnreadable the lines that the repository gets if it cannot be listed */
    private void read(
            Transfer storage,
            RepositorySettings settings,
            List<Watched> ifUnreadable,
            Function<Check, List<Watched>> series) {
        orFail(ifUnreadable, () -> {
            try (Repository repository = Repository.over(storage, settings, job)) {
                Check check = new Check(repository, repository.listByCache(), null, job);
                series.apply(check).forEach(watched -> orFail(List.of(watched), () -> lines.add(line(check, watched))));
            }
        });
    }

    private void orFail(List<Watched> concerned, Runnable reading) {
        try {
            reading.run();
        } catch (RuntimeException e) {
            Failure failure = Failure.of(e);
            if (failure.kind() == Failure.Kind.CANCELLED) {
                throw failure;
            }
            concerned.forEach(watched -> lines.add(watched.failed(failure.problem())));
        }
    }

    private Line line(Check check, Watched watched) {
        String series = watched.series();
        Limits limits = watched.limits();
        Job own = job.withholdingOmissions();
        Check.Finding backup = check.backup(series, Objects.requireNonNullElse(limits.maxAge(), NO_LIMIT), own);
        List<Check.Finding> findings = new ArrayList<>(List.of(backup));
        if (limits.maxDrillAge() != null) {
            findings.add(check.drill(series, limits.maxDrillAge()));
        }
        if (limits.maxBinlogAge() != null) {
            findings.add(check.binlog(series, limits.maxBinlogAge(), own));
        }
        own.omissions().forEach(omission -> job.omit(watched.location() + ", " + omission.object(), omission.reason()));
        List<Manifest> all = check.ofSeries(series);
        List<String> problems = Stream.concat(
                        findings.stream().map(Check.Finding::problem).filter(Objects::nonNull),
                        limits.maxAge() == null ? overdue(backup, all).stream() : Stream.empty())
                .toList();
        return new Line(
                watched.location(),
                series,
                watched.profile(),
                problems.isEmpty(),
                backup.name(),
                backup.time(),
                check.lastProven(series).orElse(null),
                all.stream()
                        .filter(each -> each.name().equals(backup.name()))
                        .findFirst()
                        .flatMap(check::window)
                        .map(RecoveryWindow::until)
                        .orElse(null),
                all.size(),
                all.stream().mapToLong(Manifest::storedBytes).sum(),
                problems,
                own.omissions());
    }

    /** Without a limit, the series' own rhythm shows that its job has stopped. */
    private static Optional<String> overdue(Check.Finding newest, List<Manifest> newestFirst) {
        Duration age = newest.age();
        if (age == null || newestFirst.size() < FEWEST_FOR_A_RHYTHM) {
            return Optional.empty();
        }
        Duration usual = Duration.ofDays(1);
        for (int i = 1; i < Math.min(newestFirst.size(), LAST_BACKUPS); i++) {
            usual = Comparators.max(
                    usual,
                    Duration.between(
                            newestFirst.get(i).finished(),
                            newestFirst.get(i - 1).finished()));
        }
        return age.compareTo(usual.multipliedBy(MISSED_RUNS)) <= 0
                ? Optional.empty()
                : Optional.of(
                        "The newest backup, %s, is %s old, and those before it were at most %s apart. Give %s to set a limit."
                                .formatted(newest.name(), Units.duration(age), Units.duration(usual), Option.MAX_AGE));
    }

    private List<Line> sorted() {
        return lines.stream()
                .sorted(Comparator.comparing(Line::repository)
                        .thenComparing(Line::series)
                        .thenComparing(line -> String.valueOf(line.profile())))
                .toList();
    }
}
