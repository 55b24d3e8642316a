package dev.lifeboat.core.server;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A statement failed. Catch it to act on the server's code; left alone, {@link Failure#of} finds the failure that it
 * wraps. It never holds the statement, which may contain rows or password hashes.
 */
public final class SqlError extends RuntimeException {
    public static final int PACKET_TOO_LARGE = 1153;
    public static final int LOCK_WAIT_TIMEOUT = 1205;
    public static final int DEADLOCK = 1213;
    /** The client library's code for a connection that broke. */
    public static final int CONNECTION_LOST = 2013;

    private static final Set<Integer> DENIED = Set.of(1044, 1045, 1095, 1142, 1143, 1227, 1370, 1410, 1419, 1698);
    private static final Set<Integer> CLOSED_BY_SERVER = Set.of(1053, 1152, 1158, 1159, 1160, 1161, 1927, 4031);

    private final int code;

    SqlError(int code, String words, String address, @Nullable Throwable cause) {
        super(words, explain(code, words, address, cause));
        this.code = code;
    }

    public int code() {
        return code;
    }

    /** What the server said, followed by its code. */
    public String words() {
        return words(code, Objects.requireNonNull(getMessage()));
    }

    /** The session is gone, and whether its last statement took effect is unknown. */
    public boolean connectionLost() {
        return lost(code);
    }

    /** A deadlock or a lock timeout: the same transaction may well succeed next time. */
    public boolean lockConflict() {
        return code == DEADLOCK || code == LOCK_WAIT_TIMEOUT;
    }

    /** The account lacks a privilege. */
    public boolean denied() {
        return DENIED.contains(code);
    }

    /** A failure that reads "Could not {@code action}: ...", with this error's kind and remedy. */
    public Failure failure(String action) {
        Failure general = Failure.of(this);
        return new Failure(general.kind(), "Could not %s: %s".formatted(action, words()), general.remedy(), general);
    }

    private static boolean lost(int code) {
        return code == CONNECTION_LOST || CLOSED_BY_SERVER.contains(code);
    }

    private static String words(int code, String message) {
        return "%s (error %d)".formatted(message, code);
    }

    private static Failure explain(int code, String words, String address, @Nullable Throwable cause) {
        if (lost(code)) {
            return new Failure(
                    Failure.Subject.SERVER,
                    Failure.Kind.UNREACHABLE,
                    "%s: %s.".formatted(address, words(code, words)),
                    "Check the network and the server's error log, then run the command again.",
                    cause);
        }
        String remedy = "Remove the cause that the server names, then run the command again.";
        if (DENIED.contains(code)) {
            remedy =
                    "`lifeboat doctor` prints the GRANT that is missing. For another job than a logical backup, add %s."
                            .formatted(Option.FOR);
        } else if (code == PACKET_TOO_LARGE) {
            remedy = "Raise max_allowed_packet on the server.";
        }
        return new Failure(
                Failure.Subject.SERVER,
                Failure.Kind.FAILED,
                "%s answered: %s.".formatted(address, words(code, words)),
                remedy,
                cause);
    }
}
