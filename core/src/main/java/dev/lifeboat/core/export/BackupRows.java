package dev.lifeboat.core.export;

import dev.lifeboat.core.dump.Chunk;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.rows.RowDecoder;
import dev.lifeboat.core.transfer.Download;
import dev.lifeboat.core.transfer.Fetched;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rows of a backup's tables, one table after another, with the chunks fetched ahead. */
final class BackupRows implements AutoCloseable {
    private static final int ROWS_BETWEEN_CHECKS = 1024;

    /** Takes a row's stored fields, with null for NULL. */
    interface Sink {
        void accept(List<byte @Nullable []> fields) throws IOException;
    }

    private final LogicalBackup backup;
    private final Download<String> download;
    private final Job job;

    /** @param tables in the order in which they will be read */
    BackupRows(LogicalBackup backup, List<StoredTable> tables, Job job) {
        this.backup = backup;
        this.job = job;
        job.phase(
                "Exporting " + backup.manifest().name(),
                tables.stream().mapToLong(StoredTable::bytes).sum());
        this.download = backup.downloadStored(
                tables.stream().flatMap(table -> table.chunks().stream()).toList());
    }

    void read(StoredTable table, Sink sink) throws IOException {
        String name = table.table().name().toString();
        long total = table.digest().rows();
        long done = 0;
        for (Chunk chunk : table.chunks()) {
            job.emit(new Event.TableProgress(name, Event.TableProgress.Step.ROWS, done, total));
            long rows = read(chunk, sink);
            if (rows != chunk.rows()) {
                throw backup.objects()
                        .damage(chunk.path(), "holds %d rows instead of %d".formatted(rows, chunk.rows()));
            }
            done += rows;
            job.advance(chunk.bytes());
        }
        job.emit(new Event.TableProgress(name, Event.TableProgress.Step.DONE, done, total));
    }

    @Override
    public void close() {
        download.close();
    }

    private long read(Chunk chunk, Sink sink) throws IOException {
        try (Fetched<String> stored = Objects.requireNonNull(download.next());
                InputStream text = backup.expand(chunk, stored.bytes())) {
            RowDecoder decoder = new RowDecoder(text);
            long rows = 0;
            for (List<byte @Nullable []> row = next(decoder, chunk); row != null; row = next(decoder, chunk)) {
                if (rows++ % ROWS_BETWEEN_CHECKS == 0) {
                    job.checkCancelled();
                }
                sink.accept(row);
            }
            return rows;
        }
    }

    private @Nullable List<byte @Nullable []> next(RowDecoder decoder, Chunk chunk) {
        try {
            return decoder.next();
        } catch (IOException e) {
            throw backup.objects().damage(chunk.path(), "cannot be decoded").because(e);
        }
    }
}
