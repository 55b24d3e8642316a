package dev.lifeboat.core.xbstream;

import java.nio.ByteBuffer;

/** Receives frames in stream order. A payload arrives in pieces, so a frame of any size takes no memory. */
public interface FrameHandler {
    void begin(Frame frame);

    /** The next piece of the payload, not yet checked, and valid only during the call. */
    default void payload(ByteBuffer piece) {}

    /** The frame is whole, and its CRC is right. */
    default void end(Frame frame) {}

    /** Hands everything to this handler and, unless it throws, to {@code next}. */
    default FrameHandler andThen(FrameHandler next) {
        FrameHandler first = this;
        return new FrameHandler() {
            @Override
            public void begin(Frame frame) {
                first.begin(frame);
                next.begin(frame);
            }

            @Override
            public void payload(ByteBuffer piece) {
                first.payload(piece.duplicate());
                next.payload(piece);
            }

            @Override
            public void end(Frame frame) {
                first.end(frame);
                next.end(frame);
            }
        };
    }
}
