package dev.lifeboat.core.binlog;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.zip.CRC32;

/** A view of one event of a binary log. Rows are never decoded: that is the work of the vendor's program. */
final class LogEvent {
    static final int HEADER = 19;
    static final int CHECKSUM = 4;
    static final int FIRST_OFFSET = 4;

    static final int QUERY = 2;
    static final int STOP = 3;
    static final int ROTATE = 4;
    static final int FORMAT_DESCRIPTION = 15;
    static final int XID = 16;
    static final int EXECUTE_LOAD = 18;
    static final int TABLE_MAP = 19;
    static final int INCIDENT = 26;
    static final int HEARTBEAT = 27;
    static final int ROWS_QUERY = 29;
    static final int GTID = 33;
    static final int ANONYMOUS_GTID = 34;
    static final int PREVIOUS_GTIDS = 35;
    static final int XA_PREPARE = 38;
    static final int COMPRESSED_TRANSACTION = 40;
    static final int HEARTBEAT_V2 = 41;
    static final int TAGGED_GTID = 42;
    static final int MARIADB_ANNOTATION = 160;
    static final int MARIADB_CHECKPOINT = 161;
    static final int MARIADB_GTID = 162;
    static final int MARIADB_GTID_LIST = 163;
    static final int MARIADB_START_ENCRYPTION = 164;
    static final int MARIADB_COMPRESSED_QUERY = 165;

    private static final int ARTIFICIAL = 0x20;
    private static final int ROWS_FLAGS = HEADER + 6;
    private static final int ENDS_STATEMENT = 1;

    private final ByteBuffer bytes;

    /** The buffer holds exactly the event, in an array. */
    LogEvent(ByteBuffer bytes) {
        this.bytes = bytes.order(ByteOrder.LITTLE_ENDIAN);
    }

    /** What every binary log file starts with. */
    static byte[] magic() {
        return new byte[] {(byte) 0xFE, 'b', 'i', 'n'};
    }

    int type() {
        return bytes.get(4) & 0xFF;
    }

    int size() {
        return bytes.limit();
    }

    Instant time() {
        return Instant.ofEpochSecond(unsigned(0, 4));
    }

    long serverId() {
        return unsigned(5, 4);
    }

    /** The low 32 bits of the offset at which the event ends; 0 where the server does not say. */
    long statedEnd() {
        return unsigned(13, 4);
    }

    /** Made up for the reader, and in no file. */
    boolean isArtificial() {
        return (unsigned(17, 2) & ARTIFICIAL) != 0 || type() == HEARTBEAT || type() == HEARTBEAT_V2;
    }

    boolean beginsTransaction() {
        return type() == GTID || type() == ANONYMOUS_GTID || type() == TAGGED_GTID || type() == MARIADB_GTID;
    }

    /** About the file, and part of no transaction. */
    boolean isHousekeeping() {
        return switch (type()) {
            case STOP,
                    ROTATE,
                    FORMAT_DESCRIPTION,
                    PREVIOUS_GTIDS,
                    MARIADB_CHECKPOINT,
                    MARIADB_GTID_LIST,
                    MARIADB_START_ENCRYPTION -> true;
            default -> false;
        };
    }

    /** Written, updated or deleted rows, in any of the vendors' versions. */
    boolean isRows() {
        int type = type();
        return (type >= 23 && type <= 25) || (type >= 30 && type <= 32) || type == 39 || (type >= 166 && type <= 171);
    }

    boolean endsStatement() {
        return (bytes.get(ROWS_FLAGS) & ENDS_STATEMENT) != 0;
    }

    /** For a format description: whether the events of its file end in a checksum. */
    boolean announcesChecksums() {
        return bytes.get(size() - CHECKSUM - 1) == 1;
    }

    boolean matchesChecksum() {
        return crc(size() - CHECKSUM) == unsigned(size() - CHECKSUM, CHECKSUM);
    }

    /** Leaves out the last four bytes, since the CRC of anything together with its own CRC is a constant. */
    Segment.EventMark mark() {
        return new Segment.EventMark(size(), crc(size() - CHECKSUM));
    }

    long unsigned(int offset, int width) {
        long value = 0;
        for (int i = 0; i < width; i++) {
            value |= (bytes.get(offset + i) & 0xFFL) << (8 * i);
        }
        return value;
    }

    byte[] bytes(int from, int to) {
        byte[] copy = new byte[to - from];
        bytes.get(from, copy);
        return copy;
    }

    LogEvent copy() {
        return new LogEvent(ByteBuffer.wrap(bytes(0, size())));
    }

    /** A copy of a rows event that is the last of its statement. */
    LogEvent endingStatement(boolean checksums) {
        LogEvent copy = copy();
        copy.bytes.put(ROWS_FLAGS, (byte) (bytes.get(ROWS_FLAGS) | ENDS_STATEMENT));
        if (checksums) {
            copy.bytes.putInt(size() - CHECKSUM, (int) copy.crc(size() - CHECKSUM));
        }
        return copy;
    }

    void writeTo(OutputStream out) throws IOException {
        out.write(bytes.array(), bytes.arrayOffset(), size());
    }

    private long crc(int length) {
        CRC32 crc = new CRC32();
        crc.update(bytes.array(), bytes.arrayOffset(), length);
        return crc.getValue();
    }
}
