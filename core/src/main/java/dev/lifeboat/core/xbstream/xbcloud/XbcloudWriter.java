package dev.lifeboat.core.xbstream.xbcloud;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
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
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Stores an xbstream as Percona's xbcloud does: each frame, byte for byte, as an object. It is used once. */
public final class XbcloudWriter {
    /** A frame is held in memory whole. The largest that the vendors write by default is half of this. */
    static final long LARGEST_FRAME = 2 * Units.GIB;

    private static final String USE_LIFEBOAT = "Store this stream with `lifeboat put`, which holds any frame.";

    private static final Duration LOCK_CHECK_INTERVAL = Duration.ofSeconds(1);

    private interface Source {
        void writeTo(OutputStream sink) throws IOException;
    }

    private final Transfer transfer;
    private final Job job;
    private final String name;
    private final Consumer<Stored> onObject;
    private final Map<String, Long> nextIndexes = new HashMap<>();
    private final Set<String> endedFiles = new HashSet<>();
    private final Map<FrameKey, ByteBuffer> heldBack = new LinkedHashMap<>();
    private final List<FrameKey> submitted = new ArrayList<>();
    private final Map<FrameKey, Stored> stored = new ConcurrentHashMap<>();
    private @Nullable NameLock lock;
    private Instant lockChecked = Instant.EPOCH;
    private boolean sealing;

    /** {@code onObject} hears of each stored object, on any thread. */
    public XbcloudWriter(Transfer transfer, String name, Consumer<Stored> onObject, Job job) {
        this.job = job;
        this.transfer = transfer;
        this.name = name;
        this.onObject = onObject;
    }

    /** Worded as Percona's xbcloud words it, since scripts look for that. */
    public static Failure nameIsTaken(String name) {
        return Failure.refused(
                Subject.STORAGE,
                "error: backup named %s already exists!".formatted(name),
                "Choose another name, or remove it with `xbcloud delete`.");
    }

    /** Stores the stream under a name that holds nothing yet. If it fails, it takes back what it can. */
    public void write(InputStream stream) {
        write(
                sink -> {
                    byte[] block = new byte[64 * Units.KIB];
                    for (int count = stream.read(block); count >= 0; count = stream.read(block)) {
                        sink.write(block, 0, count);
                    }
                },
                true);
    }

    /** Stores another backup's frames. One without a sidecar gets none, since that would vouch for what it lacks. */
    public void copy(XbcloudBackup original) {
        write(sink -> original.read(List.of(), sink, object -> {}), original.hasSidecar());
    }

    private void write(Source source, boolean sidecar) {
        try {
            storeFrames(source, sidecar);
            requireAllStored(sidecar);
        } catch (Failure failure) {
            takeBack(failure);
            throw failure;
        }
        Objects.requireNonNull(lock).release(transfer, job);
    }

    private void storeFrames(Source source, boolean sidecar) {
        try (Upload upload = transfer.upload()) {
            StreamChecker checker = new StreamChecker();
            FrameReader frames = new FrameReader(checker.andThen(new Splitter(upload)));
            source.writeTo(frames.sink());
            job.checkCancelled();
            frames.finish();
            checker.finish();
            upload.finish();
            requireLock();
            sealing = true;
            if (sidecar) {
                storeSidecar();
            } else if (transfer.find(Md5File.key(name)).isPresent()) {
                transfer.delete(Md5File.key(name));
            }
            heldBack.forEach((key, frame) -> submit(upload, key, append(upload.buffer(frame.remaining()), frame)));
            upload.finish();
        } catch (IOException e) {
            job.checkCancelled();
            throw Failure.failed(
                            Subject.INPUT,
                            "Cannot read the stream: %s.".formatted(e.getMessage()),
                            "Check the program that writes it.")
                    .because(e);
        }
    }

    private void submit(Upload upload, FrameKey frame, Buffer bytes) {
        if (lock == null
                || Duration.between(lockChecked, job.clock().instant()).abs().compareTo(LOCK_CHECK_INTERVAL) > 0) {
            requireLock();
        }
        submitted.add(frame);
        upload.submit(name + "/" + frame, bytes, Tier.DATA, Codec.NONE, object -> {
            stored.put(frame, object);
            onObject.accept(object);
        });
    }

    /** Takes the name with the first frame, and after that makes sure that nobody has deleted the backup. */
    private void requireLock() {
        if (lock == null) {
            lock = NameLock.acquire(transfer, name, job);
        } else if (!lock.isHeld(transfer)) {
            throw deletedMeanwhile();
        }
        lockChecked = job.clock().instant();
    }

    /** It goes before the last frames, so that no backup is complete without it. It replaces one that was left over. */
    private void storeSidecar() {
        Map<FrameKey, Md5> digests = new LinkedHashMap<>();
        submitted.forEach(frame ->
                digests.put(frame, Objects.requireNonNull(stored.get(frame)).md5()));
        heldBack.forEach((frame, bytes) -> {
            byte[] copy = new byte[bytes.remaining()];
            bytes.duplicate().get(copy);
            digests.put(frame, Md5.of(copy));
        });
        transfer.put(Md5File.key(name), Md5File.format(digests));
    }

    /** Programs that know nothing of the lock may have deleted objects, or written their own. */
    private void requireAllStored(boolean sidecar) {
        Map<FrameKey, Long> listed = FrameListing.of(name, transfer.list(name + "/")).parts().stream()
                .collect(Collectors.toMap(
                        FrameListing.Part::frame, part -> part.object().size()));
        boolean same = listed.size() == stored.size()
                && stored.entrySet().stream()
                        .allMatch(frame -> Objects.equals(
                                listed.get(frame.getKey()), frame.getValue().size()));
        if (!same || (sidecar && transfer.find(Md5File.key(name)).isEmpty())) {
            throw deletedMeanwhile();
        }
        requireLock();
    }

    private Failure deletedMeanwhile() {
        return Failure.failed(
                Subject.STORAGE,
                "Objects of %s were deleted or replaced during the upload.".formatted(name),
                "Find what else writes to this name or deletes there, and take the backup again.");
    }

    private void takeBack(Failure cause) {
        if (lock == null) {
            return;
        }
        if (cause.kind() != Failure.Kind.UNREACHABLE) {
            try {
                Transfer cleanUp = transfer.forCleanUp();
                if (lock.isHeld(cleanUp)) {
                    if (sealing) {
                        cleanUp.deleteAll(keys(heldBack.keySet()));
                        cleanUp.delete(Md5File.key(name));
                    }
                    cleanUp.deleteAll(keys(submitted));
                    lock.release(transfer, job);
                    return;
                }
                if (cleanUp.list(name + "/").isEmpty()) {
                    return;
                }
                job.warn(
                        "The name holds objects that may be another upload's, so they stay. `lifeboat verify` checks them.");
                return;
            } catch (Failure alsoFailed) {
                cause.addSuppressed(alsoFailed);
            }
        }
        job.warn("What was uploaded stays, and blocks the name until `xbcloud delete` removes it.");
    }

    private List<String> keys(Collection<FrameKey> frames) {
        return frames.stream().map(frame -> name + "/" + frame).toList();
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
                throw Failure.failed(Subject.INPUT, "The xbcloud layout cannot hold %s.".formatted(what), USE_LIFEBOAT);
            }
        }
    }
}
