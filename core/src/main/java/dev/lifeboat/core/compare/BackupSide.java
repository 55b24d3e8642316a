package dev.lifeboat.core.compare;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.dump.Chunk;
import dev.lifeboat.core.dump.OmissionScope;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.rows.RowDecoder;
import dev.lifeboat.core.rows.RowDigest;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A logical backup in a diff. Its index has the definitions and the digests, so only {@link #read} fetches rows. */
public final class BackupSide implements DiffSide {
    private final LogicalBackup backup;
    private final Catalog catalog;
    private final Map<ObjectName, StoredTable> tables = new HashMap<>();
    private final Job job;

    public BackupSide(LogicalBackup backup, Selection selection, Job job) {
        LogicalBackup.Contents contents = backup.select(Selection.all());
        this.backup = backup;
        this.catalog = contents.catalog().select(selection);
        this.job = job;
        contents.tables().forEach(stored -> tables.put(stored.table().name(), stored));
        backup.omissions().stream()
                .filter(omission -> OmissionScope.concerns(omission, selection, false))
                .forEach(omission -> job.omit(omission.object(), description() + " says: " + omission.reason()));
    }

    @Override
    public String description() {
        return "backup " + backup.manifest().name()
                + (backup.manifest().isFiltered()
                        ? ", filtered by " + backup.selection().filter()
                        : "");
    }

    @Override
    public Catalog catalog() {
        return catalog;
    }

    @Override
    public RowDigest digest(Table table) {
        return stored(table).digest();
    }

    @Override
    public void read(Table table, ComparedColumns layout, SortedRows rows) {
        List<String> stored = table.storedColumns().stream().map(Column::name).toList();
        List<Integer> places = layout.columns().stream()
                .map(column -> stored.indexOf(column.name()))
                .toList();
        for (Chunk chunk : stored(table).chunks()) {
            try (InputStream text =
                    backup.objects().fetch(LogicalBackup.object(chunk)).get()) {
                RowDecoder decoder = new RowDecoder(text);
                for (List<byte @Nullable []> fields = decoder.next(); fields != null; fields = decoder.next()) {
                    layout.add(Fields.pick(fields, places), rows);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            job.advance(chunk.bytes());
        }
    }

    private StoredTable stored(Table table) {
        return requireNonNull(tables.get(table.name()));
    }
}
