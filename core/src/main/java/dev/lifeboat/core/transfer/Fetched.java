package dev.lifeboat.core.transfer;

import dev.lifeboat.core.job.Failure;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One result of a {@link Download}. Closing it frees its memory for the objects that follow. */
public final class Fetched<T> implements AutoCloseable {
    private final T item;
    private final Buffer bytes;
    private final @Nullable Failure damage;
    private final Runnable onClose;
    private boolean closed;

    Fetched(T item, Buffer bytes, @Nullable Failure damage, Runnable onClose) {
        this.item = item;
        this.bytes = bytes;
        this.damage = damage;
        this.onClose = onClose;
    }

    public T item() {
        return item;
    }

    /** The checked and decoded bytes. Throws the {@link #damage()}, if there is any. */
    public Buffer bytes() {
        if (damage != null) {
            throw damage;
        }
        if (closed) {
            throw new IllegalStateException("Already closed");
        }
        return bytes;
    }

    /** Why the object is unusable: it is missing, fails its checks or cannot be decoded. The download goes on. */
    public Optional<Failure> damage() {
        return Optional.ofNullable(damage);
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            bytes.release();
            onClose.run();
        }
    }
}
