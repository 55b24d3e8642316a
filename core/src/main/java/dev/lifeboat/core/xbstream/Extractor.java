package dev.lifeboat.core.xbstream;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.io.IoErrors;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the files of a stream into a folder, and nowhere else. It replaces, renames and deletes only files that it made
 * itself. Put a {@link StreamChecker} before it. Closing without {@link #finish()} removes what it wrote.
 */
public final class Extractor implements FrameHandler, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Extractor.class);
    private static final int FINISHERS = 4;

    /** A copy that CLONE made ends none of its files before the last, and may have more than a process can open. */
    private static final int MOST_OPEN_FILES = 64;

    private final TargetFolder folder;
    private final Job job;
    private final Map<String, FileChannel> open = new LinkedHashMap<>(16, 0.75f, true);
    private final Set<String> unended = new HashSet<>();
    private final Set<Path> written = ConcurrentHashMap.newKeySet();
    private final Deque<Frame.Extent> extents = new ArrayDeque<>();
    private @Nullable FileChannel current;
    private String currentPath = "";
    private long position;
    private long extentLeft;
    private boolean finished;

    /** Refuses before it writes anything if one of the {@code expected} paths is unsafe or taken. */
    public Extractor(Path root, Collection<String> expected, Job job) {
        this.folder = new TargetFolder(root);
        this.job = job;
        for (String path : expected) {
            folder.requireFree(path);
            if (Members.isExpandable(path)) {
                folder.requireFree(Members.expandedName(path));
            }
        }
    }

    @Override
    public void begin(Frame frame) {
        current = null;
        currentPath = frame.path();
        try {
            switch (frame.type()) {
                case DATA, SPARSE -> {
                    current = channel(frame);
                    position = frame.offset();
                    extentLeft = frame.type() == Frame.Type.DATA ? frame.length() : 0;
                    extents.clear();
                    extents.addAll(frame.extents());
                }
                case SEEK -> channel(frame);
                case END -> {
                    channel(frame).close();
                    open.remove(frame.path());
                    unended.remove(frame.path());
                }
                case RENAME -> rename(frame);
                case DELETE -> remove(folder.resolve(frame.path()));
                case IGNORABLE -> {}
            }
        } catch (IOException e) {
            throw cannotWrite(frame.path(), e);
        }
    }

    @Override
    public void payload(ByteBuffer piece) {
        FileChannel file = current;
        try {
            while (file != null && piece.hasRemaining()) {
                while (extentLeft == 0) {
                    Frame.Extent extent = extents.remove();
                    position += extent.skip();
                    extentLeft = extent.length();
                }
                int most = (int) Math.min(piece.remaining(), extentLeft);
                int count = file.write(piece.slice(piece.position(), most), position);
                piece.position(piece.position() + count);
                position += count;
                extentLeft -= count;
            }
        } catch (IOException e) {
            throw cannotWrite(currentPath, e);
        }
    }

    @Override
    public void end(Frame frame) {
        try {
            if (current != null && current.size() < frame.endOffset()) {
                // Only a write extends a file over a hole at its end.
                current.write(ByteBuffer.allocate(1), frame.endOffset() - 1);
            }
        } catch (IOException e) {
            throw cannotWrite(frame.path(), e);
        }
    }

    /** Expands the compressed members, makes everything durable, and returns the files. */
    public List<Path> finish() {

        try (Workers workers = new Workers("extract", job)) {
            workers.startEach(written, FINISHERS, this::complete);
            workers.join();
        }
        finished = true;
        return written.stream().sorted().toList();
    }

    @Override
    public void close() {
        if (finished) {
            return;
        }
        try {
            for (FileChannel file : open.values()) {
                file.close();
            }
            for (Path file : written) {
                Files.deleteIfExists(file);
            }
            folder.removeCreatedFolders();
        } catch (IOException e) {
            LOG.debug("Could not clean up", e);
            job.warn("Some unfinished files remain in %s. Remove them.".formatted(folder));
        }
    }

    private FileChannel channel(Frame frame) throws IOException {
        FileChannel file = open.get(frame.path());
        if (file == null) {
            if (open.size() == MOST_OPEN_FILES) {
                String leastRecent = open.keySet().iterator().next();
                requireNonNull(open.remove(leastRecent)).close();
            }
            if (unended.add(frame.path())) {
                if (frame.rewrite()) {
                    remove(folder.resolve(frame.path()));
                }
                file = create(frame.path());
            } else {
                file = reopen(folder.resolve(frame.path()));
            }
            open.put(frame.path(), file);
        }
        return file;
    }

    private FileChannel create(String path) throws IOException {
        FileChannel file = folder.create(path);
        written.add(folder.resolve(path));
        return file;
    }

    private static FileChannel reopen(Path file) throws IOException {
        return FileChannel.open(file, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
    }

    private void rename(Frame frame) throws IOException {
        Path source = folder.resolve(frame.path());
        Path target = folder.resolve(frame.newPath());
        if (written.contains(source) && !source.equals(target)) {
            remove(target);
            folder.makeRoomFor(frame.newPath());
            Files.move(source, target);
            written.remove(source);
            written.add(target);
        }
    }

    private void remove(Path file) throws IOException {
        if (written.remove(file)) {
            Files.delete(file);
        }
    }

    private void complete(Path file) {
        String path = folder.relative(file);
        try {
            if (Members.isExpandable(path)) {
                expand(file, path);
            } else {
                try (FileChannel plain = reopen(file)) {
                    plain.force(true);
                }
            }
        } catch (IOException e) {
            throw cannotWrite(path, e);
        }
    }

    private void expand(Path file, String path) throws IOException {
        try (FileChannel plain = create(Members.expandedName(path));
                InputStream stored = new BufferedInputStream(Files.newInputStream(file), 256 * Units.KIB)) {
            // The vendors store an empty file as no bytes at all.
            if (Files.size(file) > 0) {
                Members.expand(path, stored, Channels.newOutputStream(plain), Long.MAX_VALUE);
            }
            plain.force(true);
        }
        remove(file);
    }

    private Failure cannotWrite(String path, IOException e) {
        job.checkCancelled();
        return Failure.failed(
                        Subject.DISK,
                        "Cannot write %s in %s: %s.".formatted(path, folder, IoErrors.reason(e)),
                        "Check the folder's free space and permissions.")
                .because(e);
    }
}
