package dev.lifeboat.core.operations;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.compare.ComparedColumns;
import dev.lifeboat.core.compare.RowText;
import dev.lifeboat.core.compare.RowVersion;
import dev.lifeboat.core.dump.Chunk;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.policy.StoredObject;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.rows.RowDecoder;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The definition and the first rows of a table in a logical backup. It fetches no more chunks than hold those. */
public final class PeekTable {
    public record Options(RepositorySettings repository, String name, ObjectName table, int limit) {}

    /**
     * A table, for people to read.
     *
     * @param definition with those of its triggers
     * @param rows long values are cut short, and NULL is null
     */
    public record Result(String definition, List<String> columns, List<List<@Nullable String>> rows, long totalRows) {}

    private PeekTable() {}

    public static Result run(Options options, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            LogicalBackup backup = LogicalBackup.open(repository, repository.resolve(options.name(), null));
            LogicalBackup.Contents contents = backup.select(Selection.exactly(List.of(), List.of(options.table())));
            StoredTable stored = contents.tables().stream()
                    .findFirst()
                    .orElseThrow(() -> Failure.usage(options.table() + " is not a table.", "Choose one that is."));
            List<Column> columns = stored.table().storedColumns();
            String definition = Stream.concat(
                            Stream.of(stored.table().create()),
                            StoredObject.of(contents.catalog()).stream()
                                    .map(trigger -> RawSql.of(trigger.sql().bytes())))
                    .map(sql -> sql + ";")
                    .collect(Collectors.joining("\n\n"));
            return new Result(
                    definition,
                    columns.stream().map(Column::name).toList(),
                    firstRows(backup, stored, options.limit()),
                    stored.digest().rows());
        }
    }

    private static List<List<@Nullable String>> firstRows(LogicalBackup backup, StoredTable stored, int limit) {
        ComparedColumns layout =
                new ComparedColumns(stored.table(), stored.table().storedColumns(), List.of());
        RowText text = new RowText(layout);
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (Chunk chunk : stored.chunks()) {
            try (InputStream lines =
                    backup.objects().fetch(LogicalBackup.object(chunk)).get()) {
                RowDecoder decoder = new RowDecoder(lines);
                for (List<byte @Nullable []> fields = decoder.next(); fields != null; fields = decoder.next()) {
                    List<@Nullable String> cells = new ArrayList<>();
                    for (int column : layout.all()) {
                        cells.add(text.cell(new RowVersion(fields, 1), column));
                    }
                    rows.add(cells);
                    if (rows.size() >= limit) {
                        return rows;
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return rows;
    }
}
