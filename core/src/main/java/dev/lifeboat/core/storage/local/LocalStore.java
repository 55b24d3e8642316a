package dev.lifeboat.core.storage.local;

import dev.lifeboat.core.storage.Blocks;
import dev.lifeboat.core.storage.Keys;
import dev.lifeboat.core.storage.Listing;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.ObjectStore;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.StorageException.Kind;
import dev.lifeboat.core.storage.Tier;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileOwnerAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A folder. An object is written to a temporary file, flushed to disk and then renamed; only its owner can read it. */
public final class LocalStore implements ObjectStore {
    private static final String TEMPORARY = ".lifeboat-partial-";
    private static final int FOLDER_RACES = 20;

    private final Location.Folder location;
    private final Path root;

    public LocalStore(Location.Folder location) {
        this.location = location;
        this.root = location.path();
    }

    @Override
    public void put(String key, Payload bytes, Md5 digest, Tier tier) throws StorageException {
        store(key, bytes, digest, true);
    }

    @Override
    public void putIfAbsent(String key, Payload bytes, Md5 digest) throws StorageException {
        store(key, bytes, digest, false);
    }

    @Override
    public void get(String key, OutputStream sink) throws StorageException {
        getRange(key, 0, Long.MAX_VALUE, sink);
    }

    @Override
    public void getRange(String key, long offset, long length, OutputStream sink) throws StorageException {
        Path file = root.resolve(Keys.check(key));
        try (FileChannel channel = FileChannel.open(file)) {
            Blocks.copy(Channels.newInputStream(channel.position(offset)), sink, length);
        } catch (IOException e) {
            throw isNoObject(file, e) ? StorageException.missing(e) : translate(e);
        }
    }

    /** A folder has no cursor to resume from, so its listing is one page. */
    @Override
    public Page list(String prefix, boolean shallow, @Nullable String pageToken) throws StorageException {
        int nameStart = Keys.checkPrefix(prefix).lastIndexOf('/') + 1;
        if (Files.isRegularFile(root)) {
            throw translate(new NotDirectoryException(root.toString()));
        }
        List<ObjectInfo> objects = new ArrayList<>();
        List<String> folders = new ArrayList<>();
        try {
            collect(prefix.substring(0, nameStart), prefix.substring(nameStart), objects, shallow ? folders : null);
        } catch (IOException e) {
            throw translate(e);
        }
        objects.sort(Comparator.comparing(ObjectInfo::key, Keys.ORDER));
        folders.sort(Keys.ORDER);
        return new Page(new Listing(objects, folders), null);
    }

    @Override
    public void delete(String key) throws StorageException {
        deleteAll(List.of(key), () -> {});
    }

    @Override
    public void deleteAll(List<String> keys, Runnable onProgress) throws StorageException {
        Set<Path> folders = new HashSet<>();
        try {
            for (String key : keys) {
                Path file = root.resolve(Keys.check(key));
                try {
                    if (!Files.isDirectory(file)) {
                        Files.delete(file);
                        folders.add(parent(file));
                        onProgress.run();
                    }
                } catch (IOException e) {
                    if (!isNoObject(file, e)) {
                        throw e;
                    }
                }
            }
        } catch (IOException e) {
            throw translate(e);
        }
        for (Path folder : folders) {
            // A manifest must be gone for good before its data starts to go.
            flush(folder);
            removeIfEmpty(folder);
        }
    }

