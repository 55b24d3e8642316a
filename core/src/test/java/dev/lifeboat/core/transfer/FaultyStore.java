package dev.lifeboat.core.transfer;

import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectStore;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.Tier;
import dev.lifeboat.core.storage.local.LocalStore;
import java.io.OutputStream;
import java.nio.file.Path;

/** A folder with hooks around each call, where a test injects faults. */
final class FaultyStore implements ObjectStore {
    interface Hook {
        void on(String verb, String key) throws StorageException, InterruptedException;
    }

    volatile Hook before = (verb, key) -> {};
    volatile Hook after = (verb, key) -> {};
    private final LocalStore folder;

    FaultyStore(Path root) {
        folder = new LocalStore(new Location.Folder(root));
    }

    @Override
    public void put(String key, Payload bytes, Md5 digest, Tier tier) throws StorageException {
        run(before, "put", key);
        folder.put(key, bytes, digest, tier);
        run(after, "put", key);
    }

    @Override
    public void putIfAbsent(String key, Payload bytes, Md5 digest) throws StorageException {
        run(before, "putIfAbsent", key);
        folder.putIfAbsent(key, bytes, digest);
        run(after, "putIfAbsent", key);
    }

    @Override
    public void get(String key, OutputStream sink) throws StorageException {
        getRange(key, 0, Long.MAX_VALUE, sink);
    }

    @Override
    public void getRange(String key, long offset, long length, OutputStream sink) throws StorageException {
        run(before, "get", key);
        folder.getRange(key, offset, length, sink);
        run(after, "get", key);
    }

    @Override
    public Page list(String prefix, boolean shallow, String pageToken) throws StorageException {
        run(before, "list", prefix);
        return folder.list(prefix, shallow, pageToken);
    }

    @Override
    public void delete(String key) throws StorageException {
        run(before, "delete", key);
        folder.delete(key);
        run(after, "delete", key);
    }

    @Override
    public void createContainer() {}

    @Override
    public Location location() {
        return folder.location();
    }

    @Override
    public void close() {}

    private static void run(Hook hook, String verb, String key) throws StorageException {
        try {
            hook.on(verb, key);
        } catch (InterruptedException e) {
            throw StorageException.retryable("interrupted", e);
        }
    }
}
