package dev.lifeboat.core.operations.prune;

import dev.lifeboat.core.binlog.archive.ArchiveUpkeep;
import dev.lifeboat.core.binlog.archive.Segment;
import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.operations.XbcloudDeleter;
import dev.lifeboat.core.physical.XbcloudBackups;
import dev.lifeboat.core.physical.XbcloudManifest;
import dev.lifeboat.core.repository.BackupDeleter;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.BackupEntry.State;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Presence;
import dev.lifeboat.core.repository.Proofs;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.storage.ObjectStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Deletes the backups that no rule keeps, and the remains of failed ones. */
public final class Prune {
    /**
     * What to keep.
     *
     * @param keepBinlogs how far back recovery to a point in time must reach; null for as far as the backups do
     * @param series null to prune each on its own
     */
    public record Options(
            RepositorySettings repository,
            Retention retention,
            @Nullable Duration keepBinlogs,
            @Nullable String series,
            boolean dryRun) {
        public Options {
            if (!retention.hasRule()) {
                throw Failure.usage(
                        "No retention rule was given, so nothing was deleted.",
                        "Give %s, %s, %s, %s or %s a number above 0, here or in a profile."
                                .formatted(
                                        Option.KEEP_LAST,
                                        Option.KEEP_DAILY,
                                        Option.KEEP_WEEKLY,
                                        Option.KEEP_MONTHLY,
                                        Option.KEEP_YEARLY));
            }
        }
    }

    public enum Action {
        KEEP,
        DELETE,
        /** It was to go, and the storage would not let it. */
        FAILED
    }

    /** For a backup that is not complete, {@code finished} is its last sign of life. */
    public record Decision(
            String name,
            String series,
            State state,
            Instant finished,
            long storedBytes,
            Action action,
            List<String> reasons) {
        Decision turnedTo(Action other, String reason) {
            return new Decision(name, series, state, finished, storedBytes, other, List.of(reason));
        }
    }

    /** The backups, oldest first, and how many segments of binary logs went with them. */
    public record Result(boolean dryRun, List<Decision> backups, int deletedBinlogSegments, long freedBytes) {
        public long count(Action action) {
            return backups.stream()
                    .filter(decision -> decision.action() == action)
                    .count();
        }

        public Optional<Failure> verdict() {
            return backups.stream()
                    .filter(backup -> backup.action() == Action.FAILED)
                    .findFirst()
                    .map(first -> Failure.failed(
                            Subject.STORAGE,
                            "Could not delete %s. %s"
                                    .formatted(
                                            Units.count(count(Action.FAILED), "backup"),
                                            first.reasons().get(0)),
                            "Prune with an account that may delete, once any lock on the objects has run out."));
        }
    }

    private static final int REQUESTS_AT_ONCE = 8;

    private final Repository repository;
    private final BackupDeleter deleter;
    private final Options options;
    private final Job job;
    private final Map<String, Decision> decisions = new LinkedHashMap<>();
    private final Set<String> inXbcloudLayout = new HashSet<>();

    private Prune(Repository repository, Options options, Job job) {
        this.repository = repository;
        this.deleter = repository.deleter();
        this.options = options;
        this.job = job;
    }

