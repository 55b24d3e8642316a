package dev.lifeboat.core.logical;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.ChunkSink;
import dev.lifeboat.core.dump.KeyCuts;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.ObjectWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Stores a dump's chunks, except those that are stored already: by the parent of an increment, by a reader whose
 * connection was lost, or by an attempt that gave way.
 */
final class ChunkStore implements ChunkSink {
    private final BackupWriter backup;
    private final Map<String, String> hashByPath = new HashMap<>();

    /** The paths, by hash, that no table has taken. Each goes to one table, so a restore reads no object twice. */
    private final Map<String, Deque<String>> spare = new HashMap<>();

    private final Map<ObjectName, KeyCuts> cuts = new ConcurrentHashMap<>();
    private final Set<String> begun = ConcurrentHashMap.newKeySet();

    ChunkStore(BackupWriter backup, Optional<ParentChunks> parent) {
        this.backup = backup;
        parent.ifPresent(earlier -> {
            earlier.chunks().forEach(chunk -> hashByPath.put(chunk.path(), chunk.sha256()));
            earlier.cuts().forEach(table -> cuts.put(table.table(), table));
        });
        restart();
    }

    @Override
    public int chunkSize() {
        return backup.chunkSize();
    }

    @Override
    public Writer open(Supplier<String> paths) {
        return new ChunkWriter(this, paths);
    }

    @Override
    public Optional<KeyCuts> earlierCuts(ObjectName table) {
        return Optional.ofNullable(cuts.get(table));
    }

    @Override
    public void wasCut(KeyCuts table) {
        cuts.put(table.table(), table);
    }

    @Override
    public synchronized void restart() {
        spare.clear();
        hashByPath.keySet().forEach(this::giveBack);
    }

    /** Under the first of {@code paths} that no earlier attempt has used. */
    ObjectWriter begin(Supplier<String> paths) {
        return backup.open(Stream.generate(paths).filter(begun::add).findFirst().orElseThrow());
    }

    /** Returns the path of an object with this content: its own, or that of a spare one, in which case it is dropped. */
    String store(ObjectWriter object) {
        String hash = object.endAndHash();
        return takeSpare(hash).orElseGet(() -> remember(object.finish().path(), hash));
    }

    synchronized void giveBack(String path) {
        spare.computeIfAbsent(requireNonNull(hashByPath.get(path)), hash -> new ArrayDeque<>(1))
                .add(path);
    }

    synchronized ChunkHashes hashes(Selection selection, List<StoredTable> tables) {
        return new ChunkHashes(
                selection.toString(),
                tables.stream()
                        .flatMap(table -> table.chunks().stream())
                        .map(chunk -> new ChunkHashes.Entry(chunk.path(), requireNonNull(hashByPath.get(chunk.path()))))
                        .toList(),
                tables.stream()
                        .flatMap(stored -> earlierCuts(stored.table().name()).stream())
                        .toList());
    }

    private synchronized Optional<String> takeSpare(String hash) {
        return Optional.ofNullable(spare.get(hash)).map(Deque::poll);
    }

    private synchronized String remember(String path, String hash) {
        hashByPath.put(path, hash);
        return path;
    }
}
