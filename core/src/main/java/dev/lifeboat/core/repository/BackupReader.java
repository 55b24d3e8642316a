package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.transfer.Buffer;
import dev.lifeboat.core.transfer.Codec;
import dev.lifeboat.core.transfer.Download;
import dev.lifeboat.core.transfer.Fetch;
import dev.lifeboat.core.transfer.Fetched;
import dev.lifeboat.core.transfer.Transfer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A complete backup, open for reading by any number of threads. The manifest vouches for the sidecar and the index, and
 * the sidecar for every object; no byte is handed out before that has been checked. It holds nothing to close.
 */
public final class BackupReader {
    /** More than the longest line of a sidecar. */
    private static final int SIDECAR_LINE = 128;

    private final Transfer transfer;
    private final Unsealer unsealer;
    private final Manifest manifest;
    private final Map<String, Md5> digests;
    private final Map<String, ObjectInfo> present = new HashMap<>();

    BackupReader(Transfer transfer, Unsealer unsealer, Manifest manifest) {
        this.transfer = transfer;
        this.unsealer = unsealer;
        this.manifest = manifest;
        String object = transfer.location().describe(Layout.sidecar(manifest.name()));
        this.digests = Sidecar.parse(sidecar(transfer, manifest), object);
        if (digests.size() != manifest.objects()) {
            throw Damage.of(object, "does not list as many objects as " + Layout.manifest(manifest.name()) + " says");
        }
        Layout.folders(manifest.name(), digests.keySet())
                .forEach(folder -> transfer.list(folder).forEach(info -> present.put(info.key(), info)));
    }

    /** The bytes of the sidecar, checked against the manifest. */
    static byte[] sidecar(Transfer transfer, Manifest manifest) {
        String key = Layout.sidecar(manifest.name());
        String object = transfer.location().describe(key);
        byte[] sidecar = transfer.getIfPresent(key, (manifest.objects() + 1) * SIDECAR_LINE)
                .orElseThrow(() -> Damage.of(object, "is missing"));
        if (!Layout.sha256(sidecar).equals(manifest.sidecarSha256())) {
            throw Damage.of(object, "does not match its SHA-256 in " + Layout.manifest(manifest.name()));
        }
        return sidecar;
    }

    public Manifest manifest() {
        return manifest;
    }

    /** The paths of all the objects, the index and any chunks of ancestors among them. */
    public List<String> paths() {
        return List.copyOf(digests.keySet());
    }

    /** Fails unless every object is there and not archived. Call it before changing anything. */
    public void requireAll() {
        digests.keySet().forEach(this::requireAvailable);
    }

    /** Fails unless every object is there, in whatever tier, and their sizes add up. */
    public void requirePresent() {
        digests.keySet().forEach(this::requireListed);
        long size = digests.keySet().stream().mapToLong(this::storedSize).sum();
        if (size != manifest.wholeBytes()) {
            throw Failure.damaged(
                    Subject.STORAGE,
                    "The objects of backup %s hold %d bytes instead of %d."
                            .formatted(manifest.name(), size, manifest.wholeBytes()),
                    "`lifeboat verify` lists all damage.");
        }
    }

    /**
     * Reads and checks the objects that have been written to since this backup stored them, or last saw them sound.
     * There should be none, so this finds an overwritten object without reading a whole backup.
     */
    public void requireNotOverwritten() {
        Instant began = storedAt(Layout.started(manifest.name()));
        Instant ended = storedAt(Layout.sidecar(manifest.name()));
        requireSound(paths().stream()
                .filter(path -> {
                    ObjectInfo info = present.get(key(path));
                    return info != null
                            && !info.archived()
                            && !info.modified().isBefore(Layout.isInherited(path) ? began : ended);
                })
                .toList());
    }

    /** Reads the objects as they are stored, and fails at the first that is damaged. */
    public void requireSound(List<String> paths) {
        try (Download<String> download = downloadStored(paths)) {
            for (Fetched<String> object = download.next(); object != null; object = download.next()) {
                object.close();
                object.damage().ifPresent(damage -> {
                    throw damage;
                });
            }
        }
    }

    /** Like {@link #requireAll()} for the objects that a selection needs, so that damage elsewhere does not stand in its way. */
    public void require(Iterable<ObjectRef> objects) {
        objects.forEach(object -> requireAvailable(object.path()));
    }

    public int indexPieces() {
        return manifest.index().size();
    }

    /** Reads the piece with the number that {@link BackupWriter#writeIndexPiece} gave it. */
    public <T> T readIndexPiece(int number, Class<T> type) {
        String path = indexPiece(number).path();
        byte[] json = unsealer.unseal(describe(path), readStoredIndexPiece(number), rawLimit(path));
        return StoredJson.read(json, type, describe(path));
    }

    /** Reads what {@link BackupWriter#writeHashes} stored; empty if it was not called. */
    public <T> Optional<T> readHashes(List<Identity> keys, Class<T> type) {
        return digests.keySet().stream()
                .filter(path -> path.startsWith(BackupWriter.HASHES))
                .findFirst()
                .map(path -> StoredJson.read(
                        new Unsealer(keys).unseal(describe(path), readStored(path), rawLimit(path)),
                        type,
                        describe(path)));
    }

    /** Checks a piece of the index against the manifest, which needs no key. */
    public void checkIndexPiece(int number) {
        readStoredIndexPiece(number);
    }

    public byte[] read(ObjectRef object) {
        byte[] plain = unsealer.unseal(describe(object.path()), readStored(object.path()), object.rawBytes());
        requireSize(object, plain.length);
        return plain;
    }

