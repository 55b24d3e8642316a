package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.transfer.Transfer;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Stores the {@code started.json} by which one writer gets a name, also where the storage ignores conditional puts. */
record NameClaim(Transfer transfer, EventLog events, String name, Started claim) {
    private static final Set<String> SIGNS_OF_LIFE = Set.of(EventLog.CLAIMING, EventLog.HEARTBEAT, EventLog.COPYING);

    /** Whether the name is ours now. The caller has just seen that it was free. */
    boolean take() {
        return put(transfer) && isUndisputed();
    }

    /** The same for a copy, which an earlier run may have begun. */
    boolean takeOrResume() {
        return (put(transfer) || isStored(transfer, name, claim.id())) && isUndisputed();
    }

    /** False once it has been deleted or replaced. */
    static boolean isStored(Transfer transfer, String name, String id) {
        String key = Layout.started(name);
        return transfer.getIfPresent(key)
                .filter(json -> StoredJson.read(json, Started.class, key).id().equals(id))
                .isPresent();
    }

    private boolean put(Transfer through) {
        return through.putIfAbsent(Layout.started(name), StoredJson.write(claim));
    }

    /** A storage that takes the claim a second time would also have let it replace a rival's. */
    private boolean isUndisputed() {
        try {
            if (!put(transfer.withRetriesAtMost(0))) {
                return true;
            }
        } catch (Failure e) {
            // A retention policy or a limit on writes to one name may answer before the condition is looked at.
            if (e.kind() == Failure.Kind.CANCELLED) {
                throw e;
            }
        }
        return isAlone();
    }

    /**
     * Each writer leaves a record and then looks for the others', so at most one goes on to store data. If a rival has
     * replaced its claim, that one fails when it publishes.
     */
    private boolean isAlone() {
        events.append(name, claim.id(), EventLog.CLAIMING, Map.of("id", claim.id()));
        List<EventLog.Entry> signs = events.startingWith(name, "").stream()
                .filter(event -> SIGNS_OF_LIFE.contains(event.type()))
                .toList();
        Instant stale = signs.stream()
                .map(EventLog.Entry::stored)
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH)
                .minus(Heartbeat.STALE_AFTER);
        // In this order, since a writer's records stop once it has stored the manifest.
        return signs.stream()
                        .allMatch(event ->
                                event.id().equals(claim.id()) || event.stored().isBefore(stale))
                && transfer.find(Layout.manifest(name)).isEmpty();
    }
}
