package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.storage.Tier;
import dev.lifeboat.core.transfer.Buffer;
import dev.lifeboat.core.transfer.Codec;
import dev.lifeboat.core.transfer.Stored;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.transfer.Upload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A backup that is being written, by any number of threads. Only {@link #commit} makes it complete: closing without
 * that leaves it incomplete, and nothing will ever read it.
 */
public final class BackupWriter implements AutoCloseable {
    private final Transfer transfer;
    private final Sealer sealer;
    private final String name;
    private final Started claim;
    private final Job job;
    private final Upload upload;
    private final Heartbeat heartbeat;
    private final Set<String> paths = ConcurrentHashMap.newKeySet();
    private final Map<String, Stored> stored = new ConcurrentSkipListMap<>();
    private final Map<Integer, Manifest.IndexPiece> index = new ConcurrentSkipListMap<>();
    private final AtomicInteger indexPieces = new AtomicInteger();
    private final AtomicLong rawBytes = new AtomicLong();
    private volatile boolean ended;

    BackupWriter(Transfer transfer, Sealer sealer, String name, Started claim, Job job) {
        this.transfer = transfer;
        this.sealer = sealer;
        this.name = name;
        this.claim = claim;
        this.job = job;
        this.upload = transfer.upload();
        this.heartbeat = new Heartbeat(transfer, name, claim.id(), job.clock());
    }

    public String name() {
        return name;
    }

    /** The size at which to cut data into objects. */
    public int chunkSize() {
        return transfer.settings().chunkSize();
    }

    /** Starts a data object, as soon as there is memory for a chunk. {@code path} has no .zst or .age suffix. */
    public ObjectWriter open(String path) {
        return open(path, chunkSize());
    }

    public ObjectRef write(String path, byte[] content) {
        try (ObjectWriter object = open(path, Math.min(content.length, chunkSize()))) {
            object.write(content);
            return object.finish();
        }
    }

    /** Stores any record as the next piece of the index, and returns its number, from 1. Keep a piece to a few MiB. */
    public int writeIndexPiece(Object record) {
        int number = indexPieces.incrementAndGet();
        String path = String.format(Locale.ROOT, "contents/%06d.json%s", number, sealer.suffix());
        byte[] bytes = sealer.seal(StoredJson.write(record));
        index.put(number, new Manifest.IndexPiece(path, Layout.sha256(bytes)));
        Buffer buffer = upload.buffer(bytes.length);
        buffer.write(bytes);
        submit(path, buffer, Tier.METADATA, Codec.NONE);
        return number;
    }

    /** Waits for the uploads and publishes a logical backup. Call it once every writer has finished. */
    public Manifest commit(Manifest.Source source) {
        return commit(source, null, null, sealer.compression());
    }

    @Override
    public void close() {
        upload.close();
        if (!ended) {
            ended = true;
            heartbeat.abandon();
        }
    }

    Manifest commit(
            Manifest.@Nullable Source source,
            Manifest.@Nullable Physical physical,
            Manifest.@Nullable Chunks stream,
            Compression compression) {
        upload.finish();
        // A backup that was paused for long looks abandoned, and may have been cleared away under its writer.
        try (Workers checks = new Workers("commit", job)) {
            checks.start(this::requireAllStored);
            checks.start(this::requireOwnClaim);
            checks.join();
        }
        byte[] sidecar = Sidecar.write(stored);
        transfer.put(Layout.sidecar(name), sidecar);
        Manifest manifest = new Manifest(
                Manifest.FORMAT,
                sealer.recipients().isEmpty() ? List.of() : List.of(Manifest.FEATURE_AGE),
                claim.id(),
                name,
                claim.series(),
                physical == null ? claim.kind() : Manifest.Kind.PHYSICAL,
                claim.started(),
                job.clock().instant(),
                job.omissions().size(),
                compression.toString(),
                sealer.recipients().stream().map(Recipient::key).toList(),
                stored.size(),
                rawBytes.get(),
                stored.values().stream().mapToLong(Stored::size).sum(),
                source,
                physical,
                stream,
                Layout.sha256(sidecar),
                List.copyOf(index.values()));
        job.checkCancelled();
        if (!transfer.putIfAbsent(Layout.manifest(name), StoredJson.write(manifest))) {
            throw disturbed("another backup took its name");
        }
        ended = true;
        heartbeat.close();
        return manifest;
    }

    Sealer sealer() {
        return sealer;
    }

    Buffer buffer() {
        return upload.buffer();
    }

    void discard(Buffer buffer) {
        upload.discard(buffer);
    }

    void submitSealed(String path, Buffer sealed, long rawSize) {
        rawBytes.addAndGet(rawSize);
        submit(path, sealed, Tier.DATA, Codec.NONE);
    }

    /** Leaves the sealing to the pipeline, so that one producer can keep every core busy. */
    void submitPlain(String path, Buffer plain, Sealer chunkSealer) {
        rawBytes.addAndGet(plain.size());
        submit(path, plain, Tier.DATA, chunkSealer.suffix().isEmpty() ? Codec.NONE : chunkSealer);
    }

    private ObjectWriter open(String path, long expectedSize) {
        Buffer buffer = upload.buffer(expectedSize);
        try {
            return new ObjectWriter(this, path + sealer.suffix(), buffer, sealer.wrap(buffer));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void submit(String path, Buffer buffer, Tier tier, Codec codec) {
        if (ended || !paths.add(path)) {
            throw new IllegalStateException(path + " was written twice, or after the end of the backup");
        }
        upload.submit(Layout.object(name, path), buffer, tier, codec, object -> stored.put(path, object));
    }

    private void requireAllStored() {
        Map<String, Long> sizes = new HashMap<>();
        transfer.list(Layout.object(name, "")).forEach(object -> sizes.put(object.key(), object.size()));
        for (String path : paths) {
            Stored object = stored.get(path);
            if (object == null || sizes.getOrDefault(object.key(), -1L) != object.size()) {
                throw disturbed(path + " is no longer there as it was written");
            }
        }
    }

    private void requireOwnClaim() {
        byte[] own = StoredJson.write(claim);
        if (transfer.getIfPresent(Layout.started(name))
                .filter(found -> Arrays.equals(found, own))
                .isEmpty()) {
            throw disturbed("it was deleted while it ran");
        }
    }

    private Failure disturbed(String reason) {
        return Failure.failed(
                "Cannot complete backup %s: %s.".formatted(name, reason),
                "Find out what else changes %s, and take the backup again.".formatted(transfer.location()));
    }
}
