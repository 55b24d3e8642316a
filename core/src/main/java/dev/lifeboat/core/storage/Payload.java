package dev.lifeboat.core.storage;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.Supplier;

/** Bytes in memory that can be read any number of times. */
public interface Payload {
    long size();

    /** A new stream from the first byte. */
    InputStream open();

    default void writeTo(OutputStream sink) throws IOException {
        try (InputStream bytes = open()) {
            Blocks.copy(bytes, sink, Long.MAX_VALUE);
        }
    }

    /** Wraps the array without copying it. */
    static Payload of(byte[] bytes) {
        return of(bytes.length, () -> new ByteArrayInputStream(bytes));
    }

    static Payload of(long size, Supplier<InputStream> content) {
        return new Payload() {
            @Override
            public long size() {
                return size;
            }

            @Override
            public InputStream open() {
                return content.get();
            }
        };
    }
}
