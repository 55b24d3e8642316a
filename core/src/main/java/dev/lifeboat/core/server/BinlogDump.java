package dev.lifeboat.core.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.server.wire.Packet;
import dev.lifeboat.core.server.wire.Wire;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** The events of a binary log as the server sends them: those of its files, and some that it makes up on the way. */
public final class BinlogDump {
    /** The request has four bytes for its position. */
    public static final long FURTHEST_START = 0xFFFF_FFFFL;

    private static final byte COM_BINLOG_DUMP = 0x12;
    private static final short DO_NOT_WAIT = 1;
    private static final short MARIADB_ANNOTATIONS = 2;
    /** A replica's id would make the server drop that replica's own connection. */
    private static final int NOT_A_REPLICA = 0;

    private final Wire wire;

    BinlogDump(Wire wire, ServerVersion version, String file, long position) {
        this.wire = wire;
        byte[] name = file.getBytes(UTF_8);
        wire.beginDump(ByteBuffer.allocate(11 + name.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(COM_BINLOG_DUMP)
                .putInt((int) position)
                .putShort((short)
                        (DO_NOT_WAIT | (version.has(Capability.ANNOTATE_ROWS_EVENTS) ? MARIADB_ANNOTATIONS : 0)))
                .putInt(NOT_A_REPLICA)
                .put(name)
                .array());
    }

    /** The next event, good until the next call; null at the end of the log. */
    public @Nullable ByteBuffer next() {
        Packet event = wire.readEvent();
        return event == null
                ? null
                : ByteBuffer.wrap(event.bytes(), event.position(), event.remaining())
                        .slice();
    }
}
