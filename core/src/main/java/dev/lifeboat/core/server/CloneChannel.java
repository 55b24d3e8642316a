package dev.lifeboat.core.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.server.wire.Packet;
import dev.lifeboat.core.server.wire.Wire;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A connection that speaks the protocol of MySQL's clone plugin: commands, each answered by a run of responses. */
public final class CloneChannel {
    private static final byte COM_CLONE = 0x20;
    private static final int COMPLETE = 99;
    private static final int ERROR = 100;

    private final Wire wire;

    CloneChannel(Wire wire) {
        this.wire = wire;
        send(new byte[] {COM_CLONE});
        wire.read();
    }

    public void send(byte[] command) {
        wire.beginDump(command);
    }

    /** The next response from its type byte on, good until the next call; null once the command is complete. */
    public @Nullable ByteBuffer next() {
        Packet response = wire.read();
        if (response.peek() == ERROR) {
            response.skip(1);
            int code = (int) response.integer(4);
            throw wire.error(code, new String(response.bytes(), response.position(), response.remaining(), UTF_8));
        }
        return response.peek() == COMPLETE
                ? null
                : ByteBuffer.wrap(response.bytes(), response.position(), response.remaining())
                        .slice();
    }
}
