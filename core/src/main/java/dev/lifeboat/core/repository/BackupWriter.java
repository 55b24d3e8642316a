package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.Tier;
import dev.lifeboat.core.transfer.Buffer;
import dev.lifeboat.core.transfer.Codec;
import dev.lifeboat.core.transfer.Stored;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.transfer.Upload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A backup that is being written, by any number of threads. Only {@link #commit} makes it complete: closing without
 * that leaves it incomplete, and nothing will ever read it.
 */
public final class BackupWriter implements AutoCloseable {
    static final String HASHES = "contents/hashes.json";

    private final Transfer transfer;
    private final Repository repository;

    private final Sealer sealer;
    private final String name;
    private final Started claim;
    private final Job job;
    private final Upload upload;
    private final Heartbeat heartbeat;
    private final Set<String> beats = ConcurrentHashMap.newKeySet();
    private final Set<String> paths = ConcurrentHashMap.newKeySet();
    private final Map<String, Stored> stored = new ConcurrentSkipListMap<>();
    private final Map<Integer, Manifest.IndexPiece> index = new ConcurrentSkipListMap<>();
    private final AtomicInteger indexPieces = new AtomicInteger();
    private final AtomicLong rawBytes = new AtomicLong();
    private final AtomicLong largestObject = new AtomicLong();
    private volatile Manifest.@Nullable Reuse reuse;

    private volatile boolean ended;

    BackupWriter(Repository repository, String name, Started claim, Job job) {
        this.transfer = repository.transfer();
        this.repository = repository;

        this.sealer = new Sealer(
                repository.settings().compression().of(claim.kind()),
                repository.settings().recipients());
        this.name = name;
        this.claim = claim;
        this.job = job;
        this.upload = transfer.upload();
        this.heartbeat =
                new Heartbeat(transfer, job.clock(), storage -> beats.add(record(storage, EventLog.HEARTBEAT)));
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
        index.put(number, new Manifest.IndexPiece(path, Layout.sha256(writeRecord(path, record, sealer))));
        return number;
    }

    /** Stores what the next increment needs to know. If the backup is encrypted, {@code also} can read that too. */
    public void writeHashes(Object record, List<Recipient> also) {
        Sealer wider = new Sealer(
                sealer.compression(),
                Stream.concat(sealer.recipients().stream(), also.stream())
                        .distinct()
                        .toList());
        writeRecord(HASHES + wider.suffix(), record, wider);
    }

    /** Makes this a logical increment, which lists these objects of the parent by their {@link Layout#inherited} paths. */
    public void buildOn(BackupReader parentReader, List<ObjectRef> reused) {
        Manifest earlier = parentReader.manifest();
        long bytes = 0;
        for (ObjectRef object : reused) {
            String key = Layout.object(name, object.path());
            String own = Layout.object(earlier.name(), "");
            String pathInParent = key.startsWith(own) ? key.substring(own.length()) : object.path();
            Stored there = new Stored(key, parentReader.storedSize(pathInParent), parentReader.md5(pathInParent));
            paths.add(object.path());
            stored.put(object.path(), there);
            count(object.rawBytes());
            bytes += there.size();
        }

        reuse = new Manifest.Reuse(new Manifest.Parent(earlier.name(), earlier.id()), bytes);
    }

    /** Waits for the uploads and publishes a logical backup. Call it once every writer has finished. */
    public Manifest commit(Manifest.Source source, Coverage coverage) {
        return commit(source, coverage, null, null, sealer.compression());
    }

    @Override
    public void close() {
        upload.close();
        if (!ended) {
            ended = true;
            heartbeat.end(storage -> record(storage, EventLog.ABANDONED));
        }
    }

    Manifest commit(
            Manifest.@Nullable Source source,
            @Nullable Coverage coverage,
            Manifest.@Nullable Physical physical,
            Manifest.@Nullable Chunks stream,
            Compression compression) {
        // Before the listing, which must show any backup that commits while the last chunks are on their way.
        upload.finish();

        List<BackupEntry> listing = new ArrayList<>();
        Instant storageTime;
        try (Workers lister = new Workers("list", job)) {
            lister.start(() -> listing.addAll(repository.listUntimed(name)));
            // A backup that was paused for long looks abandoned, and may have been cleared away under its writer.
            storageTime = requireAllStored();
            lister.join();
        }
        byte[] sidecar = Sidecar.write(stored);
        Manifest draft = new Manifest(
                Manifest.FORMAT,
                features(physical, coverage),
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
                stored.values().stream().mapToLong(Stored::size).sum() - (reuse == null ? 0 : reuse.reusedBytes()),
                largestObject.get(),
                source,
                (coverage == null || sealer.recipients().isEmpty()) ? coverage : coverage.discreet(),
                null,
                physical,
                reuse,
                stream,
                Layout.sha256(sidecar),
                List.copyOf(index.values()));
        repository.confirmParent(draft);
        boolean supersede = repository.settings().consents().contains(RepositorySettings.Consent.SUPERSEDE);
        Manifest manifest =
                draft.with(name, new StandIns(listing).succession(draft, storageTime, supersede, this::tablesWithRows));
        new Publication(transfer, name, claim.id(), job)
                .publish(sidecar, StoredJson.write(manifest), () -> repository.confirmParent(manifest));
        ended = true;
        // They have served, and would make up most of any listing of the events.
        heartbeat.end(storage -> storage.deleteAll(beats));
        repository.renewManifestCache();
        // After the manifest, which counts only what is missing from the backup itself.
        listing.add(BackupEntry.complete(manifest, storageTime));
        new StandIns(listing)
                .rival(manifest)
                .ifPresent(rival -> job.omit(
                        name,
                        "it %s. The earlier backups stay until you delete them, or back up with %s"
                                .formatted(rival, Option.SUPERSEDE)));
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
        count(rawSize);
        submit(path, sealed, Tier.DATA, Codec.NONE);
    }

    /** Leaves the sealing to the pipeline, so that one producer can keep every core busy. */
    void submitPlain(String path, Buffer plain, Sealer chunkSealer) {
        count(plain.size());
        submit(path, plain, Tier.DATA, chunkSealer.suffix().isEmpty() ? Codec.NONE : chunkSealer);
    }

    /** By its folders, which takes no key. */
    private int tablesWithRows(Manifest other) {
        return transfer.listShallow(Layout.object(other.name(), "tables/"))
                .folders()
                .size();
    }

    private byte[] writeRecord(String path, Object record, Sealer recordSealer) {
        byte[] json = StoredJson.write(record);
        largestObject.accumulateAndGet(json.length, Math::max);
        byte[] bytes = recordSealer.seal(json);
        Buffer buffer = upload.buffer(bytes.length);
        buffer.write(bytes);
        submit(path, buffer, Tier.METADATA, Codec.NONE);
        return bytes;
    }

    private List<String> features(Manifest.@Nullable Physical physical, @Nullable Coverage coverage) {
        List<String> features = new ArrayList<>();
        if (!sealer.recipients().isEmpty()) {
            features.add(Manifest.FEATURE_AGE);
        }
        if (physical != null && physical.tool().equals(Manifest.Physical.CLONE)) {
            features.add(Manifest.Physical.CLONE);
        }
        if (reuse != null) {
            features.add(Manifest.FEATURE_INCREMENT);
        }
        if (coverage != null && coverage.isFiltered()) {
            features.add(Manifest.FEATURE_FILTERED);
        }
        return features;
    }

    private void count(long rawSize) {
        rawBytes.addAndGet(rawSize);
        largestObject.accumulateAndGet(rawSize, Math::max);
    }

    private String record(Transfer storage, String type) {
        return new EventLog(storage, job.clock()).append(name, claim.id(), type, Map.of("id", claim.id()));
    }

    private ObjectWriter open(String path, long expectedSize) {
        Buffer buffer = upload.buffer(expectedSize);
        try {
            return new ObjectWriter(this, path + sealer.suffix(), buffer, sealer);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void submit(String path, Buffer buffer, Tier tier, Codec codec) {
        if (!Layout.isPath(path)) {
            throw new IllegalArgumentException(path + " is not in the layout, so no deletion would remove it");
        }
        if (ended || !paths.add(path)) {
            throw new IllegalStateException(path + " was written twice, or after the end of the backup");
        }
        upload.submit(Layout.object(name, path), buffer, tier, codec, object -> stored.put(path, object));
    }

    /** Returns the storage's time for the last of the objects. */
    private Instant requireAllStored() {
        List<ObjectInfo> listed = Layout.folders(name, paths).stream()
                .flatMap(folder -> transfer.list(folder).stream())
                .toList();
        Map<String, Long> sizes = new HashMap<>();
        listed.forEach(object -> sizes.put(object.key(), object.size()));
        for (String path : paths) {
            Stored object = stored.get(path);
            if (object == null || sizes.getOrDefault(object.key(), -1L) != object.size()) {
                throw Publication.disturbed(name, path + " is no longer there as it was written", transfer);
            }
        }
        return listed.stream()
                .map(ObjectInfo::modified)
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
    }
}
