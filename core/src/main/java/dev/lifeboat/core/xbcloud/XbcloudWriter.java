package dev.lifeboat.core.xbcloud;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.storage.Keys;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.Tier;
import dev.lifeboat.core.transfer.Buffer;
import dev.lifeboat.core.transfer.Codec;
import dev.lifeboat.core.transfer.Stored;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.transfer.Upload;
import dev.lifeboat.core.xbstream.Frame;
import dev.lifeboat.core.xbstream.FrameHandler;
import dev.lifeboat.core.xbstream.FrameReader;
import dev.lifeboat.core.xbstream.StreamChecker;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stores an xbstream as Percona's xbcloud does: each frame, byte for byte, as an object. It is used once. */
public final class XbcloudWriter {
    /** A frame is held in memory whole. The largest that the vendors write by default is half of this. */
    static final long LARGEST_FRAME = 2 * Units.GIB;

    private static final String USE_LIFEBOAT = "Store this stream with `lifeboat put`, which holds any frame.";

    private final Transfer transfer;
    private final String name;
    private final Consumer<Stored> onObject;
    private final Map<String, Long> nextIndexes = new HashMap<>();
    private final Set<String> endedFiles = new HashSet<>();
    private final Map<FrameKey, ByteBuffer> heldBack = new LinkedHashMap<>();
    private final List<FrameKey> submitted = new ArrayList<>();
    private final Map<FrameKey, Md5> digests = new ConcurrentHashMap<>();

    /** {@code onObject} hears of each stored object, on any thread. */
    public XbcloudWriter(Transfer transfer, String name, Consumer<Stored> onObject) {
        this.transfer = transfer;
        this.name = name;
        this.onObject = onObject;
    }

    /** Stores the stream under a name that holds nothing yet. If it fails, it takes back what it can. */
    public void write(InputStream stream, boolean sidecar, Job job) {
        boolean staleSidecar = transfer.find(Md5File.key(name)).isPresent();
        try {
            storeFrames(stream, job);
            // One left by an earlier backup of this name would condemn this one. Replacing it needs no right to delete.
            if (sidecar || staleSidecar) {
                Map<FrameKey, Md5> inOrder = new LinkedHashMap<>();
                submitted.forEach(frame -> inOrder.put(frame, Objects.requireNonNull(digests.get(frame))));
                transfer.put(Md5File.key(name), Md5File.format(inOrder));
            }
        } catch (Failure failure) {
            takeBack(failure, job);
            throw failure;
        }
    }

    private void storeFrames(InputStream stream, Job job) {
        try (Upload upload = transfer.upload()) {
            StreamChecker checker = new StreamChecker();
            FrameReader frames = new FrameReader(checker.andThen(new Splitter(upload)));
            byte[] block = new byte[64 * Units.KIB];
            for (int count = stream.read(block); count >= 0; count = stream.read(block)) {
                frames.feed(ByteBuffer.wrap(block, 0, count));
            }
            job.checkCancelled();
            frames.finish();
            checker.finish();
            upload.finish();
            heldBack.forEach((key, frame) -> submit(upload, key, append(upload.buffer(frame.remaining()), frame)));
            upload.finish();
        } catch (IOException e) {
            job.checkCancelled();
            throw Failure.failed(
                            "Cannot read the stream: %s.".formatted(e.getMessage()),
                            "Check the program that writes it.")
                    .because(e);
        }
    }

    private void submit(Upload upload, FrameKey frame, Buffer bytes) {
        submitted.add(frame);
        upload.submit(name + "/" + frame, bytes, Tier.DATA, Codec.NONE, stored -> {
            digests.put(frame, stored.md5());
            onObject.accept(stored);
        });
    }

    private void takeBack(Failure cause, Job job) {
        if (submitted.isEmpty()) {
            return;
        }
        if (cause.kind() != Failure.Kind.UNREACHABLE) {
            try {
                transfer.forCleanUp()
                        .deleteAll(submitted.stream()
                                .map(frame -> name + "/" + frame)
                                .toList());
                return;
            } catch (Failure alsoFailed) {
                cause.addSuppressed(alsoFailed);
            }
        }
        job.warn("What was uploaded stays, and blocks the name until `xbcloud delete` removes it.");
    }

    private static Buffer append(Buffer buffer, ByteBuffer bytes) {
        if (bytes.hasArray()) {
            buffer.write(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
        } else {
            byte[] copy = new byte[bytes.remaining()];
            bytes.get(copy);
            buffer.write(copy);
        }
        return buffer;
    }

    private final class Splitter implements FrameHandler {
        private final Upload upload;
        private @Nullable Buffer current;

        Splitter(Upload upload) {
            this.upload = upload;
        }

        @Override
        public void begin(Frame frame) {
            requireStorable(frame);
            current = append(upload.buffer(frame.size()), frame.header());
        }

        @Override
        public void payload(ByteBuffer piece) {
            append(Objects.requireNonNull(current), piece);
        }

        @Override
        public void end(Frame frame) {
            Buffer bytes = Objects.requireNonNull(current);
            FrameKey key = new FrameKey(frame.path(), nextIndexes.merge(frame.path(), 1L, Long::sum) - 1);
            if (frame.type() == Frame.Type.END) {
                endedFiles.add(frame.path());
                if (FrameKey.sealsBackup(frame.path()) || (heldBack.isEmpty() && key.index() > 0)) {
                    upload.discard(bytes);
                    heldBack.put(key, frame.header());
                    return;
                }
            }
            submit(upload, key, bytes);
        }

        /** The layout keeps the order of one file's frames, and no order between files. */
        private void requireStorable(Frame frame) {
            String path = frame.path();
            String what = switch (frame.type()) {
                case RENAME -> "MariaDB's rename of " + path;
                case DELETE -> "MariaDB's delete of " + path;
                case IGNORABLE ->
                    nextIndexes.containsKey(path) && !endedFiles.contains(path)
                            ? null
                            : "a frame of unknown type outside any file";
                case DATA, SPARSE, SEEK, END -> endedFiles.contains(path) ? "MariaDB's rewrite of " + path : null;
            };
            if (!Keys.isValid(path + ".0") || path.contains("\n") || path.contains("\r")) {
                what = "the path '%s'".formatted(path);
            } else if (frame.size() > LARGEST_FRAME) {
                what = "a frame of %s, which is over %s".formatted(Units.size(frame.size()), Units.size(LARGEST_FRAME));
            }
            if (what != null) {
                throw Failure.failed("The xbcloud layout cannot hold %s.".formatted(what), USE_LIFEBOAT);
            }
        }
    }
}
