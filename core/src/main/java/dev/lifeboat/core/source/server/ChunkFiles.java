package dev.lifeboat.core.source.server;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.dump.Chunk;
import dev.lifeboat.core.dump.ChunkSink;
import dev.lifeboat.core.io.ScratchFile;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.rows.RowDigest;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.source.backup.ChunkedTable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Keeps a server's rows in compressed local files, one for each chunk. */
final class ChunkFiles implements ChunkSink, ChunkedTable.Store {
    private static final int CHUNK_BYTES = 16 * Units.MIB;

    private final Path folder;
    private final Map<String, ScratchFile> files = new ConcurrentHashMap<>();

    private final ServerVersion origin;

    ChunkFiles(Path folder, ServerVersion origin) {
        this.origin = origin;
        this.folder = folder;
    }

    @Override
    public ServerVersion origin() {
        return origin;
    }

    @Override
    public int chunkSize() {
        return CHUNK_BYTES;
    }

    @Override
    public ChunkSink.Writer open(Supplier<String> paths) {
        return new ChunkSink.Writer() {
            private final List<Chunk> chunks = new ArrayList<>();
            private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
            private RowDigest digest = RowDigest.EMPTY;

            @Override
            public void acceptPart(byte[] text, int length) {
                pending.write(text, 0, length);
            }

            @Override
            public void accept(byte[] text, int length, RowDigest batch) {
                acceptPart(text, length);
                digest = digest.plus(batch);
                if (pending.size() >= CHUNK_BYTES) {
                    finish();
                }
            }

            @Override
            public List<Chunk> finish() {
                if (pending.size() > 0) {
                    chunks.add(store(new Chunk(paths.get(), pending.size(), digest), pending));
                }
                pending.reset();
                digest = RowDigest.EMPTY;
                return chunks;
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public long memory(Chunk chunk) {
        return Units.MIB;
    }

    @Override
    public Supplier<InputStream> fetch(Chunk chunk) {
        return requireNonNull(files.get(chunk.path()))::read;
    }

    private Chunk store(Chunk chunk, ByteArrayOutputStream text) {
        ScratchFile file = new ScratchFile(folder);
        try (OutputStream out = file.write()) {
            text.writeTo(out);
        } catch (IOException e) {
            throw file.failure(e);
        }
        files.put(chunk.path(), file);
        return chunk;
    }
}
