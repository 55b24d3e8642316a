package dev.lifeboat.core.load.tuning;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Changed globals. Each is in the journal before it changes, and closing puts them all back. */
public final class Tuning implements AutoCloseable {
    /** The schema that holds the original values. */
    public static final String JOURNAL = SettingsJournal.SCHEMA;

    private static final Duration LONGEST_STEP = Duration.ofSeconds(30);

    /** Resizing the buffer pool or the redo log, and turning that on, write pages. */
    private static final Duration LONGEST_INNODB_STEP = Duration.ofMinutes(3);

    private static final int STEP_ATTEMPTS = 3;
    private static final Duration RESIZE_POLL = Duration.ofMillis(200);

    /**
     * While the buffer pool is resized, servers answer a new size with one of these, as an error or a warning.
     * As a warning, {@code WRONG_ARGUMENTS} only says that the pool has the size already.
     */
    private static final Set<ErrorCode> RESIZE_IN_PROGRESS =
            Set.of(ErrorCode.WRONG_ARGUMENTS, ErrorCode.BUFFER_POOL_RESIZING);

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
        try (Reverter reverter = new Reverter(server, job)) {
            SettingsJournal journal = new SettingsJournal(reverter.session());
            return journal.exists() ? revert(journal.read(), reverter, job) : List.of();
        }
    }

    private static List<SettingChange> revert(List<SettingChange> changes, Reverter reverter, Job job) {
        List<String> left = new ArrayList<>();
        for (int i = changes.size() - 1; i >= 0; i--) {
            SettingChange change = changes.get(i);
            // While anything is still to do, the event must be able to try again.
            if (!left.isEmpty() && change.name().equals(Advisor.SCHEDULER)) {
                left.add(change.name() + " to " + change.original());
            } else {
                reverter.run(session -> setBack(session, change, job))
                        .ifPresent(why -> left.add("%s to %s: %s".formatted(change.name(), change.original(), why)));
            }
        }
        if (!left.isEmpty()) {
            throw Failure.failed(
                    Subject.SERVER,
                    "Could not set back %s.".formatted(String.join("; ", left)),
                    "Remove the cause, such as a full disk, and run `lifeboat tuning revert`.");
        }
        reverter.run(session -> new SettingsJournal(session).delete())
                .ifPresent(why ->
                        job.warn("The settings are back, but the schema %s is left: %s".formatted(JOURNAL, why)));
        return changes;
    }

    /** Runs steps on one connection, and on a new one after a failure, so that a step that hangs costs no other. */
    private static final class Reverter implements AutoCloseable {
        private final Server server;
        private final Job job;
        private @Nullable Session session;

        Reverter(Server server, Job job) {
            this.server = server;
            this.job = job;
        }

        Session session() {
            if (session == null) {
                session = server.open(job);
            }
            session.readTimeout(LONGEST_STEP);
            return session;
        }

        /** Says why the step failed, if it did. */
        Optional<String> run(Consumer<Session> work) {
            long deadline = System.nanoTime() + LONGEST_STEP.toNanos();
            for (int attempt = 1; ; attempt++) {
                Session current = session();
                try {
                    work.accept(current);
                    return Optional.empty();
                } catch (SqlError e) {
                    close();
                    // A connection that broke is worth another try. One that timed out has used up the time.
                    if (!e.connectionLost() || attempt == STEP_ATTEMPTS || System.nanoTime() > deadline) {
                        return Optional.of(e.words());
                    }
                } catch (Failure e) {
                    close();
                    job.checkCancelled();
                    return Optional.of(e.problem());
                }
            }
        }

        @Override
        public void close() {
            if (session != null) {
                session.close();
                session = null;
            }
        }
    }

    /** Sets it until the server shows the original value. */
    private static void setBack(Session session, SettingChange change, Job job) {
        String name = change.name();
        boolean pool = name.equals(Advisor.BUFFER_POOL);
        // A pool that is still growing may show its old size.
        if (!pool && Variables.current(session, name).equals(change.original())) {
            return;
        }
        Duration limit = longest(name);
        session.readTimeout(limit);
        long deadline = System.nanoTime() + limit.toNanos();
        while (!(trySet(session, name, change.original())
                && Variables.current(session, name).equals(change.original()))) {
            if (!pool || System.nanoTime() > deadline) {
                throw Failure.failed(
                        Subject.SERVER, "it is still " + Variables.current(session, name), "Set it by hand.");
            }
            job.sleep(RESIZE_POLL);
        }
        job.emit(new Event.Setting(name, change.original(), change.tuned(), true));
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
            job.checkCancelled();
            try {
                if (lock.whileHeld(longest(change.name()), held -> trySet(held, change.name(), change.tuned()))) {
                    job.emit(new Event.Setting(change.name(), change.original(), change.tuned(), false));
                } else {
                    job.note("The buffer pool stays as it is, since the server is still resizing it.");
                }
            } catch (SqlError e) {
                requireConnection(e);
                job.note("%s stays at %s: %s".formatted(change.name(), change.original(), e.words()));
            }
        }
    }

    private static Duration longest(String setting) {
        return setting.startsWith("innodb_") ? LONGEST_INNODB_STEP : LONGEST_STEP;
    }

    /** False if the server is busy resizing its buffer pool, and has ignored the new size. */
    private static boolean trySet(Session session, String name, String value) {
        boolean pool = name.equals(Advisor.BUFFER_POOL);
        try {
            return session.execute(SettingsJournal.assignment(name, value)).warnings() == 0
                    || !pool
                    || session.warnings().stream()
                            .noneMatch(warning -> warning.errorCode() != ErrorCode.WRONG_ARGUMENTS
                                    && RESIZE_IN_PROGRESS.contains(warning.errorCode()));
        } catch (SqlError e) {
            if (pool && RESIZE_IN_PROGRESS.contains(e.errorCode())) {
                return false;
            }
            throw e;
        }
    }

    private static void requireConnection(SqlError error) {
        if (error.connectionLost()) {
            throw error;
        }
    }
}
