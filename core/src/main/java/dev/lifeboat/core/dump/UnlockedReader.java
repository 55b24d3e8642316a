package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.RowFilter;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Reads definitions and rows through one connection, with no lock and no snapshot across tables: for a server that nobody
 * else writes to, or to look at a live one without holding it up.
 */
public final class UnlockedReader implements AutoCloseable {
    private static final int BATCH_BYTES = 128 * Units.KIB;

    private final Sessions sessions;
    private final Session session;

    public UnlockedReader(Server server) {
        this.sessions = new Sessions(server);
        this.session = sessions.open();
    }

    /** It has the settings of {@link RowFormat#READ_SESSION}. */
    public Session session() {
        return session;
    }

    /** What the selection matches, which may be nothing. Whatever cannot be read exactly is named to {@code job}. */
    public Catalog definitions(Selection selection, Job job) {
        Inventory inventory = Inventory.read(session, selection);
        HiddenObjects.report(session, inventory, selection, job);
        List<Table> tables = new ArrayList<>();
        for (TableToDump source : TableToDump.readAll(session, inventory, RowFilter.NONE)) {
            define(source, job).ifPresent(tables::add);
        }
        return new StoredCode(session, selection, job)
                .read(inventory, List.of())
                .withTables(tables);
    }

    /** The same without the tables, which is far quicker. */
    public Catalog storedCode(Selection selection, Job job) {
        return new StoredCode(session, selection, job).read(Inventory.read(session, selection), List.of());
    }

    /** Writes the rows of the selected tables to the sink. */
    public List<StoredTable> copy(Selection selection, ChunkSink sink, Job job) {
        RowScanner scanner = new RowScanner(session, BATCH_BYTES);
        AtomicLong chunks = new AtomicLong();
        List<StoredTable> copies = new ArrayList<>();
        for (TableToDump source :
                TableToDump.readAll(session, Inventory.read(session, selection), selection.filter())) {
            define(source, job).ifPresent(table -> {
                try (ChunkSink.Writer writer = sink.open(() -> "chunk " + chunks.incrementAndGet())) {
                    String from = RowFormat.of(table).source(table.name());
                    long inexact = !source.hasRowsToRead()
                            ? 0
                            : scanner.scan(table, from, (text, length, digest) -> {
                                writer.accept(text, length, digest);
                                job.advance(length);
                            });
                    if (inexact > 0) {
                        job.emit(JsonRoundTrip.omission(table.name(), inexact));
                    }
                    if (source.historyLost()) {
                        job.omit(
                                "table " + table.name(),
                                "its history is kept by transaction id, and cannot be loaded anywhere");
                    }
                    Computed computed = source.computed().isEmpty()
                            ? null
                            : new Computed(source.computed(), Computed.read(scanner, source, from));
                    copies.add(new StoredTable(table, writer.finish(), inexact > 0, computed));
                }
            });
        }
        RowsElsewhere.report(copies, table -> true, job);
        return copies;
    }

    @Override
    public void close() {
        sessions.close();
    }

    private Optional<Table> define(TableToDump source, Job job) {
        try {
            return Optional.of(source.table()
                    .withCreate(TableDefinition.read(session, source.table(), new EnumMembers(session), job)));
        } catch (SqlError e) {
            UnreadableObjects.omit("table " + source.name(), e, job);
            return Optional.empty();
        }
    }
}
