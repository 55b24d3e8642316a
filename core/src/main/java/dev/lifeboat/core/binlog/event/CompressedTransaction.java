package dev.lifeboat.core.binlog.event;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.google.common.io.ByteStreams;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Units;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The events that MySQL packs into one under {@code binlog_transaction_compression}, expanded one at a time. */
public final class CompressedTransaction implements AutoCloseable {
    private static final int END_OF_FIELDS = 0;
    private static final int PAYLOAD_SIZE = 1;
    private static final int ALGORITHM = 2;
    private static final int ZSTD = 0;

    private final InputStream events;
    private final boolean checksums;

    /** @param checksums whether to give each event the checksum that the others of its file have */
    public CompressedTransaction(LogEvent event, boolean checksums) {
        this.checksums = checksums;
        try {
            EventCursor body = event.body(false);
            Map<Long, Long> fields = new HashMap<>();
            for (long field = body.packedInteger(); field != END_OF_FIELDS; field = body.packedInteger()) {
                fields.put(field, body.take(body.packedInteger()).packedInteger());
            }
            InputStream payload = ByteStreams.limit(body.rest(), fields.getOrDefault((long) PAYLOAD_SIZE, 0L));
            this.events = fields.getOrDefault((long) ALGORITHM, (long) ZSTD) == ZSTD
                    ? new BufferedInputStream(new ZstdInputStreamNoFinalizer(payload), 64 * Units.KIB)
                    : payload;
        } catch (IOException | IndexOutOfBoundsException e) {
            throw damaged(e);
        }
    }

    /** Null after the last. */
    public @Nullable LogEvent next() {
        try {
            byte[] start = events.readNBytes(LogEvent.HEADER);
            if (start.length == 0) {
                return null;
            }
            LogEvent header = new LogEvent(ByteBuffer.wrap(Arrays.copyOf(start, LogEvent.HEADER)));
            int length = (int) header.unsigned(9, 4) - LogEvent.HEADER;
            byte[] body = events.readNBytes(Math.max(0, length));
            if (start.length < LogEvent.HEADER || body.length != length) {
                throw new EOFException();
            }
            return header.with(header.type(), body, checksums);
        } catch (IOException e) {
            throw damaged(e);
        }
    }

    @Override
    public void close() {
        try {
            events.close();
        } catch (IOException e) {
            throw damaged(e);
        }
    }

    private static Failure damaged(Exception cause) {
        return Failure.damaged(
                        Subject.SERVER,
                        "A compressed transaction in the binary log cannot be expanded.",
                        "Recover to an earlier time.")
                .because(cause);
    }
}
