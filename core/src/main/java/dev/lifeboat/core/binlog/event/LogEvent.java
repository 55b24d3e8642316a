package dev.lifeboat.core.binlog.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Optional;
import java.util.zip.CRC32;

/** A view of one event of a binary log. Values are never decoded: that is the work of the vendor's program. */
public final class LogEvent {
    public static final int HEADER = 19;
    public static final int CHECKSUM = 4;
    public static final int FIRST_OFFSET = 4;

    public static final int QUERY = 2;
    public static final int STOP = 3;
    public static final int ROTATE = 4;
    public static final int FORMAT_DESCRIPTION = 15;
    public static final int XID = 16;
    public static final int EXECUTE_LOAD = 18;
    public static final int TABLE_MAP = 19;
    public static final int INCIDENT = 26;
    public static final int HEARTBEAT = 27;
    public static final int ROWS_QUERY = 29;
    public static final int GTID = 33;
    public static final int ANONYMOUS_GTID = 34;
    public static final int PREVIOUS_GTIDS = 35;
    public static final int XA_PREPARE = 38;
    public static final int COMPRESSED_TRANSACTION = 40;
    public static final int HEARTBEAT_V2 = 41;
    public static final int TAGGED_GTID = 42;
    public static final int MARIADB_ANNOTATION = 160;
    public static final int MARIADB_CHECKPOINT = 161;
    public static final int MARIADB_GTID = 162;
    public static final int MARIADB_GTID_LIST = 163;
    public static final int MARIADB_START_ENCRYPTION = 164;
    public static final int MARIADB_COMPRESSED_QUERY = 165;

    private static final int ARTIFICIAL = 0x20;
    private static final int ROWS_FLAGS = HEADER + 6;
    private static final int ENDS_STATEMENT = 1;

    /** Enough to recognise an event. */
    public record Mark(long size, long crc) {}

    private final ByteBuffer bytes;

    /** The buffer holds exactly the event, in an array. */
    public LogEvent(ByteBuffer bytes) {
        this.bytes = bytes.order(ByteOrder.LITTLE_ENDIAN);
    }

    /** What every binary log file starts with. */
    public static byte[] magic() {
        return new byte[] {(byte) 0xFE, 'b', 'i', 'n'};
    }

    public int type() {
        return bytes.get(4) & 0xFF;
    }

    public int size() {
        return bytes.limit();
    }

    public Instant time() {
        return Instant.ofEpochSecond(unsigned(0, 4));
    }

    public long serverId() {
        return unsigned(5, 4);
    }

    /** The low 32 bits of the offset at which the event ends; 0 where the server does not say. */
    public long statedEnd() {
        return unsigned(13, 4);
    }

    /** Made up for the reader, and in no file. */
    public boolean isArtificial() {
        return (unsigned(17, 2) & ARTIFICIAL) != 0 || type() == HEARTBEAT || type() == HEARTBEAT_V2;
    }

    public boolean beginsTransaction() {
        return type() == GTID || type() == ANONYMOUS_GTID || type() == TAGGED_GTID || type() == MARIADB_GTID;
    }

    /** About the file, and part of no transaction. */
    public boolean isHousekeeping() {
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
    public boolean isRows() {
        int type = type();
        return (type >= 23 && type <= 25) || (type >= 30 && type <= 32) || type == 39 || (type >= 166 && type <= 171);
    }

    public boolean endsStatement() {
        return (bytes.get(ROWS_FLAGS) & ENDS_STATEMENT) != 0;
    }

    /** For a format description: whether the events of its file end in a checksum. */
    public boolean announcesChecksums() {
        return bytes.get(size() - CHECKSUM - 1) == 1;
    }

    public boolean matchesChecksum() {
        return crc(size() - CHECKSUM) == unsigned(size() - CHECKSUM, CHECKSUM);
    }

    /** Leaves out the last four bytes, since the CRC of anything together with its own CRC is a constant. */
    public Mark mark() {
        return new Mark(size(), crc(size() - CHECKSUM));
    }

    public long unsigned(int offset, int width) {
        long value = 0;
        for (int i = 0; i < width; i++) {
            value |= (bytes.get(offset + i) & 0xFFL) << (8 * i);
        }
        return value;
    }

    public byte[] bytes(int from, int to) {
        byte[] copy = new byte[to - from];
        bytes.get(from, copy);
        return copy;
    }

    public LogEvent copy() {
        return new LogEvent(ByteBuffer.wrap(bytes(0, size())));
    }

    /** A copy of a rows event that is the last of its statement. */
    public LogEvent endingStatement(boolean checksums) {
        LogEvent copy = copy();
        copy.bytes.put(ROWS_FLAGS, (byte) (bytes.get(ROWS_FLAGS) | ENDS_STATEMENT));
        if (checksums) {
            copy.bytes.putInt(size() - CHECKSUM, (int) copy.crc(size() - CHECKSUM));
        }
        return copy;
    }

    /** An event with this one's time, server and flags. */
    public LogEvent with(int type, byte[] body, boolean checksums) {
        int size = HEADER + body.length + (checksums ? CHECKSUM : 0);
        LogEvent made = new LogEvent(ByteBuffer.allocate(size));
        made.bytes.put(0, bytes(0, HEADER)).put(4, (byte) type).putInt(9, size).put(HEADER, body);
        if (checksums) {
            made.bytes.putInt(size - CHECKSUM, (int) made.crc(size - CHECKSUM));
        }
        return made;
    }

    /** Whether it holds a statement's text. */
    public boolean isStatement() {
        return type() == QUERY || type() == MARIADB_COMPRESSED_QUERY;
    }

    /** For a statement: the connection that ran it. */
    public long threadId() {
        return unsigned(HEADER, 4);
    }

    /** What lies between its header and its checksum. */
    EventCursor body(boolean checksums) {
        int start = bytes.arrayOffset();
        return new EventCursor(bytes.array(), start + HEADER, start + size() - (checksums ? CHECKSUM : 0));
    }

    /** An insert ID, a random seed or a user variable, which the statement after it uses. */
    public boolean isStatementContext() {
        return type() == 5 || type() == 13 || type() == 14;
    }

    /** For a table map or a rows event: the number that ties the two together. */
    public long tableId() {
        return unsigned(HEADER, 6);
    }

    /** The statement behind the rows events that follow, if this event is such a comment. */
    public Optional<String> annotation(boolean checksums) {
        if (type() != ROWS_QUERY && type() != MARIADB_ANNOTATION) {
            return Optional.empty();
        }
        int start = type() == ROWS_QUERY ? HEADER + 1 : HEADER;
        return Optional.of(new String(bytes(start, size() - (checksums ? CHECKSUM : 0)), UTF_8));
    }

    public void writeTo(OutputStream out) throws IOException {
        out.write(bytes.array(), bytes.arrayOffset(), size());
    }

    private long crc(int length) {
        CRC32 crc = new CRC32();
        crc.update(bytes.array(), bytes.arrayOffset(), length);
        return crc.getValue();
    }
}
