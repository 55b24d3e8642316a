package dev.lifeboat.core.job;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Why a job stopped, and what its user can do about it. Neither text may hold a secret. */
public final class Failure extends RuntimeException {
    /** What went wrong, at the grain that a script can act on. */
    public enum Kind {
        FAILED,
        /** Bad usage or configuration. */
        USAGE,
        /** The backup or input is damaged, incomplete or too old. */
        DAMAGED,
        /** Refused before changing anything. */
        REFUSED,
        /** A server or the storage is out of reach after retries. */
        UNREACHABLE,
        CANCELLED
    }

    private final Kind kind;
    private final String remedy;

    public Failure(Kind kind, String problem, String remedy, @Nullable Throwable cause) {
        super(problem, cause);
        this.kind = kind;
        this.remedy = remedy;
    }

    public static Failure failed(String problem, String remedy) {
        return new Failure(Kind.FAILED, problem, remedy, null);
    }

    public static Failure usage(String problem, String remedy) {
        return new Failure(Kind.USAGE, problem, remedy, null);
    }

    public static Failure damaged(String problem, String remedy) {
        return new Failure(Kind.DAMAGED, problem, remedy, null);
    }

    public static Failure refused(String problem, String remedy) {
        return new Failure(Kind.REFUSED, problem, remedy, null);
    }

    public static Failure unreachable(String problem, String remedy) {
        return new Failure(Kind.UNREACHABLE, problem, remedy, null);
    }

    public static Failure cancelled() {
        return new Failure(Kind.CANCELLED, "Interrupted.", "Run the command again when you are ready.", null);
    }

    /** The failure that {@code thrown} is or wraps; anything else is a fault that nobody foresaw. */
    public static Failure of(Throwable thrown) {
        for (Throwable link = thrown; link != null; link = link.getCause()) {
            if (link instanceof Failure failure) {
                return failure;
            }
        }
        if (thrown instanceof InterruptedException) {
            return cancelled().because(thrown);
        }
        if (thrown instanceof OutOfMemoryError) {
            return failed("Ran out of memory.", "Lower --threads, or raise the limit with LIFEBOAT_JAVA_OPTS=-Xmx4g.")
                    .because(thrown);
        }
        return failed("Unexpected error: " + thrown, "Run again with --verbose, and report the stack trace.")
                .because(thrown);
    }

    /** The same failure with the error behind it, which {@code --verbose} shows. */
    public Failure because(Throwable cause) {
        return new Failure(kind, problem(), remedy, cause);
    }

    /** What went wrong while cleaning up after this failure, such as settings that could not be put back. */
    public List<Failure> aftermath() {
        return Arrays.stream(getSuppressed())
                .filter(Failure.class::isInstance)
                .map(Failure.class::cast)
                .filter(also -> also.kind != Kind.CANCELLED && !also.problem().equals(problem()))
                .toList();
    }

    public Kind kind() {
        return kind;
    }

    public String problem() {
        return Objects.requireNonNull(getMessage());
    }

    public String remedy() {
        return remedy;
    }
}
