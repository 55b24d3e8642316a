package dev.lifeboat.core.compare;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.dump.UnlockedReader;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.rows.RowDigest;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.rows.TableDigests;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;

/** A server in a diff. Each table is read by one statement, so a live server's tables are of different moments. */
public final class ServerSide implements DiffSide {
    private final String description;
    private final Server server;
    private final UnlockedReader reader;
    private final Catalog catalog;
    private final Job job;

    /** It shows what both selections take. */
    public ServerSide(String description, ServerSettings settings, Selection selection, Selection within, Job job) {
        this.description = description;
        this.job = job;
        this.server = Server.connect(settings, job);
        try {
            this.reader = new UnlockedReader(server);
            this.catalog = reader.definitions(
                            selection.isEverything() ? within : selection,
                            job.filtered(event -> !(event instanceof Event.Warning)))
                    .select(within);
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    @Override
    public String description() {
        return description;
    }

    @Override
    public Catalog catalog() {
        return catalog;
    }

    @Override
    public RowDigest digest(Table table) {
        return new TableDigests(reader.session()).read(table, table.name(), job);
    }

    @Override
    public void read(Table table, ComparedColumns layout, SortedRows rows) {
        String from = RowFormat.of(table).source(table.name());
        layout.read(
                reader.session(), "SELECT %s FROM %s".formatted(String.join(", ", layout.selected()), from), rows, job);
    }

    @Override
    public void close() {
        server.close();
    }
}
