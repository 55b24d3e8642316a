package dev.lifeboat.core.transfer;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.storage.Payload;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.concurrent.TimeUnit;

/**
 * One try at a request. Its bytes pass through here, which applies the rate limit and shows whether it is still moving.
 * Once it has ended, it can no longer touch the caller's buffers, even if its thread is still stuck in the network.
 */
final class Attempt {
    private final RateLimit rateLimit;
    private volatile long lastActive = System.nanoTime();
    private boolean ended;
    private boolean overflowed;
    private long bytesMoved;

    Attempt(RateLimit rateLimit) {
        this.rateLimit = rateLimit;
    }

    synchronized long bytes() {
        return bytesMoved;
    }

    long idleNanos() {
        return System.nanoTime() - lastActive;
    }

    /** Shows progress that moves no bytes, and stops an attempt that has ended. */
    synchronized void progressed() {
        if (ended) {
            throw Failure.cancelled();
        }
        lastActive = System.nanoTime();
    }

    synchronized void end() {
        ended = true;
    }

    Payload watch(Payload bytes) {
        long size = bytes.size();
        return new Payload() {
            @Override
            public long size() {
                return size;
            }

            @Override
            public InputStream open() {
                return new Source(bytes.open());
            }
        };
    }

    synchronized boolean hasOverflowed() {
        return overflowed;
    }

    /** Empties the buffer of what an earlier attempt left, and returns the way into it, for up to {@code limit} bytes. */
    synchronized OutputStream fill(Buffer sink, long limit) {
        if (!ended) {
            sink.release();
        }
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int start, int length) throws IOException {
                synchronized (Attempt.this) {
                    checkRunning();
                    if (sink.size() + length > limit) {
                        overflowed = true;
                        throw new IOException("The object is larger than expected");
                    }
                    sink.write(bytes, start, length);
                    bytesMoved += length;
                }
                moved(length);
            }
        };
    }

    private void checkRunning() throws IOException {
        if (ended) {
            throw new InterruptedIOException("The attempt was given up");
        }
    }

    private void moved(int bytes) throws IOException {
        long wait = rateLimit.book(bytes);
        // Waiting for the rate limit is not a stall.
        lastActive = System.nanoTime() + wait;
        try {
            TimeUnit.NANOSECONDS.sleep(wait);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The attempt was given up");
        }
    }

    private final class Source extends InputStream {
        private final InputStream source;

        Source(InputStream source) {
            this.source = source;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] bytes, int start, int length) throws IOException {
            int count;
            synchronized (Attempt.this) {
                checkRunning();
                count = source.read(bytes, start, length);
                bytesMoved += Math.max(0, count);
            }
            moved(Math.max(0, count));
            return count;
        }
    }
}
