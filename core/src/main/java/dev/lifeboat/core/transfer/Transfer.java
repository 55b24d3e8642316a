package dev.lifeboat.core.transfer;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.storage.Listing;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.ObjectStore;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.StorageException.Kind;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.storage.Tier;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Moves objects to and from one location, retrying whatever is worth retrying. Safe for many threads. Every error is a
 * {@link Failure}: {@code DAMAGED} for an object that is missing or fails its MD5, {@code UNREACHABLE} when the retries
 * run out. It reports retries to the job, and leaves progress to its callers, who know what the bytes mean.
 */
public final class Transfer implements AutoCloseable {

    /** The most that is read of an object whose size nothing else bounds. */
    public static final long SMALL_OBJECT = 8L * Units.MIB;

    private static final int CLEAN_UP_RETRIES = 2;
    private static final int DELETERS = 16;
    private static final int SMALLEST_DELETE_BATCH = 100;

    private interface Reading {
        void into(OutputStream sink) throws StorageException;
    }

    private final ObjectStore store;
    private final TransferSettings settings;
    private final Requests requests;
    private final PagePool pool;
    private final Job job;

    private Transfer(ObjectStore store, TransferSettings settings, Requests requests, PagePool pool, Job job) {
        this.store = store;
        this.settings = settings;
        this.requests = requests;
        this.pool = pool;
        this.job = job;
    }

    public static Transfer open(StorageSettings storage, TransferSettings settings, Job job) {
        return over(openStore(storage), storage.stallTimeout(), settings, job);
    }

    /** Uses a store that is already open, and closes it in the end. */
    public static Transfer over(ObjectStore store, Duration stallTimeout, TransferSettings settings, Job job) {
        return new Transfer(store, settings, new Requests(settings, stallTimeout), new PagePool(), job);
    }

    /** The bare store, with no retries. A provider's SDK is loaded only when its branch runs. */
    public static ObjectStore openStore(StorageSettings storage) {
        return storage.open(System.getenv());
    }

    /** A view that answers to another job, such as {@link Job#uncancellable()}. Close only the original. */
    public Transfer forJob(Job other) {
        return new Transfer(store, settings, requests, pool, other);
    }

    /** A view for taking back a failed job's objects: cancelling does not stop it, and it soon gives up. */
    public Transfer forCleanUp() {
        return withRetriesAtMost(CLEAN_UP_RETRIES).forJob(job.uncancellable());
    }

    /** A view that gives up sooner. Close only the original. */
    public Transfer withRetriesAtMost(int retries) {
        return new Transfer(store, settings.withRetries(Math.min(settings.retries(), retries)), requests, pool, job);
    }

    /**
     * From now on, requests outlast an outage of up to {@link TransferSettings#patience()}. That is for work that would be
     * costly to start again, and not before it has begun: a mistyped endpoint should fail soon.
     *
     * @param limit after this long, only the usual retries apply again; null for no limit
     */
    public void waitOutOutages(@Nullable Duration limit) {
        long start = System.nanoTime();
        requests.bePatientWhile(() ->
                limit == null || Duration.ofNanos(System.nanoTime() - start).compareTo(limit) < 0);
    }

    /** A read-only view of a folder below this location, over the same client. It lists its top level only once. */
    public Transfer viewOf(String folder) {
        return new Transfer(new FolderView(store, folder), settings, requests, pool, job);
    }

    public Location location() {
        return store.location();
    }

    public TransferSettings settings() {
        return settings;
    }

    /** Stores a metadata object. */
    public Stored put(String key, byte[] bytes) {
        return put(key, Payload.of(bytes), Tier.METADATA);
    }

    public Stored put(String key, Payload bytes, Tier tier) {
        Stored stored = new Stored(key, bytes.size(), Md5.of(bytes));
        send(stored, bytes, tier, null);
        return stored;
    }

    /**
     * Stores a metadata object unless the key is taken, and says whether the key now holds these bytes by this call. An
     * attempt whose answer was lost is told from a rival by content, so put something unique in it.
     */
    public boolean putIfAbsent(String key, byte[] bytes) {
        Md5 md5 = Md5.of(bytes);
        AtomicInteger attempts = new AtomicInteger();
        try {
            return requests.run(action("upload", key), settings, job, null, attempt -> {
                attempts.incrementAndGet();
                store.putIfAbsent(key, attempt.watch(Payload.of(bytes)), md5);
                return true;
            });
        } catch (StorageException e) {
            if (e.kind() != Kind.EXISTS) {
                throw failure("upload", key, e);
            }
            return attempts.get() > 1
                    && getIfPresent(key)
                            .filter(found -> Arrays.equals(found, bytes))
                            .isPresent();
        }
    }

    /** Reads a small object that must exist. */
    public byte[] get(String key) {
        return getIfPresent(key).orElseThrow(() -> missing(key));
    }

