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

    /** What is at fault, or stands in the way. */
    public enum Subject {
        /** A database server, or the way to it. */
        SERVER,
        /** A repository, the way to it, or a backup in it. */
        STORAGE,
        /** The files and programs of this machine. */
        DISK,
        /** What the user gave: an option, a key, a dump or a stream. */
        INPUT,
        /** None of these, or unknown: an interruption, a webhook, another program, or a fault of Lifeboat's own. */
        OTHER
    }

    private final Subject subject;
    private final Kind kind;
    private final String remedy;

    /** Restates the failure that {@code cause} is or wraps, and keeps its subject. */
    public Failure(Kind kind, String problem, String remedy, Throwable cause) {
        this(of(cause).subject, kind, problem, remedy, cause);
    }

    public Failure(Subject subject, Kind kind, String problem, String remedy, @Nullable Throwable cause) {
        super(problem, cause);
        this.subject = subject;
        this.kind = kind;
        this.remedy = remedy;
    }

    public static Failure failed(Subject subject, String problem, String remedy) {
        return new Failure(subject, Kind.FAILED, problem, remedy, null);
    }

    public static Failure usage(String problem, String remedy) {
        return new Failure(Subject.INPUT, Kind.USAGE, problem, remedy, null);
    }

    public static Failure damaged(Subject subject, String problem, String remedy) {
        return new Failure(subject, Kind.DAMAGED, problem, remedy, null);
    }

    public static Failure refused(Subject subject, String problem, String remedy) {
        return new Failure(subject, Kind.REFUSED, problem, remedy, null);
    }

    public static Failure unreachable(Subject subject, String problem, String remedy) {
        return new Failure(subject, Kind.UNREACHABLE, problem, remedy, null);
    }

    public static Failure cancelled() {
        return new Failure(
                Subject.OTHER, Kind.CANCELLED, "Interrupted.", "Run the command again when you are ready.", null);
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
            return failed(
                            Subject.OTHER,
                            "Ran out of memory.",
                            "Lower %s, or raise the limit with LIFEBOAT_JAVA_OPTS=-Xmx4g.".formatted(Option.THREADS))
                    .because(thrown);
        }
        return failed(
                        Subject.OTHER,
                        "Unexpected error: " + thrown,
                        "Run again with %s, and report the stack trace.".formatted(Option.VERBOSE))
                .because(thrown);
    }

    /** The same failure with the error behind it, which {@code --verbose} shows. */
    public Failure because(Throwable cause) {
        return new Failure(subject, kind, problem(), remedy, cause);
    }

    /** What went wrong while cleaning up after this failure, such as settings that could not be put back. */
    public List<Failure> aftermath() {
        return Arrays.stream(getSuppressed())
                .filter(Failure.class::isInstance)
                .map(Failure.class::cast)
                .filter(also -> also.kind != Kind.CANCELLED && !also.problem().equals(problem()))
                .toList();
    }

    public Subject subject() {
        return subject;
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
