package dev.lifeboat.core.xbcloud;

import dev.lifeboat.core.storage.Payload;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Hands what is written to a consumer, without copying it. */
final class ByteSink extends OutputStream {
    private final Consumer<ByteBuffer> consumer;

    private ByteSink(Consumer<ByteBuffer> consumer) {
        this.consumer = consumer;
    }

    static void drain(Payload bytes, Consumer<ByteBuffer> consumer) {
        try {
            bytes.writeTo(new ByteSink(consumer));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int start, int length) {
        consumer.accept(ByteBuffer.wrap(bytes, start, length));
    }
}