    /** Reads an object that must exist, and have that size and digest. */
    public byte[] get(Fetch object) {
        Buffer buffer = new Buffer(pool);
        try {
            receiveChecked(object, buffer, null);
            return buffer.toByteArray();
        } finally {
            buffer.release();
        }
    }

    /** The same without a copy, for an object that may be large. */
    public Payload getPayload(Fetch object) {
        Buffer buffer = new Buffer(pool);
        receiveChecked(object, buffer, null);
        return buffer;
    }

    public Optional<byte[]> getIfPresent(String key) {
        return getIfPresent(key, SMALL_OBJECT);
    }

    /** The same for a listed object, whose size can rule it out unread. */
    public Optional<byte[]> getIfPresent(ObjectInfo object) {
        if (object.size() > SMALL_OBJECT) {
            throw tooLarge(object.key(), SMALL_OBJECT);
        }
        return getIfPresent(object.key());
    }

    /** An object of more than {@code limit} bytes is damaged, and no more of it is read. */
    public Optional<byte[]> getIfPresent(String key, long limit) {
        Buffer buffer = new Buffer(pool);
        try {
            return receive(key, limit, buffer, null) ? Optional.of(buffer.toByteArray()) : Optional.empty();
        } finally {
            buffer.release();
        }
    }

    /** Reads exactly {@code length} bytes of an object. A part has no MD5 to check. */
    public byte[] getRange(ObjectInfo object, long offset, int length) {
        Buffer buffer = new Buffer(pool);
        try {
            if (length > 0) {
                call("download", object.key(), null, attempt -> {
                    store.getRange(object.key(), offset, length, attempt.fill(buffer, length));
                    return true;
                });
            }
            if (buffer.size() != length) {
                throw damaged(object.key(), "ends before byte " + (offset + length));
            }
            return buffer.toByteArray();
        } finally {
            buffer.release();
        }
    }

    /** Looks an object up without reading it. */
    public Optional<ObjectInfo> find(String key) {
        return listShallow(key).objects().stream()
                .filter(object -> object.key().equals(key))
                .findFirst();
    }

    /** Every object whose key starts with {@code prefix}, in key order. */
    public List<ObjectInfo> list(String prefix) {
        return list(prefix, false).objects();
    }

    /** The object with the lowest key among those that start with {@code prefix}. It lists no further than it must. */
    public Optional<ObjectInfo> first(String prefix) {
        String next = null;
        do {
            String token = next;
            ObjectStore.Page page = call("list", prefix, null, attempt -> store.list(prefix, false, token));
            if (!page.listing().objects().isEmpty()) {
                return Optional.of(page.listing().objects().get(0));
            }
            next = page.nextToken();
        } while (next != null);
        return Optional.empty();
    }

    /** The objects and folders that start with {@code prefix}, without what lies in those folders. */
    public Listing listShallow(String prefix) {
        return list(prefix, true);
    }

    /** Succeeds if the key is already absent. */
    public void delete(String key) {
        call("delete", key, null, attempt -> {
            store.delete(key);
            return true;
        });
    }

    /** Deletes in batches, in no set order. */
    public void deleteAll(Collection<String> keys) {
        List<String> all = List.copyOf(keys);
        int share = all.size() / DELETERS + 1;
        int batchSize = Math.min(ObjectStore.DELETE_BATCH, Math.max(SMALLEST_DELETE_BATCH, share));
        AtomicInteger taken = new AtomicInteger();
        try (Workers deleters = new Workers("delete", job)) {
            for (int i = 0; i < DELETERS && i * batchSize < all.size(); i++) {
                deleters.start(() -> {
                    for (int start = taken.getAndAdd(batchSize);
                            start < all.size();
                            start = taken.getAndAdd(batchSize)) {
                        deleteBatch(all.subList(start, Math.min(all.size(), start + batchSize)));
                    }
                });
            }
            deleters.join();
        }
    }

    /** Removes what killed puts left under a prefix that ends with a slash. No put may be running there. */
    public void clearLeftovers(String folder) {
        call("clear", folder, null, attempt -> {
            store.clearLeftovers(folder);
            return true;
        });
    }

    /** Creates the bucket or folder unless it exists. */
    public void createContainer() {
        call("create", "", null, attempt -> {
            store.createContainer();
            return true;
        });
    }

    /** Starts an upload pipeline, which may use all of {@link TransferSettings#memory()}. */
    public Upload upload() {
        return new Upload(this, pool, job);
    }

    /**
     * Starts to download the items' objects in order, reading ahead within {@link TransferSettings#memory()}. The
     * items are drawn one by one, on a thread of the pipeline.
     */
    public <T> Download<T> download(Iterable<T> items, Function<T, Fetch> toFetch) {
        Download<T> download = new Download<>(this, pool, job);
        download.start(items.iterator(), toFetch);
        return download;
    }

    @Override
    public void close() {
        if (!(store instanceof FolderView)) {
            requests.close();
            store.close();
        }
    }

