package dev.lifeboat.core.restore.tuning;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.time.Duration;
import java.util.List;

/** Changed globals. Each is in the journal before it changes, and closing puts them all back. */
public final class Tuning implements AutoCloseable {
    /** The schema that holds the original values. */
    public static final String JOURNAL = SettingsJournal.SCHEMA;

    private static final Duration LONGEST_STATEMENT = Duration.ofMinutes(30);
    private static final Duration RESIZE_POLL = Duration.ofMillis(200);
    private static final int RESIZE_POLLS = 3000;
    private static final int RESIZE_IN_PROGRESS = 3174;

    private final Server server;
    private final ServerLock lock;
    private final Job cleanup;
    private boolean inForce;

    private Tuning(Server server, ServerLock lock, Job job) {
        this.server = server;
        this.lock = lock;
        this.cleanup = job.uncancellable();
    }

    /** Makes the global changes among {@code planned}. One that the server refuses is skipped with a note. */
    public static Tuning apply(Server server, ServerLock lock, List<SettingChange> planned, Job job) {
        List<SettingChange> changes = planned.stream()
                .filter(change -> change.scope() == SettingChange.Scope.GLOBAL)
                .toList();
        Tuning tuning = new Tuning(server, lock, job);
        if (!changes.isEmpty()) {
            try (Session session = server.open(job)) {
                tuning.change(session, changes, job);
            } catch (RuntimeException e) {
                try (tuning) {
                    throw e;
                }
            }
        }
        return tuning;
    }

    /** The changes that a running or dead restore has made. None if the account may not look. */
    public static List<SettingChange> inForce(Server server, Job job) {
        try (Session session = server.open(job)) {
            SettingsJournal journal = new SettingsJournal(session);
            return journal.exists() ? journal.read() : List.of();
        } catch (SqlError e) {
            if (e.denied()) {
                return List.of();
            }
            throw e;
        }
    }

    /** Puts back what the journal lists, and returns it. The caller holds the {@link ServerLock}. */
    public static List<SettingChange> revert(Server server, Job job) {
        try (Session session = server.open(job)) {
            session.readTimeout(LONGEST_STATEMENT);
            SettingsJournal journal = new SettingsJournal(session);
            if (!journal.exists()) {
                return List.of();
            }
            List<SettingChange> changes = journal.read();
            Variables now = Variables.read(session);
            RuntimeException first = null;
            for (int i = changes.size() - 1; i >= 0; i--) {
                SettingChange change = changes.get(i);
                // While anything is still to do, the event must be able to try again.
                if (now.text(change.name()).equals(change.original())
                        || (first != null && change.name().equals(Advisor.SCHEDULER))) {
                    continue;
                }
                try {
                    set(session, change.name(), change.original(), job);
                    job.emit(new Event.Setting(change.name(), change.original(), change.tuned(), true));
                } catch (SqlError e) {
                    first = first != null
                            ? first
                            : e.failure("set %s back to %s".formatted(change.name(), change.original()));
                }
            }
            if (first != null) {
                throw first;
            }
            journal.delete();
            return changes;
        }
    }

    @Override
    public void close() {
        if (!inForce) {
            return;
        }
        inForce = false;
        try {
            if (lock.isHeld()) {
                revert(server, cleanup);
                return;
            }
            try (ServerLock again = ServerLock.acquire(server, cleanup, () -> {})) {
                revert(server, cleanup);
            }
        } catch (Failure | SqlError e) {
            Failure cause = Failure.of(e);
            throw new Failure(
                    cause.kind() == Failure.Kind.UNREACHABLE ? cause.kind() : Failure.Kind.FAILED,
                    "The server's settings are not back yet. " + cause.problem(),
                    "Where its event scheduler runs, the server puts them back by itself. To be sure, run `lifeboat tuning revert`.",
                    e);
        }
    }

    private void change(Session session, List<SettingChange> changes, Job job) {
        SettingsJournal journal = new SettingsJournal(session);
        if (journal.exists()) {
            job.note("No global setting is changed: those of an earlier restore could not be put back.");
            return;
        }
        inForce = true;
        try {
            journal.write(changes);
        } catch (SqlError e) {
            requireConnection(e);
            job.note("No global setting is changed, since their journal could not be written: " + e.words());
            return;
        }
        try {
            journal.addEvent(changes);
        } catch (SqlError e) {
            requireConnection(e);
            job.warn(
                    "If this program is killed, run `lifeboat tuning revert`. The event that would do it could not be created: "
                            + e.words());
        }
        for (SettingChange change : changes) {
            try {
                set(session, change.name(), change.tuned(), job);
                job.emit(new Event.Setting(change.name(), change.original(), change.tuned(), false));
            } catch (SqlError e) {
                requireConnection(e);
                job.note("%s stays at %s: %s".formatted(change.name(), change.original(), e.words()));
            }
        }
    }

    private static void set(Session session, String name, String value, Job job) {
        for (int poll = 0; ; poll++) {
            try {
                session.execute(SettingsJournal.assignment(name, value));
                return;
            } catch (SqlError e) {
                if (e.code() != RESIZE_IN_PROGRESS || poll == RESIZE_POLLS) {
                    throw e;
                }
                job.sleep(RESIZE_POLL);
            }
        }
    }

    private static void requireConnection(SqlError error) {
        if (error.connectionLost()) {
            throw error;
        }
    }
}
