package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.BackupEntry.State;
import dev.lifeboat.core.repository.EventLog;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.StandIns;
import dev.lifeboat.core.storage.Keys;
import dev.lifeboat.core.storage.Listing;
import dev.lifeboat.core.xbstream.xbcloud.XbcloudBackup;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The backups in a repository that xbcloud wrote. They store no manifest, and make up a series of their own. */
public record XbcloudBackups(Repository repository, Job job) {
    private static final Pattern FRAME = Pattern.compile("(?s).*\\.\\d{20}");
    private static final int REQUESTS_AT_ONCE = 4;
    /** An upload has no heartbeat, and Percona's would not notice that its first objects had been deleted. */
    private static final Duration ABANDONED_AFTER = Duration.ofDays(1);

    /** {@code ours} and, unless another series is asked for, those directly under the repository's location. */
    public List<BackupEntry> addTo(List<BackupEntry> ours, @Nullable String series) {
        if (series != null && !series.equals(XbcloudManifest.SERIES)) {
            return ours;
        }
        return Stream.concat(ours.stream(), list(ours).stream())
                .sorted(BackupEntry.OLDEST_FIRST)
                .toList();
    }

    /** As {@link Repository#resolve}, in either layout. {@code latest} prefers our own. */
    public Manifest resolveAny(String name, Optional<String> series, Predicate<Manifest.Kind> usable) {
        return resolve(name, series)
                .map(backup -> XbcloudManifest.of(backup, repository.events()))
                .orElseGet(() -> repository.resolve(name, series.orElse(null), usable));
    }

    /** Keeps a backup from being pruned until the repository is closed, and fails if it has gone already. */
    public XbcloudBackup hold(Manifest backup) {
        repository.lease(backup);
        return stillThere(backup)
                .orElseThrow(() -> Failure.damaged(
                        Subject.STORAGE,
                        "Backup %s has just been deleted.".formatted(backup.name()),
                        "Use another backup."));
    }

    /** Names what no reading of the backup can show. */
    public static void nameIfWithoutSidecar(XbcloudBackup backup, Job job) {
        if (!backup.hasSidecar()) {
            job.omit(
                    "backup " + backup.name(),
                    "It has no .md5 sidecar, so nothing shows whether whole files are missing. Give Percona's xbcloud --md5.");
        }
    }

    /** Empty where the name means one of our own backups, or nothing. {@code latest} prefers our own. */
    public Optional<XbcloudBackup> resolve(String name, Optional<String> series) {
        if (!name.equals(Layout.LATEST)) {
            boolean ours = Layout.isName(name) && repository.find(name).isPresent();
            return ours || !Keys.isValid(name) ? Optional.empty() : named(name);
        }
        if (series.isPresent() && !series.get().equals(XbcloudManifest.SERIES)) {
            return Optional.empty();
        }
        List<BackupEntry> ours = repository.list();
        if (series.isEmpty() && !ours.isEmpty()) {
            return Optional.empty();
        }
        List<BackupEntry> physical = list(ours).stream()
                .filter(entry -> entry.kind() == Manifest.Kind.PHYSICAL && entry.state() != State.INCOMPLETE)
                .toList();
        return physical.isEmpty()
                ? Optional.empty()
                : named(repository.latestOf(physical, kind -> true).name());
    }

    /** A physical backup after those that it builds on, all held. Only their LSNs say which those are. */
    public List<StoredStream> chain(Manifest backup) {
        if (backup.physical() == null) {
            throw Failure.damaged(
                    Subject.STORAGE,
                    "Backup %s has no checkpoints file, so it is not a physical backup.".formatted(backup.name()),
                    "`lifeboat get` gives back a stream as it was stored.");
        }
        return new Lineage(backup.isIncrement() ? list(repository.list()) : List.of())
                .requireIntact(backup).stream()
                        .<StoredStream>map(link -> new XbcloudStream(hold(link), job))
                        .toList();
    }

    public Optional<XbcloudBackup> stillThere(Manifest backup) {
        return XbcloudBackup.find(repository.transfer(), backup.name())
                .filter(now -> entry(now).id().equals(backup.id()));
    }

    /** The folders directly under the repository's location that could be such backups. */
    public List<String> folders() {
        return repository.transfer().listShallow("").folders().stream()
                .map(folder -> folder.substring(0, folder.length() - 1))
                .filter(name -> !name.startsWith("_"))
                .toList();
    }

    /** A shallow look comes first, so that somebody else's large folder is not listed in full. */
    public Optional<XbcloudBackup> named(String name) {
        return hasFrames(repository.transfer().listShallow(name + "/"))
                ? XbcloudBackup.find(repository.transfer(), name)
                : Optional.empty();
    }

    /** Whether a folder's shallow listing is that of such a backup. */
    public static boolean hasFrames(Listing folder) {
        return folder.objects().stream()
                .anyMatch(object -> FRAME.matcher(object.key()).matches());
    }

    /** One backup by itself, not yet placed among the others. Only a complete one has an id. */
    public BackupEntry entry(XbcloudBackup backup) {
        try {
            return StandIns.placed(List.of(XbcloudManifest.of(backup, repository.events())))
                    .get(0);
        } catch (Failure problem) {
            if (problem.kind() != Failure.Kind.DAMAGED && problem.kind() != Failure.Kind.REFUSED) {
                throw problem;
            }
            State state = stateWithoutManifest(backup);
            // A running stream counts as the possible increment of any backup.
            Manifest.Kind kind =
                    backup.isPhysical() && state != State.RUNNING ? Manifest.Kind.PHYSICAL : Manifest.Kind.STREAM;
            return new BackupEntry(
                    backup.name(),
                    state,
                    "",
                    XbcloudManifest.SERIES,
                    kind,
                    backup.started(),
                    backup.finished(),
                    backup.finished(),
                    null,
                    problem);
        }
    }

    /** A backup that once was whole is damaged, and may be all there is of its day. It is no failed upload. */
    private State stateWithoutManifest(XbcloudBackup backup) {
        if (backup.isComplete()) {
            return State.UNREADABLE;
        }
        boolean recent =
                backup.finished().plus(ABANDONED_AFTER).isAfter(job.clock().instant());
        if (backup.isLocked() && recent) {
            return State.RUNNING;
        }
        if (repository.events().list(backup.name(), "", EventLog.DELETING).stream()
                .anyMatch(mark -> !mark.stored().isBefore(backup.finished()))) {
            return State.INCOMPLETE;
        }
        if (backup.hasCheckpoints() || (backup.hasSidecar() && !backup.isLocked())) {
            return State.UNREADABLE;
        }
        return recent ? State.RUNNING : State.INCOMPLETE;
    }

    private List<BackupEntry> list(List<BackupEntry> ours) {
        Set<String> taken = ours.stream().map(BackupEntry::name).collect(Collectors.toSet());
        Queue<BackupEntry> found = new ConcurrentLinkedQueue<>();
        try (Workers workers = new Workers("xbcloud", job)) {
            workers.startEach(
                    folders().stream().filter(name -> !taken.contains(name)).toList(),
                    REQUESTS_AT_ONCE,
                    name -> named(name).map(this::entry).ifPresent(found::add));
            workers.join();
        }
        return Stream.concat(
                        StandIns.placed(BackupEntry.manifests(List.copyOf(found))).stream(),
                        found.stream().filter(entry -> entry.manifest() == null))
                .sorted(BackupEntry.OLDEST_FIRST)
                .toList();
    }
}