    Gate newGate(Runnable onLimitChange) {
        return new Gate(settings, store.roundTrip(), onLimitChange);
    }

    void send(Stored object, Payload bytes, Tier tier, @Nullable Gate gate) {
        call("upload", object.key(), gate, attempt -> {
            store.put(object.key(), attempt.watch(bytes), object.md5(), tier);
            return true;
        });
    }

    /** A mismatch is read once more before it counts as damage, since the fault may have been on the way. */
    void receiveChecked(Fetch object, Buffer buffer, @Nullable Gate gate) {
        String key = object.key();
        for (int reading = 1; reading <= 2; reading++) {
            if (!receive(key, object.size(), buffer, gate)) {
                throw missing(key);
            }
            if (object.md5() == null || Md5.of(buffer).equals(object.md5())) {
                if (buffer.size() != object.size()) {
                    throw damaged(key, "has %d bytes instead of %d".formatted(buffer.size(), object.size()));
                }
                return;
            }
        }
        throw damaged(key, "does not match its MD5");
    }

    /**
     * Reads the halves of an object at the same time. False, with the buffer empty, unless they make up what its MD5 says:
     * {@link #receiveChecked} then finds out what is wrong.
     */
    boolean receiveInHalves(Fetch object, Buffer buffer, Gate gate) {
        String key = object.key();
        long first = PagePool.footprint(object.size() / 2);
        long second = object.size() - first;
        Buffer rest = buffer.sibling();
        try (Workers halves = new Workers("download", job)) {
            halves.start(() -> receive(key, first, buffer, gate, sink -> store.getRange(key, 0, first, sink)));
            // A byte more, to find an object that has grown.
            halves.start(() -> receive(key, second, rest, gate, sink -> store.getRange(key, first, second + 1, sink)));
            halves.join();
            if (buffer.size() == first && rest.size() == second) {
                buffer.takeOver(rest);
                if (Md5.of(buffer).equals(object.md5())) {
                    return true;
                }
            }
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.DAMAGED && failure.kind() != Failure.Kind.FAILED) {
                throw failure;
            }
        }
        rest.release();
        buffer.release();
        return false;
    }

    Failure damaged(String key, String fault) {
        return Failure.damaged(
                Subject.STORAGE,
                "Object %s %s.".formatted(location().describe(key), fault),
                "Use another backup, or a copy in another repository. `lifeboat verify` lists all damage.");
    }

    private void deleteBatch(List<String> batch) {
        call("delete objects in", "", null, attempt -> {
            store.deleteAll(batch, attempt::progressed);
            return true;
        });
    }

    private Failure missing(String key) {
        return damaged(key, "is missing");
    }

    private Failure tooLarge(String key, long limit) {
        return damaged(key, "is larger than the %d bytes that it can be".formatted(limit));
    }

    private boolean receive(String key, long limit, Buffer buffer, @Nullable Gate gate) {
        return receive(key, limit, buffer, gate, sink -> store.get(key, sink));
    }

    private boolean receive(String key, long limit, Buffer buffer, @Nullable Gate gate, Reading reading) {
        try {
            boolean fits = requests.run(action("download", key), settings, job, gate, attempt -> {
                try {
                    reading.into(attempt.fill(buffer, limit));
                } catch (StorageException e) {
                    if (!attempt.hasOverflowed()) {
                        throw e;
                    }
                }
                return !attempt.hasOverflowed();
            });
            if (!fits) {
                throw tooLarge(key, limit);
            }
            return true;
        } catch (StorageException e) {
            if (e.kind() == Kind.MISSING) {
                return false;
            }
            throw failure("download", key, e);
        }
    }

    private Listing list(String prefix, boolean shallow) {
        List<ObjectInfo> objects = new ArrayList<>();
        List<String> folders = new ArrayList<>();
        String next = null;
        do {
            String token = next;
            ObjectStore.Page page = call("list", prefix, null, attempt -> store.list(prefix, shallow, token));
            objects.addAll(page.listing().objects());
            folders.addAll(page.listing().folders());
            next = page.nextToken();
        } while (next != null);
        return new Listing(objects, folders);
    }

    private <T> T call(String verb, String key, @Nullable Gate gate, Requests.Request<T> request) {
        try {
            return requests.run(action(verb, key), settings, job, gate, request);
        } catch (StorageException e) {
            throw failure(verb, key, e);
        }
    }

    private String action(String verb, String key) {
        return verb + " " + location().describe(key);
    }

    private Failure failure(String verb, String key, StorageException error) {
        Failure.Kind kind = switch (error.kind()) {
            case NO_BUCKET -> Failure.Kind.USAGE;
            case MISSING -> verb.equals("download") ? Failure.Kind.DAMAGED : Failure.Kind.FAILED;
            default -> Failure.Kind.FAILED;
        };
        return new Failure(
                Failure.Subject.STORAGE,
                kind,
                "Cannot %s: %s.".formatted(action(verb, key), error.reason()),
                error.remedy(),
                error);
    }
}
