package dev.lifeboat.core.repository;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.repository.BackupEntry.State;
import dev.lifeboat.core.storage.Listing;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.transfer.Transfer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds out which backups a repository holds, and what state each is in. */
final class BackupFinder {
    private static final int REQUESTS_AT_ONCE = 8;

    private final Transfer transfer;
    private final EventLog events;
    private final Predicate<Instant> isStale;
    private final Job job;

    /** Manifests are written once, so one that is listed as before need not be read again. */
    private final Map<ObjectInfo, BackupEntry> known;

    /** {@code isStale} says whether a writer that was last heard from at that time of the storage has gone. */
    BackupFinder(
            Transfer transfer,
            EventLog events,
            Predicate<Instant> isStale,
            Map<ObjectInfo, BackupEntry> known,
            Job job) {
        this.known = known;
        this.transfer = transfer;
        this.events = events;
        this.isStale = isStale;
        this.job = job;
    }

    /**
     * Like {@link #all}, but a silent writer still counts as running, which spares asking for the time.
     *
     * @param own the caller's unfinished backup, which is left out: finding its state would take three more round trips
     */
    List<BackupEntry> allUntimed(@Nullable String own) {
        return new BackupFinder(transfer, events, heard -> false, known, job).all(transfer.listShallow(""), own);
    }

    List<BackupEntry> all() {
        return all(transfer.listShallow(""), null);
    }

    /**
     * Like {@link #all}, with older backups from the {@link ManifestCache}. The newest of each sort and its parents are
     * read afresh, since a disk can damage a manifest and leave its size and time.
     */
    List<BackupEntry> allByCache() {
        Listing top = transfer.listShallow("");
        Map<ObjectInfo, BackupEntry> cached = new ManifestCache(transfer).read(top.objects());
        List<BackupEntry> listed = top.objects().stream()
                .map(cached::get)
                .filter(Objects::nonNull)
                .sorted(BackupEntry.OLDEST_FIRST)
                .toList();
        Set<String> vital = newestWithParents(new Lineage(listed));
        cached.values().removeIf(entry -> vital.contains(entry.name()));
        return new BackupFinder(transfer, events, isStale, new ConcurrentHashMap<>(cached), job).all(top, null);
    }

    /** Stores a new {@link ManifestCache}, of manifests that have been read and never of an earlier cache's. */
    void renewCache() {
        Listing top = transfer.listShallow("");
        all(top, null);
        List<ManifestCache.Copy> copies = top.objects().stream()
                .flatMap(object -> Stream.ofNullable(known.get(object))
                        .map(entry -> new ManifestCache.Copy(object, entry.requireComplete())))
                .toList();
        new ManifestCache(transfer).replace(top.objects(), copies);
    }

    private static Set<String> newestWithParents(Lineage lineage) {
        Map<List<Object>, Manifest> newest = new HashMap<>();
        for (Manifest backup : lineage.backups()) {
            String dataSet = backup.succession() == null
                    ? backup.server()
                    : backup.succession().dataSet();
            newest.put(List.of(backup.series(), backup.kind(), backup.isUnchecked(), dataSet), backup);
        }
        return newest.values().stream()
                .flatMap(backup -> lineage.chain(backup).stream())
                .map(Manifest::name)
                .collect(Collectors.toSet());
    }

    private List<BackupEntry> all(Listing top, @Nullable String leftOut) {
        Map<String, ObjectInfo> objects = byKey(top);
        Set<String> names = names(objects.keySet(), Layout.MANIFEST_SUFFIX);
        names.addAll(names(objects.keySet(), Layout.SIDECAR_SUFFIX));
        names.addAll(names(top.folders(), "/"));
        names.remove(leftOut);
        Queue<BackupEntry> found = new ConcurrentLinkedQueue<>();
        List<String> unknown = new ArrayList<>();
        for (String name : names) {
            ObjectInfo manifest = objects.get(Layout.manifest(name));
            BackupEntry entry =
                    manifest == null || !objects.containsKey(Layout.sidecar(name)) ? null : known.get(manifest);
            if (entry == null) {
                unknown.add(name);
            } else {
                found.add(entry);
            }
        }
        try (Workers workers = new Workers("list", job)) {
            workers.startEach(
                    unknown, REQUESTS_AT_ONCE, name -> find(name, objects).ifPresent(found::add));
            workers.join();
        }
        return found.stream().sorted(BackupEntry.OLDEST_FIRST).toList();
    }

    Optional<BackupEntry> find(String name) {
        return find(name, beside(name));
    }

    /** The objects in a backup's folder that a backup can have written, without its claim. */
    static List<ObjectInfo> ownObjects(String name, List<ObjectInfo> folder) {
        return folder.stream()
                .filter(object -> Layout.isPath(object.key().substring(name.length() + 1)))
                .toList();
    }

    private Optional<BackupEntry> find(String name, Map<String, ObjectInfo> objects) {
        Optional<BackupEntry> committed = committed(name, objects);
        if (committed.isPresent()) {
            return committed;
        }
        AtomicReference<Failure> damage = new AtomicReference<>();
        Optional<BackupEntry> unfinished = claim(name, damage::set)
                .map(claim -> unfinished(name, claim, damage.get()))
                .or(() -> leftovers(name, objects));
        // Its writer may have committed and ended since the first look.
        return unfinished
                .filter(entry -> entry.state() == State.INCOMPLETE)
                .flatMap(entry -> committed(name, beside(name)))
                .or(() -> unfinished);
    }

