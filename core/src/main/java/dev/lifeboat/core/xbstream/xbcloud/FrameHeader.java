package dev.lifeboat.core.xbstream.xbcloud;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.xbstream.Frame;
import dev.lifeboat.core.xbstream.FrameHandler;
import dev.lifeboat.core.xbstream.FrameReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Learns what an object holds from its first bytes. */
final class FrameHeader implements FrameHandler {
    /** Enough for the map of a sparse frame of 2 GiB with a hole in every 16 KiB page. */
    private static final int MOST_BYTES = Units.MIB + Units.KIB;

    private final List<Frame> begun = new ArrayList<>();

    private FrameHeader() {}

    /** Empty if the object does not start with a frame's header. */
    static Optional<Frame> read(Transfer transfer, ObjectInfo object) {
        FrameHeader header = new FrameHeader();
        try {
            byte[] start = transfer.getRange(object, 0, (int) Math.min(object.size(), MOST_BYTES));
            new FrameReader(header).feed(ByteBuffer.wrap(start));
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.DAMAGED) {
                throw failure;
            }
        }
        return header.begun.stream().findFirst();
    }

    @Override
    public void begin(Frame frame) {
        begun.add(frame);
    }

    @Override
    public void end(Frame frame) {}
}