    /** Fetches and checks an object now, and holds only its stored bytes. Each stream decodes them as it is read. */
    public Supplier<InputStream> fetch(ObjectRef object) {
        requireAvailable(object.path());
        Payload stored = transfer.getPayload(fetchStored(object.path()));
        return () -> {
            try {
                return unsealer.wrap(describe(object.path()), stored.open(), object.rawBytes());
            } catch (IOException e) {
                throw damage(object.path(), "cannot be decoded: " + e.getMessage())
                        .because(e);
            }
        };
    }

    /**
     * Reads the items' objects in order, fetching and decoding ahead within the memory limit. Close the download and
     * each of its results.
     */
    public <T> Download<T> download(Iterable<T> items, Function<T, ObjectRef> toObject) {
        return transfer.download(items, item -> {
            ObjectRef object = toObject.apply(item);
            Fetch stored = fetchStored(object.path());
            Codec decoder = unsealer.codec(describe(object.path()), object.rawBytes());
            Codec checked = input -> {
                Buffer plain = decoder.apply(input);
                requireSize(object, plain.size());
                return plain;
            };
            return new Fetch(stored.key(), stored.size(), stored.md5(), checked, object.rawBytes());
        });
    }

    /** Reads objects as they are stored. One that is damaged or missing says so in its result, and the rest follow. */
    public Download<String> downloadStored(Iterable<String> paths) {
        return transfer.download(paths, this::fetchStored);
    }

    /** Like {@link #downloadStored}, but decrypts and expands each object, and keeps only whether that worked. */
    public Download<String> tryDecoding(Iterable<String> paths) {
        return transfer.download(paths, path -> {
            Fetch stored = fetchStored(path);
            Codec trial = input -> {
                try (InputStream plain = unsealer.wrap(describe(path), input.open(), rawLimit(path))) {
                    plain.transferTo(OutputStream.nullOutputStream());
                }
                return input;
            };
            return new Fetch(stored.key(), stored.size(), stored.md5(), trial, stored.size());
        });
    }

    /** Whether any of its objects cannot be read until the provider has restored it. */
    public boolean isPartlyArchived() {
        return digests.keySet().stream()
                .map(path -> present.get(key(path)))
                .anyMatch(info -> info != null && info.archived());
    }

    /** The size of an object in storage, or 0 if it is missing. */
    public long storedSize(String path) {
        ObjectInfo info = present.get(key(path));
        return info == null ? 0 : info.size();
    }

    public Md5 md5(String path) {
        Md5 md5 = digests.get(path);
        if (md5 == null) {
            throw damage(path, "is not in the sidecar");
        }
        return md5;
    }

    public Failure damage(String path, String fault) {
        return Damage.of(describe(path), fault);
    }

    private Manifest.IndexPiece indexPiece(int number) {
        if (number < 1 || number > indexPieces()) {
            throw Damage.of(
                    transfer.location().describe(Layout.manifest(manifest.name())),
                    "lists no piece " + number + " of the index");
        }
        return manifest.index().get(number - 1);
    }

    private byte[] readStoredIndexPiece(int number) {
        Manifest.IndexPiece piece = indexPiece(number);
        byte[] stored = readStored(piece.path());
        if (!Layout.sha256(stored).equals(piece.sha256())) {
            throw damage(piece.path(), "does not match its SHA-256 in " + Layout.manifest(manifest.name()));
        }
        return stored;
    }

    private byte[] readStored(String path) {
        requireAvailable(path);
        return transfer.get(fetchStored(path));
    }

    private Fetch fetchStored(String path) {
        refuseArchived(path);
        // Compression and encryption add far less than this to what does not compress.
        long limit = Math.min(manifest.wholeBytes(), rawLimit(path) + rawLimit(path) / 64 + 64 * Units.KIB);
        return new Fetch(key(path), Math.min(storedSize(path), limit), md5(path));
    }

    /** The most that an object can hold, so that a damaged one is not read or expanded until the memory is full. */
    private long rawLimit(String path) {
        if (manifest.largestObject() > 0) {
            return manifest.largestObject();
        }
        if (manifest.index().stream().anyMatch(piece -> piece.path().equals(path))) {
            return Math.max(64L * Units.MIB, Runtime.getRuntime().maxMemory() / 8);
        }
        return manifest.stream() == null
                ? manifest.rawBytes()
                : manifest.stream().chunkSize();
    }

    private void requireAvailable(String path) {
        requireListed(path);
        refuseArchived(path);
    }

    private void requireListed(String path) {
        md5(path);
        if (!present.containsKey(key(path))) {
            throw damage(path, "is missing");
        }
    }

    private void refuseArchived(String path) {
        ObjectInfo info = present.get(key(path));
        if (info != null && info.archived()) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "Object %s is in an archive tier, and cannot be read yet.".formatted(describe(path)),
                    "Have the provider restore everything under %s, then try again."
                            .formatted(Layout.folders(manifest.name(), digests.keySet()).stream()
                                    .sorted()
                                    .map(transfer.location()::describe)
                                    .collect(Collectors.joining(" and "))));
        }
    }

    private void requireSize(ObjectRef object, long size) {
        if (size != object.rawBytes()) {
            throw damage(object.path(), "holds %d bytes instead of %d".formatted(size, object.rawBytes()));
        }
    }

    private Instant storedAt(String key) {
        return transfer.find(key).map(ObjectInfo::modified).orElse(Instant.MIN);
    }

    private String key(String path) {
        return Layout.object(manifest.name(), path);
    }

    private String describe(String path) {
        return transfer.location().describe(key(path));
    }
}
