package dev.lifeboat.core.server;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A statement failed. Catch it to act on the server's code; left alone, {@link Failure#of} finds the failure that it
 * wraps. It never holds the statement, which may contain rows or password hashes.
 */
public final class SqlError extends RuntimeException {
    private final int number;
    private final ErrorCode errorCode;

    public SqlError(ErrorCode errorCode, String words, String address, @Nullable Throwable cause) {
        this(errorCode.number(), errorCode, words, address, cause);
    }

    public SqlError(int number, ErrorCode errorCode, String words, String address, @Nullable Throwable cause) {
        super(words, explain(errorCode, words(number, words), address, cause));
        this.number = number;
        this.errorCode = errorCode;
    }

    public ErrorCode errorCode() {
        return errorCode;
    }

    /** What the server said, followed by its code. */
    public String words() {
        return words(number, Objects.requireNonNull(getMessage()));
    }

    /** The session is gone, and whether its last statement took effect is unknown. */
    public boolean connectionLost() {
        return errorCode.kind() == ErrorCode.Kind.LOST;
    }

    /** A deadlock or a lock timeout: the same transaction may well succeed next time. */
    public boolean lockConflict() {
        return errorCode == ErrorCode.DEADLOCK || errorCode == ErrorCode.LOCK_WAIT_TIMEOUT;
    }

    /** The account lacks a privilege. */
    public boolean denied() {
        return errorCode.kind() == ErrorCode.Kind.DENIED;
    }

    /** A failure that reads "Could not {@code action}: ...", with this error's kind and remedy. */
    public Failure failure(String action) {
        Failure general = Failure.of(this);
        return new Failure(general.kind(), "Could not %s: %s".formatted(action, words()), general.remedy(), general);
    }

    private static String words(int code, String message) {
        return "%s (error %d)".formatted(message, code);
    }

    private static Failure explain(ErrorCode code, String words, String address, @Nullable Throwable cause) {
        if (code.kind() == ErrorCode.Kind.LOST) {
            return new Failure(
                    Failure.Subject.SERVER,
                    Failure.Kind.UNREACHABLE,
                    "%s: %s.".formatted(address, words),
                    "Check the network and the server's error log, then run the command again.",
                    cause);
        }
        String remedy = "Remove the cause that the server names, then run the command again.";
        if (code.kind() == ErrorCode.Kind.DENIED) {
            remedy =
                    "`lifeboat doctor` prints the GRANT that is missing. For another job than a logical backup, add %s."
                            .formatted(Option.FOR);
        } else if (code == ErrorCode.PACKET_TOO_LARGE) {
            remedy = "Raise max_allowed_packet on the server.";
        }
        return new Failure(
                Failure.Subject.SERVER,
                Failure.Kind.FAILED,
                "%s answered: %s.".formatted(address, words),
                remedy,
                cause);
    }
}