    @Override
    public void clearLeftovers(String folder) throws StorageException {
        Path start = root.resolve(Keys.checkPrefix(folder));
        try (Stream<Path> tree = Files.isDirectory(start) ? Files.walk(start) : Stream.empty()) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                if (Files.isDirectory(path)) {
                    removeIfEmpty(path);
                } else if (path.getFileName().toString().startsWith(TEMPORARY)) {
                    Files.deleteIfExists(path);
                }
            }
        } catch (IOException e) {
            throw translate(e);
        } catch (UncheckedIOException e) {
            throw translate(Objects.requireNonNull(e.getCause()));
        }
    }

    @Override
    public void createContainer() throws StorageException {
        try {
            createFolder(root);
        } catch (IOException e) {
            throw translate(e);
        }
    }

    @Override
    public Location location() {
        return location;
    }

    @Override
    public void close() {}

    private void store(String key, Payload bytes, Md5 digest, boolean replace) throws StorageException {
        Path file = root.resolve(Keys.check(key));
        try {
            Path temporary = createTemporary(parent(file));
            try {
                write(temporary, bytes, digest);
                if (replace) {
                    Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
                } else {
                    publishIfAbsent(temporary, file);
                }
            } finally {
                Files.deleteIfExists(temporary);
            }
        } catch (FileAlreadyExistsException e) {
            throw StorageException.exists(e);
        } catch (IOException e) {
            throw translate(e);
        } finally {
            if (!Files.exists(file)) {
                // No delete would ever come for a folder that this put alone made.
                removeIfEmpty(parent(file));
            }
        }
        flush(parent(file));
    }

    private static void write(Path file, Payload bytes, Md5 expected) throws IOException, StorageException {
        MessageDigest digest = Md5.newDigest();
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            bytes.writeTo(new DigestOutputStream(Channels.newOutputStream(channel), digest));
            channel.force(true);
        }
        if (!Md5.finish(digest).equals(expected)) {
            throw StorageException.retryable("the bytes do not match their MD5", null);
        }
    }

    /** A link, unlike a rename, fails if the name is taken. */
    private static void publishIfAbsent(Path temporary, Path file) throws IOException {
        try {
            Files.createLink(file, temporary);
        } catch (FileAlreadyExistsException e) {
            throw e;
        } catch (FileSystemException | UnsupportedOperationException noHardLinks) {
            Files.createFile(file);
            Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private Path createTemporary(Path folder) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                createFolder(folder);
                return handOver(
                        Files.createFile(folder.resolve(TEMPORARY + UUID.randomUUID()), permissions("rw-------")));
            } catch (NoSuchFileException removedByADelete) {
                if (attempt == FOLDER_RACES) {
                    throw removedByADelete;
                }
            }
        }
    }

    private void createFolder(Path folder) throws IOException {
        if (Files.isDirectory(folder)) {
            return;
        }
        createFolder(parent(folder));
        try {
            handOver(Files.createDirectory(folder, permissions("rwx------")));
        } catch (FileAlreadyExistsException e) {
            if (Files.isRegularFile(folder)) {
                throw new NotDirectoryException(folder.toString());
            }
        }
        flush(parent(folder));
    }

    /** What root writes, such as the lease of a restore under sudo, must not lock the repository's owner out. */
    private Path handOver(Path created) {
        try {
            if (created.startsWith(root) && !Files.getOwner(created).equals(Files.getOwner(root))) {
                Files.getFileAttributeView(created, FileOwnerAttributeView.class, LinkOption.NOFOLLOW_LINKS)
                        .setOwner(Files.getOwner(root));
            }
        } catch (IOException notRoot) {
            // Nobody else may give a file away.
        }
        return created;
    }

    /** Descends into folders, unless there is a list to note them in. */
    private void collect(String folderKey, String namePrefix, List<ObjectInfo> objects, @Nullable List<String> folders)
            throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(root.resolve(folderKey))) {
            for (Path entry : entries) {
                String name = entry.getFileName().toString();
                if (!name.startsWith(namePrefix) || name.startsWith(TEMPORARY)) {
                    continue;
                }
                BasicFileAttributes file;
                try {
                    file = Files.readAttributes(entry, BasicFileAttributes.class);
                } catch (NoSuchFileException deletedMeanwhile) {
                    continue;
                }
                if (file.isRegularFile()) {
                    objects.add(new ObjectInfo(
                            folderKey + name,
                            file.size(),
                            file.lastModifiedTime().toInstant(),
                            false));
                } else if (file.isDirectory() && folders != null) {
                    folders.add(folderKey + name + "/");
                } else if (file.isDirectory()) {
                    collect(folderKey + name + "/", "", objects, null);
                }
            }
        } catch (NoSuchFileException | NotDirectoryException e) {
            // As in a bucket, a prefix that holds nothing is no error.
        } catch (DirectoryIteratorException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private void removeIfEmpty(Path start) {
        try {
            for (Path folder = start;
                    !folder.equals(root) && Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS);
                    folder = parent(folder)) {
                Files.delete(folder);
            }
        } catch (IOException notEmpty) {
            // It still holds objects, and so do the folders above it.
        }
    }

    private static void flush(Path folder) {
        try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
            channel.force(true);
        } catch (IOException unsupported) {
            // Some network file systems cannot flush a folder.
        }
    }

    private FileAttribute<?>[] permissions(String mode) {
        return root.getFileSystem().supportedFileAttributeViews().contains("posix")
                ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode))}
                : new FileAttribute<?>[0];
    }

    private static boolean isNoObject(Path file, IOException error) {
        return error instanceof NoSuchFileException || Files.isDirectory(file) || Files.isRegularFile(parent(file));
    }

    private static Path parent(Path path) {
        return Objects.requireNonNull(path.getParent());
    }

    private static StorageException translate(IOException error) {
        if (error instanceof AccessDeniedException) {
            return new StorageException(
                    Kind.DENIED,
                    "permission denied on " + error.getMessage(),
                    "Run as the repository's owner, or change the folder's permissions.",
                    error);
        }
        if (error instanceof NotDirectoryException) {
            return new StorageException(
                    Kind.REJECTED, error.getMessage() + " is not a folder", "Choose another location or name.", error);
        }
        return new StorageException(
                Kind.REJECTED,
                Objects.requireNonNullElse(error.getMessage(), error.toString()),
                "Check that the file system is mounted, writable and has free space.",
                error);
    }
}
