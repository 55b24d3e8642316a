package dev.lifeboat.core.binlog.archive;

import com.google.common.primitives.Ints;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.Unsealer;
import dev.lifeboat.core.transfer.Download;
import dev.lifeboat.core.transfer.Fetched;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The contents of segments, in order. They wait as they are stored, and a thread of its own unseals just the next one, into
 * one of two arrays that take turns. So reading a long archive leaves the collector nothing large to do.
 */
final class SegmentStream implements AutoCloseable {
    /** {@code bytes} are good until the next is asked for. */
    record Contents(Segment segment, ByteBuffer bytes) {}

    private static final int FIRST_SIZE = 16 * Units.MIB;

    private final Repository repository;
    private final Download<Segment> download;
    private final Workers unsealing = new Workers("unseal", Job.silent());
    private final BlockingQueue<byte[]> spare = new ArrayBlockingQueue<>(2, false, List.of(new byte[0], new byte[0]));
    /** A failure takes its turn, since a reader may stop before the segment that has it. */
    private final BlockingQueue<Supplier<Optional<Contents>>> ready = new LinkedBlockingQueue<>();

    private byte @Nullable [] lent;
    private @Nullable Supplier<Optional<Contents>> last;

    SegmentStream(Repository repository, List<Segment> segments) {
        this.repository = repository;
        Unsealer unsealer = repository.unsealer();
        this.download = repository.transfer().download(segments, Segment::fetchSealed);
        unsealing.start(() -> {
            try {
                for (Fetched<Segment> next = download.next(); next != null; next = download.next()) {
                    Contents contents = unseal(next, unsealer);
                    ready.add(() -> Optional.of(contents));
                }
                ready.add(Optional::empty);
            } catch (Throwable thrown) {
                ready.add(() -> {
                    throw Failure.of(thrown);
                });
            }
        });
    }

    /** Empty after the last. */
    Optional<Contents> next() {
        if (lent != null) {
            spare.add(lent);
            lent = null;
        }
        try {
            Supplier<Optional<Contents>> outcome = last == null ? ready.take() : last;
            last = outcome;
            Optional<Contents> contents = outcome.get();
            if (contents.isPresent()) {
                last = null;
                lent = contents.get().bytes().array();
            }
            return contents;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.cancelled().because(e);
        }
    }

    Failure damaged(Segment segment, String fault) {
        return Failure.damaged(
                Subject.STORAGE,
                "Object %s %s.".formatted(repository.transfer().location().describe(segment.key()), fault),
                "Recover to an earlier time, or from a copy in another repository.");
    }

    @Override
    public void close() {
        try (download) {
            unsealing.close();
        }
    }

    private Contents unseal(Fetched<Segment> fetched, Unsealer unsealer) throws InterruptedException {
        Segment segment = fetched.item();
        long length = segment.extent().length();
        String place = repository.transfer().location().describe(segment.key());
        try (fetched;
                InputStream plain = unsealer.wrap(place, fetched.bytes().open(), length)) {
            byte[] array = spare.take();
            int filled = 0;
            while (filled < length) {
                if (filled == array.length) {
                    // A key is not signed, so memory is taken only as far as the contents bear its length out.
                    array = Arrays.copyOf(
                            array,
                            Ints.saturatedCast(Math.min(length + length / 16, Math.max(FIRST_SIZE, 4L * filled))));
                }
                int count = plain.read(array, filled, (int) Math.min(length, array.length) - filled);
                if (count < 0) {
                    break;
                }
                filled += count;
            }
            if (filled != length || plain.read() >= 0) {
                throw damaged(segment, "is not as long as its name says");
            }
            return new Contents(segment, ByteBuffer.wrap(array, 0, filled).order(ByteOrder.LITTLE_ENDIAN));
        } catch (IOException e) {
            throw damaged(segment, "cannot be decoded: " + e.getMessage()).because(e);
        }
    }
}
