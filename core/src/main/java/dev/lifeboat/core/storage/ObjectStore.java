package dev.lifeboat.core.storage;

import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whole objects under one location. Every call is one attempt, and is safe for many threads. Keys are relative to the
 * location and follow {@link Keys}.
 */
public interface ObjectStore extends AutoCloseable {
    /** The most keys that {@link #deleteAll} takes at once. */
    int DELETE_BATCH = 1000;

    /**
     * Stores the whole object or nothing, in place of any that has the key. Bytes that miss the digest are refused. An
     * object that already holds these very bytes may be left as it is, with its time.
     */
    void put(String key, Payload bytes, Md5 digest, Tier tier) throws StorageException;

    /** Stores a metadata object, or fails with {@code EXISTS}. Of several callers that race, one wins. */
    void putIfAbsent(String key, Payload bytes, Md5 digest) throws StorageException;

    /** Writes the object to {@code sink}, or fails with {@code MISSING}. After a failure the sink may hold a part. */
    void get(String key, OutputStream sink) throws StorageException;

    /** As {@link #get}, for {@code length} bytes (at least one) from {@code offset}, or fewer if the object ends. */
    void getRange(String key, long offset, long length, OutputStream sink) throws StorageException;

    /**
     * One page of the keys that start with {@code prefix}, which need not end at a slash.
     *
     * @param shallow whether keys with a slash after the prefix are rolled up into {@link Listing#folders()}
     * @param pageToken null for the first page, then the token of the page before
     */
    Page list(String prefix, boolean shallow, @Nullable String pageToken) throws StorageException;

    /** Succeeds if the key is already absent. */
    void delete(String key) throws StorageException;

    /**
     * Deletes up to {@link #DELETE_BATCH} keys. After a failure any of them may be gone.
     *
     * @param onProgress run between the steps of a store that takes several, to show that it has not stalled
     */
    default void deleteAll(List<String> keys, Runnable onProgress) throws StorageException {
        for (String key : keys) {
            delete(key);
            onProgress.run();
        }
    }

    /** Removes what killed puts left in {@code folder} and below, which no listing shows. No put may be running there. */
    default void clearLeftovers(String folder) throws StorageException {}

    /** Creates the bucket or folder unless it exists. */
    void createContainer() throws StorageException;

    /** The least time that the service has taken to answer so far, the client's own work aside. Zero if unknown. */
    default Duration roundTrip() {
        return Duration.ZERO;
    }

    /** Where a key lives, for messages. */
    Location location();

    @Override
    void close();

    /** Part of a listing. {@code nextToken} is null on the last page; any page may be empty. */
    record Page(Listing listing, @Nullable String nextToken) {}
}
