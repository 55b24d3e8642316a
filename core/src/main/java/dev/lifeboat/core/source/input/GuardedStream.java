package dev.lifeboat.core.source.input;

import dev.lifeboat.core.io.IoErrors;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.ClosedChannelException;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** Turns the errors of a stream into failures that tell a fault of the disk from a fault of the content. */
final class GuardedStream extends InputStream {
    private final InputStream source;
    private final Function<Exception, Failure> explain;
    private final LongConsumer progress;

    private GuardedStream(InputStream source, Function<Exception, Failure> explain, LongConsumer progress) {
        this.source = source;
        this.explain = explain;
        this.progress = progress;
    }

    static InputStream ofStorage(String name, InputStream source, LongConsumer progress) {
        return new GuardedStream(source, error -> unreadable(name, error), progress);
    }

    static InputStream ofDecoder(String name, String format, InputStream source) {
        return new GuardedStream(source, error -> damaged(name, format, error), bytes -> {});
    }

    static Failure unreadable(String name, Exception error) {
        if (error instanceof ClosedChannelException) {
            return Failure.cancelled().because(error);
        }
        return Failure.failed(
                        Subject.INPUT,
                        "Cannot read %s: %s.".formatted(name, IoErrors.reason(error)),
                        "Check the file and its permissions.")
                .because(error);
    }

    static Failure damaged(String name, String format, Exception error) {
        for (Throwable link = error; link != null; link = link.getCause()) {
            if (link instanceof Failure known) {
                return known;
            }
        }
        String reason =
                error instanceof EOFException || error.getMessage() == null ? "it ends too early" : error.getMessage();
        return Failure.damaged(
                        Subject.INPUT,
                        "%s is damaged or cut short (%s: %s).".formatted(name, format, reason),
                        "Copy the file again, or make a new dump.")
                .because(error);
    }

    @Override
    public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] bytes, int start, int length) {
        try {
            int count;
            do {
                count = source.read(bytes, start, length);
            } while (count == 0 && length > 0);
            progress.accept(Math.max(count, 0));
            return count;
        } catch (Failure failure) {
            throw failure;
        } catch (IOException | RuntimeException e) {
            throw explain.apply(e);
        }
    }

    @Override
    public void close() throws IOException {
        source.close();
    }
}
