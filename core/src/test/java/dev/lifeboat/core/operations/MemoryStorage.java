package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Compression;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.storage.Listing;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.ObjectStore;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.Tier;
import dev.lifeboat.core.transfer.Transfer;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;

/** A bucket in memory, with a clock of its own that a test moves on. */
public final class MemoryStorage {
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Item(byte[] bytes, Instant modified) {}

    final NavigableMap<String, Item> objects = new ConcurrentSkipListMap<>();
    final Set<String> archived = new HashSet<>();
    boolean ignoresConditions;
    private final Supplier<Instant> clock;

    public MemoryStorage(Supplier<Instant> clock) {
        this.clock = clock;
    }

    /** What one process does before each of its requests. It throws to refuse the request. */
    public interface Gate {
        void pass(String verb, String key) throws StorageException;
    }

    public Repository open(Gate gate, Job job) {
        RepositorySettings settings = RepositorySettings.of("/memory").withCompression(Compression.NONE);
        return Repository.over(
                Transfer.over(new Client(gate), Duration.ofHours(1), settings.transfer(), job), settings, job);
    }

    static StorageException denied() {
        return new StorageException(StorageException.Kind.DENIED, "access denied", "", null);
    }

    private final class Client implements ObjectStore {
        private final Gate gate;

        Client(Gate gate) {
            this.gate = gate;
        }

        @Override
        public void put(String key, Payload bytes, Md5 digest, Tier tier) throws StorageException {
            gate.pass("put", key);
            objects.put(key, item(bytes));
        }

        @Override
        public void putIfAbsent(String key, Payload bytes, Md5 digest) throws StorageException {
            gate.pass("put", key);
            if (ignoresConditions) {
                objects.put(key, item(bytes));
            } else if (objects.putIfAbsent(key, item(bytes)) != null) {
                throw StorageException.exists(null);
            }
        }

        @Override
        public void get(String key, OutputStream sink) throws StorageException {
            gate.pass("get", key);
            Item item = objects.get(key);
            if (item == null) {
                throw StorageException.missing(null);
            }
            try {
                sink.write(item.bytes());
            } catch (IOException e) {
                throw StorageException.retryable("the reader gave up", e);
            }
        }

        @Override
        public void getRange(String key, long offset, long length, OutputStream sink) {
            throw new UnsupportedOperationException("A repository reads whole objects");
        }

        @Override
        public Page list(String prefix, boolean shallow, String pageToken) throws StorageException {
            gate.pass("list", prefix);
            List<ObjectInfo> found = new ArrayList<>();
            Set<String> folders = new LinkedHashSet<>();
            objects.subMap(prefix, prefix + Character.MAX_VALUE).forEach((key, item) -> {
                int slash = key.indexOf('/', prefix.length());
                if (shallow && slash >= 0) {
                    folders.add(key.substring(0, slash + 1));
                } else {
                    found.add(new ObjectInfo(key, item.bytes().length, item.modified(), archived.contains(key)));
                }
            });
            return new Page(new Listing(found, List.copyOf(folders)), null);
        }

        @Override
        public void delete(String key) throws StorageException {
            gate.pass("delete", key);
            objects.remove(key);
        }

        @Override
        public void createContainer() {}

        @Override
        public Location location() {
            return Location.parse("/memory");
        }

        @Override
        public void close() {}

        private Item item(Payload bytes) {
            try {
                return new Item(bytes.open().readAllBytes(), clock.get());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
