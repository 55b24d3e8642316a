package dev.lifeboat.core.load;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.plan.ExecutablePlan;
import dev.lifeboat.core.load.plan.Planner;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.load.tuning.ServerLock;
import dev.lifeboat.core.load.tuning.SettingChange;
import dev.lifeboat.core.load.tuning.Tuning;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Restores any {@link RestoreSource} into one server. */
public final class RestoreEngine {
    /** Ends the remedy of a failure that left a journal behind. */
    public static final String RESUME_ADVICE =
            "The restore is unfinished: the same command with %s carries on from here.".formatted(Option.RESUME);

    /** Between attempts to get back to a server that was lost in the middle. */
    private static final List<Duration> DELAYS =
            IntStream.of(1, 2, 4, 8, 8).mapToObj(Duration::ofSeconds).toList();
    /** An attempt that lasted this long made progress, so the next loss starts the count afresh. */
    private static final Duration LONG_ATTEMPT = Duration.ofMinutes(2);

    private final Server server;
    private final RestoreSource source;
    private final Job job;
    private final Set<Event> said = ConcurrentHashMap.newKeySet();
    private boolean resumable;
    private boolean serverLost;
    private boolean guarded;

    private RestoreEngine(Server server, RestoreSource source, Job job) {
        this.server = server;
        this.source = source;
        this.job = job;
    }

    /** Says what {@link #run} would do, and changes nothing. A refusal is part of the plan; missing objects throw. */
    public static RestorePlan plan(ServerSettings target, RestoreSource source, RestoreOptions options, Job job) {
        source.checkPresent(job);
        try (Server server = Server.connect(target, job);
                Session session = server.open()) {
            return new Planner(server, session, source, job)
                    .plan(options, false)
                    .plan();
        } catch (SqlError e) {
            throw e.failure("inspect the target");
        }
    }

    /**
     * Plans and restores. The plan's warnings and omissions also go to the job.
     *
     * @param onPlan sees the plan before anything is changed, and may throw to stop there
     */
    public static RestoreReport run(
            ServerSettings target,
            RestoreSource source,
            RestoreOptions options,
            Consumer<RestorePlan> onPlan,
            Job job) {
        source.checkPresent(job);
        try (Server server = Server.connect(target, job)) {
            return new RestoreEngine(server, source, job).runWithReconnects(options, onPlan);
        }
    }

    /**
     * Puts back the settings that a dead restore left changed, and returns them. Refuses while a restore runs. Behind a
     * balancing proxy, that restore may have reached any of the servers.
     */
    public static List<SettingChange> revertTuning(ServerSettings address, Job job) {
        List<SettingChange> reverted = new ArrayList<>();
        for (ServerSettings target : Server.allAt(address, job).values()) {
            try (Server server = Server.connect(target, job);
                    ServerLock lock = ServerLock.acquire(server, job, () -> {})) {
                reverted.addAll(Tuning.revert(server, job));
            } catch (SqlError e) {
                throw e.failure("put the settings back");
            }
        }
        return reverted;
    }

    /** After the server is lost, nothing that this process remembers can be trusted: it resumes from the journal. */
    private RestoreReport runWithReconnects(RestoreOptions options, Consumer<RestorePlan> onPlan) {
        Instant started = job.clock().instant();
        int losses = 0;
        while (true) {
            Instant began = job.clock().instant();
            boolean again = resumable;
            try {
                return attempt(
                        again ? options.toBuilder().resume(true).build() : options,
                        again ? plan -> {} : onPlan,
                        started);
            } catch (Failure failure) {
                losses = Duration.between(began, job.clock().instant()).compareTo(LONG_ATTEMPT) > 0 ? 1 : losses + 1;
                if (!serverLost || !resumable || !source.isRepeatable() || losses > DELAYS.size()) {
                    throw withResumeAdvice(failure);
                }
                job.emit(new Event.Retry(
                        "reach " + server.settings().address(), losses, DELAYS.get(losses - 1), failure.problem()));
                job.sleep(DELAYS.get(losses - 1));
            }
        }
    }

