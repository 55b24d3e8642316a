package dev.lifeboat.core.storage;

import dev.lifeboat.core.job.Option;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One attempt failed. The message is the reason alone, with no full stop; the caller knows the action and the key. */
public final class StorageException extends Exception {
    public enum Kind {
        /** A reset, a timeout, a server error: another attempt may succeed. */
        RETRYABLE,
        /** The service asks for fewer requests. */
        THROTTLED,
        /** There is no such object. */
        MISSING,
        /** There is no such bucket. */
        NO_BUCKET,
        /** The credentials are absent, wrong or not entitled. */
        DENIED,
        /** The key is taken. */
        EXISTS,
        /** The object must be restored from an archive tier before it can be read. */
        ARCHIVED,
        /** Anything else that another attempt would not cure. */
        REJECTED
    }

    private final Kind kind;
    private final String remedy;

    public StorageException(Kind kind, String reason, String remedy, @Nullable Throwable cause) {
        super(reason, cause);
        this.kind = kind;
        this.remedy = remedy;
    }

    public static StorageException retryable(String reason, @Nullable Throwable cause) {
        return new StorageException(
                Kind.RETRYABLE,
                reason,
                "Check the network and the storage endpoint. %s sets how long to keep trying."
                        .formatted(Option.RETRIES),
                cause);
    }

    public static StorageException throttled(String reason, @Nullable Throwable cause) {
        return new StorageException(
                Kind.THROTTLED,
                reason,
                "Lower %s, or try again when the service is less busy.".formatted(Option.PARALLEL),
                cause);
    }

    public static StorageException missing(@Nullable Throwable cause) {
        return new StorageException(
                Kind.MISSING, "it does not exist", "Use another backup, or a copy in another repository.", cause);
    }

    public static StorageException exists(@Nullable Throwable cause) {
        return new StorageException(Kind.EXISTS, "it already exists", "Choose another name.", cause);
    }

    /** Whether an error of this kind is what lies directly behind {@code failure}. */
    public static boolean caused(Throwable failure, Kind kind) {
        return failure.getCause() instanceof StorageException error && error.kind == kind;
    }

    public Kind kind() {
        return kind;
    }

    public boolean isRetryable() {
        return kind == Kind.RETRYABLE || kind == Kind.THROTTLED;
    }

    public String reason() {
        return Objects.requireNonNull(getMessage());
    }

    public String remedy() {
        return remedy;
    }
}
