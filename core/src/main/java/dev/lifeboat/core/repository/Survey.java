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
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds out which backups a repository holds, and what state each is in. */
final class Survey {
    private static final int REQUESTS_AT_ONCE = 8;

    private final Transfer transfer;
    private final EventLog events;
    private final Job job;

    Survey(Transfer transfer, EventLog events, Job job) {
        this.transfer = transfer;
        this.events = events;
        this.job = job;
    }

    List<BackupEntry> all() {
        Listing top = transfer.listShallow("");
        Set<String> names = committed(top);
        names.addAll(folders(top));
        return findAll(names);
    }

    /** Reads no manifest of a finished backup, so it is quick however many there are. */
    List<BackupEntry> running() {
        Listing top = transfer.listShallow("");
        Set<String> names = folders(top);
        names.removeAll(committed(top));
        return findAll(names).stream()
                .filter(entry -> entry.state() == State.RUNNING)
                .toList();
    }

    Optional<BackupEntry> find(String name) {
        Optional<BackupEntry> committed = findCommitted(name);
        if (committed.isPresent()) {
            return committed;
        }
        Optional<BackupEntry> unfinished = claim(name).map(claim -> unfinished(name, claim));
        // Its writer may have committed and ended since the first look.
        return unfinished
                .filter(entry -> entry.state() == State.INCOMPLETE)
                .flatMap(entry -> findCommitted(name))
                .or(() -> unfinished);
    }

    private Optional<BackupEntry> findCommitted(String name) {
        String key = Layout.manifest(name);
        return transfer.getIfPresent(key).map(json -> {
            try {
                return BackupEntry.complete(
                        Manifest.parse(json, name, transfer.location().describe(key)));
            } catch (Failure problem) {
                Started claim = claim(name).orElseGet(() -> unknown(key));
                return BackupEntry.unfinished(name, State.UNREADABLE, claim, claim.started(), problem);
            }
        });
    }

    private BackupEntry unfinished(String name, Started claim) {
        Instant heard = events.list(name, claim.id(), EventLog.HEARTBEAT).stream()
                .map(EventLog.Entry::time)
                .max(Comparator.naturalOrder())
                .orElse(claim.started());
        boolean running = heard.plus(Heartbeat.STALE_AFTER).isAfter(job.clock().instant())
                && !claim.writerHasDied()
                && events.list(name, claim.id(), EventLog.ABANDONED).isEmpty();
        return BackupEntry.unfinished(name, running ? State.RUNNING : State.INCOMPLETE, claim, heard, null);
    }

    private Optional<Started> claim(String name) {
        String key = Layout.started(name);
        return transfer.getIfPresent(key).filter(json -> !isForeign(json, key)).map(json -> {
            try {
                return StoredJson.read(json, Started.class, key);
            } catch (Failure unreadable) {
                return unknown(key);
            }
        });
    }

    /** Other programs write a started.json too. Their folder must not pass for a failed backup, which prune removes. */
    private static boolean isForeign(byte[] json, String key) {
        try {
            JsonNode document = StoredJson.read(json, JsonNode.class, key);
            return document.isContainerNode() && !document.path("format").isInt();
        } catch (Failure damaged) {
            return false;
        }
    }

    private Started unknown(String key) {
        Instant modified = transfer.find(key).map(ObjectInfo::modified).orElse(Instant.EPOCH);
        return new Started(0, "", "", Manifest.Kind.STREAM, modified, "", 0);
    }

    private List<BackupEntry> findAll(Set<String> names) {

        Queue<BackupEntry> found = new ConcurrentLinkedQueue<>();
        try (Workers workers = new Workers("list", job)) {
            workers.startEach(names, REQUESTS_AT_ONCE, name -> find(name).ifPresent(found::add));
            workers.join();
        }
        return found.stream().sorted(BackupEntry.OLDEST_FIRST).toList();
    }

    private static Set<String> committed(Listing top) {
        return names(top.objects().stream().map(ObjectInfo::key), Layout.MANIFEST_SUFFIX);
    }

    private static Set<String> folders(Listing top) {
        return names(top.folders().stream(), "/");
    }

    private static Set<String> names(Stream<String> keys, String suffix) {
        return keys.filter(key -> key.endsWith(suffix))
                .map(key -> key.substring(0, key.length() - suffix.length()))
                .filter(Layout::isName)
                .collect(Collectors.toCollection(HashSet::new));
    }
}
