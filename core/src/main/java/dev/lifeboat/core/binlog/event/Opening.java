package dev.lifeboat.core.binlog.event;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.server.Gtid;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What the first event of a transaction says.
 *
 * @param gtid null on a MySQL server without GTIDs
 * @param precise whether {@code time} has fractions of a second, as it does from MySQL 8.0 on
 * @param standalone whether the transaction is one statement without COMMIT, unless a BEGIN follows
 */
public record Opening(@Nullable Gtid gtid, Instant time, boolean precise, boolean standalone) {
    private static final int BODY = LogEvent.HEADER;
    private static final int COMMIT_TIME = BODY + 42;
    private static final int COMMIT_TIME_BYTES = 7;

    public static Opening of(LogEvent event) {
        if (event.type() == LogEvent.MARIADB_GTID) {
            Gtid gtid = new Gtid(event.unsigned(BODY + 8, 4) + "-" + event.serverId(), event.unsigned(BODY, 8), true);
            return new Opening(gtid, event.time(), false, (event.unsigned(BODY + 12, 1) & 1) != 0);
        }
        if (event.type() == LogEvent.TAGGED_GTID) {
            return new TaggedFields(event).read();
        }
        Gtid gtid = event.type() == LogEvent.GTID
                ? new Gtid(uuid(event.bytes(BODY + 1, BODY + 17)), event.unsigned(BODY + 17, 8), false)
                : null;
        if (event.size() < COMMIT_TIME + COMMIT_TIME_BYTES) {
            return new Opening(gtid, event.time(), false, true);
        }
        // The top bit says that the time of the first commit follows, which differs in the log of a replica.
        long here = event.unsigned(COMMIT_TIME, COMMIT_TIME_BYTES);
        long first = here >>> 55 == 0 ? 0 : event.unsigned(COMMIT_TIME + COMMIT_TIME_BYTES, COMMIT_TIME_BYTES);
        return new Opening(gtid, micros(first == 0 ? here & ~(1L << 55) : first), true, true);
    }

    /** For messages. */
    public String describe() {
        return (gtid == null ? "the transaction" : "transaction " + gtid) + " of " + time;
    }

    private static Instant micros(long count) {
        return Instant.EPOCH.plus(count, ChronoUnit.MICROS);
    }

    static String uuid(byte[] bytes) {
        ByteBuffer halves = ByteBuffer.wrap(bytes);
        return new UUID(halves.getLong(), halves.getLong()).toString();
    }

    /** A GTID with a tag comes as numbered fields of integers, whose trailing one bits count their further bytes. */
    private static final class TaggedFields {
        private final LogEvent event;
        private int position = BODY;

        TaggedFields(LogEvent event) {
            this.event = event;
        }

        Opening read() {
            for (int i = 0; i < 3; i++) {
                integer(); // Version, size, and the last field that a reader must know.
            }
            field(0);
            integer();
            field(1);
            byte[] uuid = new byte[16];
            for (int i = 0; i < uuid.length; i++) {
                uuid[i] = (byte) integer();
            }
            field(2);
            long number = integer() >>> 1; // The lowest bit is the sign.
            field(3);
            int length = (int) integer();
            String tag = new String(event.bytes(position, position + length), US_ASCII);
            position += length;
            for (int id = 4; id <= 5; id++) {
                field(id);
                integer();
            }
            field(6);
            long here = integer();
            long first = integer() == 7 ? integer() : 0;
            return new Opening(
                    new Gtid(uuid(uuid) + ":" + tag, number, false), micros(first == 0 ? here : first), true, true);
        }

        private void field(int id) {
            if (integer() != id) {
                throw Failure.refused(
                        Subject.STORAGE,
                        "The binary log has a tagged GTID in a form that is not known.",
                        "Use a newer release of Lifeboat.");
            }
        }

        private long integer() {
            int width = Long.numberOfTrailingZeros(~event.unsigned(position, 1)) + 1;
            long value = width > Long.BYTES
                    ? event.unsigned(position + 1, Long.BYTES)
                    : event.unsigned(position, width) >>> width;
            position += width;
            return value;
        }
    }
}
