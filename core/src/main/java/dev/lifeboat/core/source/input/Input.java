package dev.lifeboat.core.source.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.transfer.TransferSettings;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * What the user pointed at: one file, or a folder of them. An archive counts as what it holds, so a zip of one script is
 * a file and a tar of a dump is a folder.
 */
public final class Input implements AutoCloseable {
    /** How deep archives may lie within archives. */
    public static final int MAX_NESTING = 3;

    private static final Folder NOTHING = new ListedFolder(List.of());

    private final String description;
    private final Deque<Closeable> resources = new ArrayDeque<>();
    private final Set<String> lookedUp = ConcurrentHashMap.newKeySet();
    private Folder folder;
    private @Nullable DumpFile file;
    private @Nullable List<DumpFile> listing;

    private Input(String description, Folder folder, @Nullable DumpFile file) {
        this.description = description;
        this.folder = folder;
        this.file = file;
    }

    /** A file, a folder or a named pipe. */
    public static Input open(Path path, Job job) {
        if (Files.isDirectory(path)) {
            return new Input(path.toString(), new LocalFolder(path), null);
        }
        if (!Files.exists(path)) {
            throw Failure.usage(
                    "%s does not exist.".formatted(path), "Name a file or a folder, or - for standard input.");
        }
        if (!Files.isRegularFile(path)) {
            try {
                return open(path.toString(), Files.newInputStream(path), job);
            } catch (IOException e) {
                throw GuardedStream.unreadable(path.toString(), e);
            }
        }
        Folder parent =
                new LocalFolder(Objects.requireNonNull(path.toAbsolutePath().getParent()));
        return new Input(
                        path.toString(),
                        parent,
                        LocalFolder.file(path.getFileName().toString(), path))
                .unwrap(job);
    }

    /** A pipe, which is closed in the end, and at once if the job is cancelled. */
    public static Input open(String name, InputStream pipe, Job job) {
        Input input = new Input(name, NOTHING, DumpFile.once(name, DumpFile.UNKNOWN_SIZE, () -> pipe));
        input.resources.push(pipe);
        input.resources.push(job.onCancel(() -> IOUtils.closeQuietly(pipe))::close);
        return input.unwrap(job);
    }

    /** An object, or the objects under a prefix, at the settings' location. */
    public static Input open(StorageSettings storage, TransferSettings settings, Job job) {
        if (!(storage.location() instanceof Location.Bucket bucket)) {
            return open(((Location.Folder) storage.location()).path(), job);
        }
        String key = bucket.prefix();
        int nameStart = key.lastIndexOf('/') + 1;
        Transfer transfer =
                Transfer.open(storage.at(new Location.Bucket(bucket.provider(), bucket.name(), "")), settings, job);
        try {
            Folder parent = new RemoteFolder(transfer, key.substring(0, nameStart));
            Input input = parent.find(key.substring(nameStart))
                    .map(object -> new Input(bucket.toString(), parent, object))
                    .orElseGet(() -> new Input(
                            bucket.toString(), new RemoteFolder(transfer, key.isEmpty() ? "" : key + "/"), null));
            if (input.files().isEmpty() && input.folders().isEmpty()) {
                throw Failure.usage("%s does not exist.".formatted(bucket), "Check the bucket and the key.");
            }
            input.resources.push(transfer::close);
            return input.unwrap(job);
        } catch (RuntimeException e) {
            transfer.close();
            throw e;
        }
    }

    /** The path or address, for people. */
    public String description() {
        return description;
    }

    /** The file, unless this is a folder. */
    public Optional<DumpFile> single() {
        return Optional.ofNullable(file);
    }

    /** The files directly in the folder, by name, or the single file. */
    public synchronized List<DumpFile> files() {
        if (listing == null) {
            listing = file == null ? folder.files() : List.of(file);
        }
        return listing;
    }

    /** The names of the folders in the folder. */
    public List<String> folders() {
        return file == null ? folder.folders() : List.of();
    }

    /** A file in or below the folder, or beside the single file. Empty for any path that would lead elsewhere. */
    public Optional<DumpFile> find(String path) {
        if (path.startsWith("/")) {
            return Optional.empty();
        }
        Deque<String> parts = new ArrayDeque<>();
        for (String part : path.split("/", -1)) {
            if (part.equals("..")) {
                if (parts.pollLast() == null) {
                    return Optional.empty();
                }
            } else if (!part.isEmpty() && !part.equals(".")) {
                parts.addLast(part);
            }
        }
        if (parts.isEmpty()) {
            return Optional.empty();
        }
        lookedUp.add(parts.getFirst());
        return folder.find(String.join("/", parts));
    }

    /** Whether {@link #find} was asked for this file, or for one in this folder. */
    public boolean wasLookedUp(String name) {
        return lookedUp.contains(name);
    }

    /** False for a pipe. */
    public boolean isRepeatable() {
        return file == null || file.isRepeatable();
    }

    /** The single file, for a format that must read it twice. A pipe goes to a temporary file for that. */
    public DumpFile repeatableFile(Job job) {
        DumpFile only = single().orElseThrow();
        if (only.isRepeatable()) {
            return only;
        }
        Spool spool = new Spool(job);
        resources.push(spool);
        try (DigestInputStream content = new DigestInputStream(only.open(), DigestUtils.getSha256Digest())) {
            DumpFile.Seeker kept = spool.keep(content);
            String version = HexFormat.of().formatHex(content.getMessageDigest().digest());
            try (SeekableByteChannel channel = kept.open()) {
                DumpFile copy = DumpFile.seekable(only.name(), channel.size(), version, kept);
                file = copy;
                listing = null;
                return copy;
            }
        } catch (IOException e) {
            throw GuardedStream.unreadable(only.name(), e);
        }
    }

    /** Keeps the rest of a pipe, compressed, in a temporary file that lasts as long as this input. */
    public DumpFile setAside(String name, InputStream rest, Job job) {
        job.note("Keeping %s in a temporary file, compressed, to read it through before anything is changed."
                .formatted(name));
        Spool spool = new Spool(job);
        resources.push(spool);
        return DumpFile.seekable(name, DumpFile.UNKNOWN_SIZE, "", spool.keepCompressed(rest));
    }

    /** Changes when a file's name, size or time does. A pipe is known by its first bytes, so ask before reading it. */
    public String identity() {
        MessageDigest digest = DigestUtils.getSha256Digest();
        if (file != null && !file.isRepeatable()) {
            digest.update(file.head());
        } else {
            files().forEach(each -> digest.update((each.name() + "\0" + each.version() + "\0").getBytes(UTF_8)));
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    @Override
    public void close() {
        resources.forEach(IOUtils::closeQuietly);
    }

    private Input unwrap(Job job) {
        Spool spool = new Spool(job);
        resources.push(spool);
        Archives archives = new Archives(spool, resources::push, job);
        try {
            for (int depth = 1; file != null; depth++) {
                Optional<List<DumpFile>> members = archives.members(file);
                if (members.isEmpty()) {
                    break;
                }
                if (depth > MAX_NESTING) {
                    throw Failure.refused(
                            Subject.INPUT,
                            "%s has archives more than %d deep.".formatted(description, MAX_NESTING),
                            "Unpack it first, and import what comes out.");
                }
                folder = new ListedFolder(members.get());
                file = members.get().size() == 1 ? folder.files().get(0) : null;
            }
            return this;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }
}
