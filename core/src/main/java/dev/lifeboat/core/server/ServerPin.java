package dev.lifeboat.core.server;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Ties a job's connections to the server that the first of them reached. One address can lead to several servers, as
 * behind a balancing proxy, or move to another. Safe for many threads.
 */
public final class ServerPin {
    /** With five servers taken at random, all of these miss one time in ten million. */
    private static final int MOST_DIALS = 72;

    private static final Duration BETWEEN_DIALS = Duration.ofMillis(20);

    private @Nullable ServerRun chosen;
    private boolean sawOthers;

    /** Dials until a connection reaches the chosen server, and hangs up on the others. */
    public <T> T reach(String address, Supplier<T> dial, Function<T, ServerRun> runOf, Consumer<T> hangUp, Job job) {
        for (int dials = 1; ; dials++) {
            T connection = dial.get();
            boolean admitted = false;
            try {
                ServerRun reached = runOf.apply(connection);
                admitted = admits(reached, address, dials == MOST_DIALS, job);
            } finally {
                if (!admitted) {
                    hangUp.accept(connection);
                }
            }
            if (admitted) {
                return connection;
            }
            job.sleep(BETWEEN_DIALS);
        }
    }

    private synchronized boolean admits(ServerRun reached, String address, boolean lastDial, Job job) {
        if (chosen == null || reached.isSameAs(chosen) || reached.isRestartOf(chosen)) {
            chosen = reached;
            return true;
        }
        if (lastDial) {
            throw Failure.unreachable(
                    Subject.SERVER,
                    "%s now leads to another server, %s, and no longer to %s, where this job began."
                            .formatted(address, reached.label(), chosen.label()),
                    "Give %s and %s of one server, not those of a proxy that chooses among several."
                            .formatted(Option.HOST, Option.PORT));
        }
        if (!sawOthers) {
            sawOthers = true;
            job.warn("%s leads to more than one server. This job keeps to %s, which it reached first."
                    .formatted(address, chosen.label()));
        }
        return false;
    }
}
