package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The user's orders to keep a backup. A hold is an event, and its release another that names it, so neither needs the
 * right to delete, and the events of two repositories can be merged in any order.
 */
public final class Holds {
    private static final String TYPE = "hold-";
    private static final String RELEASED = "-released";

    /** Without {@code until}, it lasts until it is released. */
    public record Hold(@Nullable Instant until, @Nullable String reason) {
        @Override
        public String toString() {
            return "held" + (until == null ? "" : " until " + until) + (reason == null ? "" : " (" + reason + ")");
        }
    }

    private final EventLog events;
    private final Predicate<Instant> hasPassed;

    Holds(EventLog events, Predicate<Instant> hasPassed) {
        this.events = events;
        this.hasPassed = hasPassed;
    }

    public List<Hold> inForce(Manifest backup) {
        return inForce(backup.name(), backup.id());
    }

    public List<Hold> inForce(String name, String id) {
        return unreleased(name, id).stream()
                .map(this::read)
                .filter(hold -> hold.until() == null || !hasPassed.test(hold.until()))
                .toList();
    }

    public static void place(Repository repository, Manifest backup, Hold hold) {
        repository.events().append(backup, TYPE + UUID.randomUUID().toString().substring(0, 8), hold);
        confirm(repository, backup);
    }

    /** Ends every hold on the backup. */
    public void release(BackupEntry backup) {
        unreleased(backup.name(), backup.id())
                .forEach(hold -> events.append(backup.name(), backup.id(), hold.type() + RELEASED, Map.of()));
    }

    /** A deleter marks the backup and then looks for holds, so either it sees the new hold, or this sees its mark. */
    static void confirm(Repository repository, Manifest backup) {
        if (repository.deleter().isBeingDeleted(backup) || !repository.isStillThere(backup)) {
            throw Failure.damaged(
                    Subject.STORAGE,
                    "Backup %s is being deleted from %s, so the hold may have come too late."
                            .formatted(backup.name(), repository.transfer().location()),
                    "If `lifeboat list` still shows it in an hour, run the command again.");
        }
    }

    static void copy(Repository source, Repository target, Manifest backup) {
        source.events().copyTo(target.events(), backup, TYPE);
    }

    private List<EventLog.Entry> unreleased(String name, String id) {
        List<EventLog.Entry> all = events.startingWith(name, TYPE).stream()
                .filter(event -> event.id().equals(id))
                .toList();
        Set<String> types = all.stream().map(EventLog.Entry::type).collect(Collectors.toSet());
        return all.stream()
                .filter(event -> !event.type().endsWith(RELEASED) && !types.contains(event.type() + RELEASED))
                .toList();
    }

    /** One whose end cannot be read has none. */
    private Hold read(EventLog.Entry event) {
        try {
            return events.read(event, Hold.class);
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.DAMAGED && failure.kind() != Failure.Kind.FAILED) {
                throw failure;
            }
            return new Hold(null, "its record cannot be read");
        }
    }
}
