package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.BackupEntry.State;
import dev.lifeboat.core.storage.Listing;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.transfer.Transfer;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A place that holds backups in format 1. Safe for many threads. Opening it changes nothing. */
public final class Repository implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Repository.class);
    private static final DateTimeFormatter NAME_TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final int NAME_ATTEMPTS = 100;

    private final RepositorySettings settings;
    private final Transfer transfer;
    private final EventLog events;
    private final StorageClock storageClock;
    private final Leases leases;
    private final Map<String, Manifest> parents = new ConcurrentHashMap<>();
    private final Map<ObjectInfo, BackupEntry> manifestsRead = new ConcurrentHashMap<>();

    /** For whoever changes the repository. It asks the storage for the time. */
    private final BackupFinder finder;

    private final Job job;

    private Repository(RepositorySettings settings, Transfer transfer, Job job) {
        this.settings = settings;
        this.transfer = transfer;
        this.events = new EventLog(transfer, job.clock());
        this.storageClock = new StorageClock(transfer);
        this.leases = new Leases(transfer, events, storageClock, job);
        this.finder = new BackupFinder(
                transfer, events, heard -> storageClock.hasPassed(Heartbeat.STALE_AFTER, heard), manifestsRead, job);
        this.job = job;
    }

    public static Repository open(RepositorySettings settings, Job job) {
        return over(Transfer.open(settings.storage(), settings.transfer(), job), settings, job);
    }

    /** Uses storage that is already open, and closes it in the end. */
    public static Repository over(Transfer transfer, RepositorySettings settings, Job job) {
        return new Repository(settings, transfer, job);
    }

    public RepositorySettings settings() {
        return settings;
    }

    /** The stored objects as they are, for what lies beside the backups and for copying. */
    public Transfer transfer() {
        return transfer;
    }

    public EventLog events() {
        return events;
    }

    /** They end by this machine's clock here, which suits a listing. A deleter asks the storage's. */
    public Holds holds() {
        return holds(events);
    }

    public Holds holds(EventLog log) {
        return new Holds(log, until -> !until.isAfter(job.clock().instant()));
    }

    public Sealer sealer() {
        return new Sealer(settings.compression(), settings.recipients());
    }

    public Unsealer unsealer() {
        return new Unsealer(settings.identities());
    }

    /** Every backup, oldest first. */
    public List<BackupEntry> list() {
        return readOnlyFinder().all();
    }

    /** The same in a few requests however many there are, for a report. Nothing may be changed on the strength of it. */
    public List<BackupEntry> listByCache() {
        return readOnlyFinder().allByCache();
    }

    /** For {@link #listByCache}, after listing the backups and then adding or deleting some. It never fails. */
    public void renewManifestCache() {
        if (manifestsRead.size() < ManifestCache.FEWEST_BACKUPS) {
            return;
        }
        Transfer impatient = transfer.withRetriesAtMost(1);
        try {
            new BackupFinder(impatient, new EventLog(impatient, job.clock()), heard -> false, manifestsRead, job)
                    .renewCache();
        } catch (Failure failure) {
            LOG.debug("The cache of manifests stays as it is", failure);
        }
    }

    List<BackupEntry> listUntimed(@Nullable String own) {
        return finder.allUntimed(own);
    }

    public Optional<BackupEntry> find(String name) {
        return readOnlyFinder().find(Layout.checkName(name));
    }

    /** The complete backup of that name or, for {@code latest}, the newest of the series. */
    public Manifest resolve(String nameOrLatest, @Nullable String series) {
        return resolve(nameOrLatest, series, kind -> true);
    }

    /** The same, where {@code latest} is to consider only some kinds. */
    public Manifest resolve(String nameOrLatest, @Nullable String series, Predicate<Manifest.Kind> usable) {
        if (!nameOrLatest.equals(Layout.LATEST)) {
            return find(nameOrLatest)
                    .orElseThrow(() -> noSuchBackup(nameOrLatest))
                    .requireComplete();
        }
        return Latest.of(list(), series, usable, transfer.location());
    }

    /** What {@code latest} means among these backups. */
    public Manifest latestOf(List<BackupEntry> listing, Predicate<Manifest.Kind> usable) {
        return Latest.of(listing, null, usable, transfer.location());
    }

    public Failure noSuchBackup(String name) {
        return Failure.usage(
                "%s holds no backup named %s.".formatted(transfer.location(), name),
                "`lifeboat list` shows what it holds.");
    }

    /** Opens a backup to read its contents, and {@link #hold}s it. Refuses if it is encrypted for none of the identities. */
    public BackupReader read(Manifest backup) {
        unsealer().requireKey("Backup " + backup.name(), backup.recipients());
        // A deleter takes the manifest away for a moment before it sees our lease, and the parent then looks unneeded.
        Optional.ofNullable(backup.reuse())
                .flatMap(reuse -> find(reuse.parent().name()))
                .map(BackupEntry::manifest)
                .ifPresent(leases::take);
        hold(backup);
        return readStored(backup);
    }

    /**
     * Keeps a backup from being deleted until this repository is closed, and fails if it has gone already.
     *
     * @return false if it is not protected, because this account may not write here
     */
    public boolean hold(Manifest backup) {
        boolean held = leases.take(backup);
        if (!isStillThere(backup)) {
            throw Failure.damaged(
                    Subject.STORAGE,
                    "Backup %s has just been deleted.".formatted(backup.name()),
                    "Use another backup.");
        }
        return held;
    }

    /** The first half of {@link #hold}, for a caller that then looks for itself whether the backup is still there. */
    public void lease(Manifest backup) {
        leases.take(backup);
    }

    /** False once its deletion has begun. Fails if it has become unreadable. */
    public boolean isStillThere(Manifest backup) {
        return find(backup.name())
                .filter(now -> now.id().equals(backup.id())
                        && (now.state() == State.COMPLETE || now.state() == State.UNREADABLE))
                .map(BackupEntry::requireComplete)
                .isPresent();
    }

    /** Holds the parent of an increment that is about to arrive. A reader can outrun a deletion; an increment cannot. */
    public void holdAsParent(Manifest parent) {
        leases.take(parent);
        if (deleter().isBeingDeleted(parent)) {
            throw Failure.damaged(
                    Subject.STORAGE,
                    "Backup %s is being deleted, so no increment can build on it.".formatted(parent.name()),
                    "Take a full backup.");
        }
        hold(parent);
        parents.put(parent.id(), parent);
    }

    /** A lease lapses if its holder stands still for long, so an increment looks again before and after its manifest. */
    void confirmParent(Manifest increment) {
        increment.parent().map(parent -> parents.get(parent.id())).ifPresent(this::holdAsParent);
    }

    /** Ends a {@link #hold} early. */
    public void release(Manifest backup) {
        leases.release(backup);
    }

    /** Refuses to store rows in the clear beside encrypted ones, unless the user has consented. */
    public void requireEncryptionAsBefore() {
        EncryptionGuard.check(settings, () -> listUntimed(null), transfer);
    }

    public BackupDeleter deleter() {
        return new BackupDeleter(transfer, events, storageClock, finder, leases);
    }

    /** Opens a backup for what needs no key: checking and copying its stored objects. */
    public BackupReader readStored(Manifest backup) {
        return new BackupReader(transfer, unsealer(), backup);
    }

    /**
     * Claims a name and starts a backup. Refuses if the name is taken, if encryption was forgotten or, unless it is a
     * plain stream, if another backup of the series is running.
     *
     * @param name null for one made of the kind and the time
     */
    public BackupWriter begin(@Nullable String name, String series, Manifest.Kind kind) {
        Layout.checkSeries(series);
        if (name != null) {
            Layout.checkName(name);
        }
        requireEncryptionAsBefore();
        Started claim = Started.now(series, kind, job.clock().instant());
        refuseOverlap(claim, null);
        String claimed = name == null ? claimNewName(claim) : claimName(name, claim);
        BackupWriter writer = new BackupWriter(this, claimed, claim, job);
        try {
            // Two runs may have looked at the same moment.
            refuseOverlap(claim, BackupEntry.unfinished(claimed, State.RUNNING, claim, claim.started(), null));
        } catch (RuntimeException e) {
            writer.close();
            throw e;
        }
        return writer;
    }

    @Override
    public void close() {
        leases.close();
        transfer.close();
    }

    /** Reading must leave nothing in the storage, so here this machine's clock says what is still running. */
    private BackupFinder readOnlyFinder() {
        return new BackupFinder(
                transfer,
                events,
                heard -> !heard.plus(Heartbeat.STALE_AFTER).isAfter(job.clock().instant()),
                manifestsRead,
                job);
    }

    /** Once it has a name, as {@code own}, a backup gives way only to one that began earlier. */
    private void refuseOverlap(Started claim, @Nullable BackupEntry own) {
        if (claim.kind() == Manifest.Kind.STREAM) {
            return;
        }
        for (BackupEntry rival : listUntimed(own == null ? null : own.name())) {
            if (rival.state() == State.RUNNING
                    && rival.series().equals(claim.series())
                    && (own == null || BackupEntry.OLDEST_FIRST.compare(rival, own) < 0)
                    && !storageClock.hasPassed(Heartbeat.STALE_AFTER, rival.lastSignOfLife())) {
                throw Failure.refused(
                        Subject.STORAGE,
                        "Backup %s of the series %s is still running; it started at %s."
                                .formatted(
                                        rival.name(),
                                        rival.series(),
                                        rival.started().truncatedTo(ChronoUnit.SECONDS)),
                        "Wait for it. If it has died, it stops counting within %d minutes."
                                .formatted(Heartbeat.STALE_AFTER.toMinutes()));
            }
        }
    }

    private String claimName(String name, Started claim) {
        if (!tryClaim(name, claim)) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "The name %s is already taken in %s.".formatted(name, transfer.location()),
                    "Choose another name, or free this one with `lifeboat delete`.");
        }
        return name;
    }

    private String claimNewName(Started claim) {
        String base = claim.kind() + "-" + NAME_TIME.format(claim.started());
        String name = base;
        for (int attempt = 2; attempt < NAME_ATTEMPTS; attempt++) {
            if (tryClaim(name, claim)) {
                return name;
            }
            name = base + "-" + attempt;
        }
        return claimName(name, claim);
    }

    /** Whatever lies under the name already is somebody's, even if it is no backup of ours. */
    private boolean tryClaim(String name, Started claim) {
        Listing near = transfer.listShallow(name);
        Set<String> keys = Set.of(name, Layout.manifest(name), Layout.sidecar(name));
        boolean taken = near.objects().stream().anyMatch(object -> keys.contains(object.key()))
                || (near.folders().contains(name + "/")
                        && !transfer.list(name + "/").isEmpty());
        return !taken && new NameClaim(transfer, events, name, claim).take();
    }
}
