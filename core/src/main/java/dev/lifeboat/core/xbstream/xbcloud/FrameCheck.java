package dev.lifeboat.core.xbstream.xbcloud;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.xbstream.Frame;
import dev.lifeboat.core.xbstream.FrameHandler;
import dev.lifeboat.core.xbstream.FrameReader;
import dev.lifeboat.core.xbstream.StreamChecker;
import dev.lifeboat.core.xbstream.StreamContents;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks that each object is exactly one sound frame of the file that its key names. */
final class FrameCheck implements FrameHandler {
    /** What starts every frame. A seek is recognised only by the frame after it. */
    private static final byte[] MAGIC = "XBSTCK01".getBytes(StandardCharsets.US_ASCII);

    private final StreamChecker files = new StreamChecker();
    private final boolean followFiles;
    private final List<Frame> ended = new ArrayList<>();

    FrameCheck() {
        this(true);
    }

    private FrameCheck(boolean followFiles) {
        this.followFiles = followFiles;
    }

    /** Does not ask whether the frames add up to files. */
    static FrameCheck ofFramesAlone() {
        return new FrameCheck(false);
    }

    Optional<String> problemWith(String path, Payload object) {
        ended.clear();
        try {
            FrameReader reader = new FrameReader(this);
            object.writeTo(reader.sink());
            reader.feed(ByteBuffer.wrap(MAGIC));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (Failure failure) {
            return Optional.of(failure.problem()
                    .replaceFirst("^The", "the")
                    .replaceFirst("^A ", "a ")
                    .replaceFirst("( \\(the frame at byte \\d+\\))?\\.$", ""));
        }
        if (ended.size() != 1 || ended.get(0).size() != object.size()) {
            return Optional.of("it is not one whole frame");
        }
        return ended.get(0).path().equals(path)
                ? Optional.empty()
                : Optional.of("it is a frame of " + ended.get(0).path());
    }

    StreamContents finish() {
        return files.finishPart();
    }

    @Override
    public void begin(Frame frame) {
        if (followFiles) {
            files.begin(frame);
        }
    }

    @Override
    public void payload(ByteBuffer piece) {
        if (followFiles) {
            files.payload(piece);
        }
    }

    @Override
    public void end(Frame frame) {
        ended.add(frame);
    }
}