    private Optional<BackupEntry> committed(String name, Map<String, ObjectInfo> objects) {
        ObjectInfo listed = objects.get(Layout.manifest(name));
        if (listed == null) {
            return Optional.empty();
        }
        Manifest manifest;
        try {
            Optional<byte[]> json = transfer.getIfPresent(listed);
            if (json.isEmpty()) {
                return Optional.empty();
            }
            manifest = Manifest.parse(json.get(), name, transfer.location().describe(listed.key()));
        } catch (Failure problem) {
            if (problem.kind() != Failure.Kind.DAMAGED && problem.kind() != Failure.Kind.REFUSED) {
                throw problem;
            }
            Started claim = claim(name, also -> {}).orElseGet(() -> unknown("", listed.modified()));
            return Optional.of(BackupEntry.unfinished(name, State.UNREADABLE, claim, claim.started(), problem));
        }
        // A listing is no snapshot, so a missing sidecar is looked for once more.
        Map<String, ObjectInfo> now = objects.containsKey(Layout.sidecar(name)) ? objects : beside(name);
        if (!now.containsKey(Layout.sidecar(name))) {
            return now.containsKey(listed.key()) ? Optional.of(withoutSidecar(manifest)) : Optional.empty();
        }
        BackupEntry entry = BackupEntry.complete(manifest, listed.modified());
        known.put(listed, entry);
        return Optional.of(entry);
    }

    /** Either damage, or the manifest of a writer that stood still while its backup was cleared away. */
    private BackupEntry withoutSidecar(Manifest manifest) {
        String name = manifest.name();
        boolean abandoned = !events.list(manifest, EventLog.ABANDONED).isEmpty();
        Failure missing = Damage.of(transfer.location().describe(Layout.sidecar(name)), "is missing");
        return BackupEntry.unfinished(
                name,
                abandoned ? State.INCOMPLETE : State.UNREADABLE,
                Started.of(manifest),
                manifest.finished(),
                missing);
    }

    private BackupEntry unfinished(String name, Started claim, @Nullable Failure problem) {
        List<EventLog.Entry> own = events.startingWith(name, "").stream()
                .filter(event -> event.id().equals(claim.id()))
                .toList();
        Set<String> types = own.stream().map(EventLog.Entry::type).collect(Collectors.toSet());
        Instant heard = own.stream()
                .filter(event -> event.type().equals(EventLog.HEARTBEAT))
                .map(EventLog.Entry::stored)
                .max(Comparator.naturalOrder())
                .orElseGet(() -> modified(Layout.started(name)));
        boolean running = Collections.disjoint(types, Set.of(EventLog.ABANDONED, EventLog.COPYING))
                && !claim.writerHasDied()
                && !isStale.test(heard);
        return BackupEntry.unfinished(name, running ? State.RUNNING : State.INCOMPLETE, claim, heard, problem);
    }

    /** What a writer stored after its claim had been deleted. Only its events show that this is ours. */
    private Optional<BackupEntry> leftovers(String name, Map<String, ObjectInfo> objects) {
        return events.startingWith(name, "").stream()
                .max(Comparator.comparing(EventLog.Entry::stored))
                .filter(last -> {
                    List<ObjectInfo> folder = transfer.list(Layout.object(name, ""));
                    return folder.isEmpty()
                            ? objects.containsKey(Layout.sidecar(name))
                            : !ownObjects(name, folder).isEmpty();
                })
                .map(last -> BackupEntry.unfinished(
                        name, State.INCOMPLETE, unknown(last.id(), last.stored()), last.stored(), null));
    }

    private Optional<Started> claim(String name, Consumer<Failure> damage) {
        String key = Layout.started(name);
        try {
            return transfer.getIfPresent(key)
                    .filter(json -> !isForeign(json, key))
                    .map(json -> StoredJson.read(json, Started.class, key));
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.DAMAGED) {
                throw failure;
            }
            damage.accept(failure);
            return Optional.of(unknown("", modified(key)));
        }
    }

    /** Other programs write a started.json too. Their folder must not pass for a failed backup, which prune removes. */
    private static boolean isForeign(byte[] json, String key) {
        JsonNode document = StoredJson.read(json, JsonNode.class, key);
        return document.isContainerNode() && !document.path("format").isInt();
    }

    private static Started unknown(String id, Instant time) {
        return new Started(0, id, "", Manifest.Kind.STREAM, time, "", 0);
    }

    private Instant modified(String key) {
        return transfer.find(key).map(ObjectInfo::modified).orElse(Instant.EPOCH);
    }

    /** The manifest and the sidecar. */
    private Map<String, ObjectInfo> beside(String name) {
        return byKey(transfer.listShallow(name + ".m"));
    }

    private static Map<String, ObjectInfo> byKey(Listing listing) {
        return listing.objects().stream()
                .collect(Collectors.toMap(ObjectInfo::key, object -> object, (one, same) -> one));
    }

    private static Set<String> names(Collection<String> keys, String suffix) {
        return keys.stream()
                .filter(key -> key.endsWith(suffix))
                .map(key -> key.substring(0, key.length() - suffix.length()))
                .filter(Layout::isName)
                .collect(Collectors.toCollection(HashSet::new));
    }
}
