package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Event;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;

/** A stored logical backup, open for reading. Safe for many threads. */
public final class LogicalBackup {
    /** The selected part of a backup. {@code tables} has an entry for each table of the catalog, in the same order. */
    public record Contents(Catalog catalog, List<StoredTable> tables) {}

    private final Directory directory;
    private final IntFunction<Directory.Tables> pieces;
    private final Function<Chunk, InputStream> chunks;

    LogicalBackup(Directory directory, IntFunction<Directory.Tables> pieces, Function<Chunk, InputStream> chunks) {
        this.directory = directory;
        this.pieces = pieces;
        this.chunks = chunks;
    }

    public List<ObjectName> tableNames() {
        return directory.sections().stream()
                .flatMap(section -> section.tables().stream())
                .toList();
    }

    /** What was left out or inexact when the backup was taken. */
    public List<Event.Omission> omissions() {
        return directory.omissions();
    }

    /** Reads the pieces of the index that the selection needs. Refuses a selection that matches nothing. */
    public Contents select(Selection selection) {
        Catalog others = directory.catalog();
        List<ObjectName> names = new ArrayList<>(tableNames());
        others.views().forEach(view -> names.add(view.name()));
        others.sequences().forEach(sequence -> names.add(sequence.name()));
        selection.requireMatches(others.schemas().stream().map(Schema::name).toList(), names, "the backup");
        List<StoredTable> tables = directory.sections().stream()
                .filter(section -> section.tables().stream().anyMatch(selection::includes))
                .flatMap(section -> pieces.apply(section.piece()).tables().stream())
                .filter(stored -> selection.includes(stored.table().name()))
                .toList();
        Catalog catalog =
                others.withTables(tables.stream().map(StoredTable::table).toList());
        return new Contents(catalog.select(selection), tables);
    }

    /** The chunk's rows as text. Throws a {@link Failure} that names the object if it is missing or damaged. */
    public InputStream read(Chunk chunk) {
        return chunks.apply(chunk);
    }
}
