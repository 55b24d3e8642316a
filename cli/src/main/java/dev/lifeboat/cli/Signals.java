package dev.lifeboat.cli;

import dev.lifeboat.core.job.Job;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/**
 * Turns SIGINT, SIGTERM and SIGHUP into the cancellation of a job, so that it cleans up before the program exits.
 *
 * <p>A shutdown hook would not do: the libraries' own hooks would close what the clean-up still needs. The runtime's
 * only other means is {@code sun.misc.Signal}, called by reflection because naming it is a warning that javac cannot
 * suppress.
 */
final class Signals implements AutoCloseable {
    private enum Signal {
        HUP(129),
        INT(130),
        TERM(ExitCode.TERMINATED);

        private final int exitCode;

        Signal(int exitCode) {
            this.exitCode = exitCode;
        }
    }

    private record Replaced(Method handle, Object signal, Object previousHandler) {}

    /** A wrapper often passes on a signal that its whole process group already got; that echo is no second request. */
    private static final Duration ECHO = Duration.ofSeconds(2);

    private final Job job;
    private final List<Replaced> replaced = new ArrayList<>();
    private OptionalInt exitCode = OptionalInt.empty();
    private long firstNanos;

    private Signals(Job job) {
        this.job = job;
    }

    static Signals cancelling(Job job) {
        Signals signals = new Signals(job);
        for (Signal signal : Signal.values()) {
            try {
                signals.handle(signal);
            } catch (ReflectiveOperationException e) {
                job.warn("This Java runtime cannot catch SIG%s, which will skip the clean-up.".formatted(signal));
            }
        }
        return signals;
    }

    /** The exit code of the first signal received, if any. */
    synchronized OptionalInt exitCode() {
        return exitCode;
    }

    @Override
    public void close() {
        try {
            for (Replaced entry : replaced) {
                entry.handle().invoke(null, entry.signal(), entry.previousHandler());
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("A signal handler that could be set cannot be reset", e);
        }
    }

    private void handle(Signal signal) throws ReflectiveOperationException {
        Class<?> signalType = Class.forName("sun.misc.Signal");
        Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
        Object handler = Proxy.newProxyInstance(
                Signals.class.getClassLoader(), new Class<?>[] {handlerType}, (proxy, method, args) -> {
                    if (method.getDeclaringClass() == Object.class) {
                        return method.invoke(this, args);
                    }
                    receive(signal);
                    return null;
                });
        Method handle = signalType.getMethod("handle", signalType, handlerType);
        Object named = signalType.getConstructor(String.class).newInstance(signal.name());
        replaced.add(new Replaced(handle, named, handle.invoke(null, named, handler)));
    }

    private void receive(Signal signal) {
        synchronized (this) {
            if (exitCode.isPresent()) {
                if (signal == Signal.INT && System.nanoTime() - firstNanos > ECHO.toNanos()) {
                    Runtime.getRuntime().halt(signal.exitCode);
                }
                return;
            }
            exitCode = OptionalInt.of(signal.exitCode);
            firstNanos = System.nanoTime();
        }
        // Cancel first: a producer killed by the same Ctrl-C must not pass for a stream that ended well.
        job.cancel();
        job.note("Stopping and cleaning up. Another Ctrl-C quits without waiting.");
    }
}
