package dev.lifeboat.core.source.server;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.Chunk;
import dev.lifeboat.core.dump.Inventory;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.dump.UnlockedReader;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.Outline;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.StoredJson;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.source.backup.ChunkedTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The selected part of a server that nobody writes to, as something to restore. Its rows are first copied to local files,
 * so that the plan knows their number and digests, and the server can give its memory back before they are loaded.
 */
public final class ServerSource implements RestoreSource {
    private final String description;
    private final Selection selection;
    private final ServerEnvironment environment;
    private final List<Chunk> chunks;
    private final ChunkFiles files;
    private final Outline outline;

    /** Refuses a selection that matches nothing. {@code folder} must outlast the restore. */
    public ServerSource(
            Server server,
            String description,
            Selection selection,
            ServerEnvironment environment,
            Path folder,
            Job job) {
        this.environment = environment;
        this.description = description;
        this.selection = selection;
        this.files = new ChunkFiles(folder, server.version());
        try (UnlockedReader reader = new UnlockedReader(server)) {
            selection.requireMatches(
                    reader.session().column("SHOW DATABASES"),
                    Inventory.selectedNames(reader.session(), Selection.all()),
                    description);
            job.phase("Reading the recovered tables", 0);
            Catalog objects = reader.storedCode(selection, job);
            List<StoredTable> tables = reader.copy(selection, files, job);
            this.chunks =
                    tables.stream().flatMap(table -> table.chunks().stream()).toList();
            this.outline = new Outline(
                    objects,
                    tables.stream().map(table -> ChunkedTable.of(table, files)).toList(),
                    tables.stream().mapToLong(StoredTable::bytes).sum(),
                    reader.session().text("SELECT VERSION()"),
                    null,
                    List.of());
        }
    }

    @Override
    public String description() {
        return description;
    }

    /** A second recovery of the same point gives the same chunks, and so can resume the first. */
    @Override
    public String identity() {
        return selection + " " + Layout.sha256(StoredJson.write(List.of(description, chunks)));
    }

    @Override
    public Selection selection() {
        return selection;
    }

    @Override
    public Outline outline() {
        return outline;
    }

    /** That of the server which the data first came from. */
    @Override
    public Optional<ServerEnvironment> environment() {
        return Optional.of(environment);
    }

    @Override
    public void verify(Job job) {
        job.phase("Verifying " + description, outline.bytes());
        for (Chunk chunk : chunks) {
            try (InputStream text = files.fetch(chunk).get()) {
                job.advance(text.transferTo(OutputStream.nullOutputStream()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