    public static Result run(Options options, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            return run(repository, options, job);
        }
    }

    /** In a repository that is open already. */
    public static Result run(Repository repository, Options options, Job job) {
        return new Prune(repository, options, job).run();
    }

    private Result run() {
        List<BackupEntry> ours = deleter.list();
        // Lifeboat may not have written these, so they go only when they are asked for by their series.
        List<BackupEntry> listing = XbcloudManifest.SERIES.equals(options.series())
                ? new XbcloudBackups(repository, job).addTo(ours, null)
                : ours;
        listing.stream().filter(entry -> !ours.contains(entry)).forEach(entry -> inXbcloudLayout.add(entry.name()));
        XbcloudDeleter xbcloud = new XbcloudDeleter(repository, listing, job);
        RetentionPlan plan = new RetentionPlan(
                listing,
                events(listing),
                options.retention(),
                options.series(),
                job.clock().instant());
        listing.stream()
                .filter(this::inScope)
                .forEach(entry -> decisions.put(entry.name(), decide(entry, plan, xbcloud)));
        if (decisions.isEmpty()) {
            job.warn("%s holds no backup%s."
                    .formatted(
                            repository.transfer().location(),
                            options.series() == null ? "" : " of the series " + options.series()));
        }
        plan.reliedOn().forEach(backup -> requireSound(backup, plan.lineage()));
        List<BackupEntry> doomed =
                listing.stream().filter(entry -> goes(entry.name())).toList();
        if (!options.dryRun() && !doomed.isEmpty()) {
            delete(doomed, plan.lineage(), xbcloud);
        }
        List<BackupEntry> kept =
                ours.stream().filter(entry -> !goes(entry.name())).toList();
        if (!options.dryRun() && kept.size() < ours.size()) {
            repository.renewManifestCache();
        }
        ArchiveUpkeep binlogs = new ArchiveUpkeep(repository);
        List<Segment> segments = BinlogRetention.expired(
                binlogs, kept, deleter::isInUse, options, job.clock().instant());
        if (!options.dryRun() && !segments.isEmpty()) {
            deleteBinlogs(segments);
        }
        if (!options.dryRun()) {
            binlogs.tidyIndex(segments);
        }
        binlogs.nameLosses(segments, !options.dryRun(), job);
        long freed = segments.stream().mapToLong(Segment::storedBytes).sum()
                + decisions.values().stream()
                        .filter(decision -> goes(decision.name()))
                        .mapToLong(Decision::storedBytes)
                        .sum();
        return new Result(options.dryRun(), List.copyOf(decisions.values()), segments.size(), freed);
    }

    private boolean inScope(BackupEntry entry) {
        return options.series() == null || options.series().equals(entry.series());
    }

    private RetentionPlan.Events events(List<BackupEntry> listing) {
        RetentionPlan.Events events = new RetentionPlan.Events(
                ConcurrentHashMap.newKeySet(),
                ConcurrentHashMap.newKeySet(),
                ConcurrentHashMap.newKeySet(),
                new ConcurrentHashMap<>());
        try (Workers workers = new Workers("events", job)) {
            workers.startEach(listing.stream().filter(this::inScope).toList(), REQUESTS_AT_ONCE, entry -> {
                Proofs proofs =
                        entry.manifest() == null ? new Proofs(null, null) : Proofs.of(repository, entry.manifest());
                if (proofs.passed() != null) {
                    events.proven().add(entry.name());
                }
                if (proofs.failed() != null
                        || (entry.manifest() != null
                                && Proofs.ofVerify(repository.events(), entry.manifest())
                                                .failed()
                                        != null)) {
                    events.disproven().add(entry.name());
                }
                deleter.holdsOn(entry).forEach(hold -> events.held().put(entry.name(), hold));
                if (deleter.isInUse(entry) || deleter.isArriving(entry)) {
                    events.inUse().add(entry.name());
                }
            });
            workers.join();
        }
        return events;
    }

    private Decision decide(BackupEntry entry, RetentionPlan plan, XbcloudDeleter xbcloud) {
        Decision keep = new Decision(
                entry.name(),
                entry.series(),
                entry.state(),
                entry.lastSignOfLife(),
                inXbcloudLayout.contains(entry.name()) ? xbcloud.storedBytes(entry) : deleter.storedBytes(entry),
                Action.KEEP,
                plan.reasons(entry.name()));
        return keep.reasons().isEmpty()
                ? keep.turnedTo(Action.DELETE, entry.manifest() == null ? "abandoned" : "no rule keeps it")
                : keep;
    }

    /** Old backups must not go on the strength of a new one that has lost objects, or would not restore. */
    private void requireSound(Manifest standIn, Lineage lineage) {
        Presence.damage(repository, lineage, standIn).ifPresent(damage -> {
            throw Failure.damaged(
                    Subject.STORAGE,
                    "The newest backup, %s, is damaged, so nothing was deleted. %s"
                            .formatted(standIn.name(), damage.problem()),
                    "Take a new full backup, or delete that one, and prune again.");
        });
        Proofs.objection(repository.events(), lineage, standIn).ifPresent(objection -> {
            throw Failure.damaged(
                    Subject.STORAGE,
                    "The newest backup, %s, %s, so nothing was deleted.".formatted(standIn.name(), objection),
                    "Have it pass that check, or take a new full backup, and prune again.");
        });
    }

    /** Increments go before their parents, so that no interruption leaves one that cannot be restored. */
    private void delete(List<BackupEntry> doomed, Lineage lineage, XbcloudDeleter xbcloud) {
        job.phase("Deleting backups", doomed.size());
        Function<BackupEntry, List<Manifest>> chain =
                entry -> entry.manifest() == null ? List.of() : lineage.chain(entry.manifest());
        for (BackupEntry entry : doomed.stream()
                .sorted(Comparator.comparingInt(entry -> -chain.apply(entry).size()))
                .toList()) {
            if (goes(entry.name()) && !tryDelete(entry, xbcloud)) {
                chain.apply(entry).stream()
                        .filter(ancestor -> goes(ancestor.name()))
                        .forEach(ancestor -> turn(ancestor.name(), Action.KEEP, "parent of " + entry.name()));
            }
            job.advance(0, 1);
        }
    }

    private void deleteBinlogs(List<Segment> segments) {
        job.phase("Deleting binary logs", segments.size());
        // In batches, since a server that is written to leaves three segments a minute.
        for (int start = 0; start < segments.size(); start += ObjectStore.DELETE_BATCH) {
            List<Segment> batch = segments.subList(start, Math.min(segments.size(), start + ObjectStore.DELETE_BATCH));
            repository.transfer().deleteAll(batch.stream().map(Segment::key).toList());
            job.advance(0, batch.size());
        }
    }

    private boolean tryDelete(BackupEntry entry, XbcloudDeleter xbcloud) {
        try {
            if (inXbcloudLayout.contains(entry.name())) {
                xbcloud.delete(entry);
            } else {
                deleter.delete(entry);
            }
            return true;
        } catch (Failure failure) {
            // One backup that is locked, or has come into use, must not keep all the others.
            if (failure.kind() != Failure.Kind.FAILED && failure.kind() != Failure.Kind.REFUSED) {
                throw failure;
            }
            turn(entry.name(), failure.kind() == Failure.Kind.FAILED ? Action.FAILED : Action.KEEP, failure.problem());
            return false;
        }
    }

    private boolean goes(String name) {
        Decision decision = decisions.get(name);
        return decision != null && decision.action() == Action.DELETE;
    }

    private void turn(String name, Action action, String reason) {
        decisions.computeIfPresent(name, (key, decision) -> decision.turnedTo(action, reason));
    }
}
