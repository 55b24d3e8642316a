package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.BackupEntry.State;
import dev.lifeboat.core.storage.Listing;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.transfer.Transfer;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A place that holds backups in format 1. Safe for many threads. Opening it changes nothing. */
public final class Repository implements AutoCloseable {
    private static final DateTimeFormatter NAME_TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final int NAME_ATTEMPTS = 100;

    private final RepositorySettings settings;
    private final Transfer transfer;
    private final EventLog events;
    private final Survey survey;
    private final Job job;

    private Repository(RepositorySettings settings, Transfer transfer, Job job) {
        this.settings = settings;
        this.transfer = transfer;
        this.events = new EventLog(transfer, job.clock());
        this.survey = new Survey(transfer, events, job);
        this.job = job;
    }

    public static Repository open(RepositorySettings settings, Job job) {
        return new Repository(settings, Transfer.open(settings.storage(), settings.transfer(), job), job);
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

    public Sealer sealer() {
        return new Sealer(settings.compression(), settings.recipients());
    }

    public Unsealer unsealer() {
        return new Unsealer(settings.identities());
    }

    /** Every backup, oldest first. */
    public List<BackupEntry> list() {
        return survey.all();
    }

    public Optional<BackupEntry> find(String name) {
        return survey.find(Layout.checkName(name));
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
        // An unreadable backup counts, so that an older one never stands in for it unnoticed.
        List<BackupEntry> candidates = list().stream()
                .filter(entry -> entry.state() == State.COMPLETE || entry.state() == State.UNREADABLE)
                .filter(entry -> entry.series().isEmpty()
                        || (mayBe(entry, usable) && (series == null || series.equals(entry.series()))))
                .toList();
        if (candidates.isEmpty()) {
            throw Failure.damaged(
                    "%s holds no complete backup that this command can use%s."
                            .formatted(transfer.location(), series == null ? "" : " in the series " + series),
                    usable.test(Manifest.Kind.PHYSICAL)
                            ? "`lifeboat list` shows what it holds."
                            : "`lifeboat list` shows what it holds. A physical backup is restored with --datadir.");
        }
        List<String> allSeries = candidates.stream()
                .map(BackupEntry::series)
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
        if (allSeries.size() > 1) {
            throw Failure.usage(
                    "'latest' could mean any of %d series: %s."
                            .formatted(allSeries.size(), String.join(", ", allSeries)),
                    "Choose one with --series, or give the backup's name.");
        }
        return candidates.get(candidates.size() - 1).requireComplete();
    }

    /** A piped backup begins as a stream, and only its manifest says that it turned out to be a physical one. */
    private static boolean mayBe(BackupEntry entry, Predicate<Manifest.Kind> usable) {
        boolean undecided = entry.manifest() == null && entry.kind() == Manifest.Kind.STREAM;
        return usable.test(entry.kind()) || (undecided && usable.test(Manifest.Kind.PHYSICAL));
    }

    public Failure noSuchBackup(String name) {
        return Failure.usage(
                "%s holds no backup named %s.".formatted(transfer.location(), name),
                "`lifeboat list` shows what it holds.");
    }

    /** Opens a backup to read its contents, and refuses if it is encrypted for none of the identities. */
    public BackupReader read(Manifest backup) {
        unsealer().requireKey("Backup " + backup.name(), backup.recipients());
        return readStored(backup);
    }

    /** Opens a backup for what needs no key: checking and copying its stored objects. */
    public BackupReader readStored(Manifest backup) {
        return new BackupReader(transfer, unsealer(), backup);
    }

    /**
     * Claims a name and starts a backup. Refuses if the name is taken or, unless it is a plain stream, if another backup
     * of the series is running.
     *
     * @param name null for one made of the kind and the time
     */
    public BackupWriter begin(@Nullable String name, String series, Manifest.Kind kind) {
        Layout.checkSeries(series);
        if (name != null) {
            Layout.checkName(name);
        }
        Started claim = Started.now(series, kind, job.clock().instant());
        refuseOverlap(claim, rival -> true);
        String claimed = name == null ? claimNewName(claim) : claimName(name, claim);
        BackupWriter writer = new BackupWriter(transfer, sealer(), claimed, claim, job);
        try {
            // Two runs may have looked at the same moment. The later one gives way.
            Comparator<BackupEntry> order = BackupEntry.OLDEST_FIRST;
            BackupEntry own = BackupEntry.unfinished(claimed, State.RUNNING, claim, claim.started(), null);
            refuseOverlap(claim, rival -> order.compare(rival, own) < 0);
        } catch (RuntimeException e) {
            writer.close();
            throw e;
        }
        return writer;
    }

    /**
     * Removes a backup in any state, and says how many bytes that freed. The caller decides whether it may go. The
     * manifest goes first and the claim last, so what an interruption leaves is listed as incomplete.
     */
    public long delete(String name) {
        String claim = Layout.started(Layout.checkName(name));
        List<ObjectInfo> objects = transfer.list(Layout.object(name, ""));
        transfer.delete(Layout.manifest(name));
        transfer.delete(Layout.sidecar(name));
        transfer.deleteAll(objects.stream()
                .map(ObjectInfo::key)
                .filter(key -> !key.equals(claim))
                .toList());
        transfer.deleteAll(
                transfer.list(Layout.events(name)).stream().map(ObjectInfo::key).toList());
        transfer.delete(claim);
        transfer.clearLeftovers(Layout.object(name, ""));
        transfer.clearLeftovers(Layout.events(name));
        return objects.stream().mapToLong(ObjectInfo::size).sum();
    }

    @Override
    public void close() {
        transfer.close();
    }

    private void refuseOverlap(Started claim, Predicate<BackupEntry> takesPrecedence) {
        if (claim.kind() == Manifest.Kind.STREAM) {
            return;
        }
        for (BackupEntry rival : survey.running()) {
            if (rival.series().equals(claim.series()) && takesPrecedence.test(rival)) {
                throw Failure.refused(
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
        return !taken && transfer.putIfAbsent(Layout.started(name), StoredJson.write(claim));
    }
}