    private RestoreReport attempt(RestoreOptions options, Consumer<RestorePlan> onPlan, Instant started) {
        // Cancelling this job drops the attempt's connections, which is also what losing the lock calls for.
        Job attempt = new Job(this::forward, job.clock());
        DeferrableCancel cancel = new DeferrableCancel(attempt);
        RestoreAttempt running = null;
        serverLost = true;
        try (Job.Subscription cancellation = job.onCancel(cancel::request);
                ServerLock lock = ServerLock.acquire(server, attempt, attempt::cancel)) {
            ExecutablePlan executable = prepare(options, lock, attempt);
            onPlan.accept(executable.plan());
            executable.plan().refusal().ifPresent(refusal -> {
                throw refusal;
            });
            executable.findings().report(attempt);
            running = new RestoreAttempt(server, lock, source, executable, cancel, attempt);
            return running.run(started);
        } catch (RuntimeException e) {
            Failure failure = classify(e, attempt);
            guarded |= running != null && running.leftGuards();
            resumable = running == null ? resumable : running.isResumable() || (resumable && serverLost);
            if (running != null && resumable && !serverLost && source.isDump()) {
                running.recordStop();
            }
            throw failure;
        }
    }

    private ExecutablePlan prepare(RestoreOptions options, ServerLock lock, Job attempt) {
        try (Session session = server.open(attempt)) {
            if (lock.isUserLock()) {
                TargetConnections.fenceAll(session, attempt);
            }
            try {
                if (!Tuning.revert(server, attempt).isEmpty()) {
                    attempt.note("The settings that an interrupted restore left changed are back.");
                }
            } catch (Failure | SqlError e) {
                if (Failure.of(e).kind() != Failure.Kind.FAILED) {
                    throw e;
                }
                attempt.warn("An interrupted restore left settings changed. "
                        + Failure.of(e).problem());
            }
            return new Planner(server, session, source, attempt).plan(options, resumable);
        }
    }

    private Failure classify(RuntimeException thrown, Job attempt) {
        Failure failure = thrown instanceof UncheckedIOException io
                        && io.getCause() != null
                        && !(io.getCause().getCause() instanceof Failure)
                ? Failure.failed(
                                Subject.SERVER,
                                "Could not read %s: %s."
                                        .formatted(
                                                source.description(),
                                                io.getCause().getMessage()),
                                "Check the source.")
                        .because(io)
                : Failure.of(thrown);
        if (job.isCancelled()) {
            failure = failure.kind() == Failure.Kind.CANCELLED
                    ? failure
                    : Failure.cancelled().because(failure);
        } else if (attempt.isCancelled()) {
            failure = TargetConnections.lost(server);
        }
        // Only a lost server is worth another attempt: the storage has had its own retries.
        serverLost = failure.kind() == Failure.Kind.UNREACHABLE && failure.subject() == Failure.Subject.SERVER;
        return keepSuppressed(thrown, failure);
    }

    private Failure withResumeAdvice(Failure failure) {
        if (!resumable) {
            return failure;
        }

        String remedy =
                failure.kind() == Failure.Kind.CANCELLED ? RESUME_ADVICE : failure.remedy() + " " + RESUME_ADVICE;
        String until = guarded
                ? " Until then, the replaced tables that lack their foreign keys or triggers refuse writes."
                : "";
        return keepSuppressed(failure, new Failure(failure.kind(), failure.problem(), remedy + until, failure));
    }

    @SuppressWarnings("ReferenceEquality")
    private static Failure keepSuppressed(Throwable from, Failure to) {
        if (from != to) {
            Arrays.stream(from.getSuppressed()).forEach(to::addSuppressed);
        }
        return to;
    }

    /** A second attempt finds the same things as the first, which need saying only once. */
    private void forward(Event event) {
        if (!(event instanceof Event.Omission || event instanceof Event.Warning) || said.add(event)) {
            job.emit(event);
        }
    }
}
