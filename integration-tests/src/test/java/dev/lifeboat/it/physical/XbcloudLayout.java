package dev.lifeboat.it.physical;

import dev.lifeboat.core.xbstream.Frame;
import dev.lifeboat.core.xbstream.FrameReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lays a stream out as Percona's xbcloud does, without the product's own writer: each frame as a numbered object. */
final class XbcloudLayout {
    private XbcloudLayout() {}

    static void write(byte[] stream, Path backup) throws IOException {
        List<Frame> frames = new ArrayList<>();
        new FrameReader(frames::add).feed(ByteBuffer.wrap(stream));
        Map<String, Integer> counts = new HashMap<>();
        for (Frame frame : frames) {
            Path object =
                    backup.resolve("%s.%020d".formatted(frame.path(), counts.merge(frame.path(), 1, Integer::sum) - 1));
            Files.createDirectories(object.getParent());
            Files.write(object, Arrays.copyOfRange(stream, (int) frame.start(), (int) (frame.start() + frame.size())));
        }
    }
}
