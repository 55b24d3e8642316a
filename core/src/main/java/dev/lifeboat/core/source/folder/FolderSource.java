package dev.lifeboat.core.source.folder;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.Batch;
import dev.lifeboat.core.load.Outline;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.source.input.Input;
import dev.lifeboat.core.sql.TablePart;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A dump folder that has been read through and found whole. */
record FolderSource(String description, String identity, Selection selection, Outline outline)
        implements RestoreSource {
    /**
     * Where the data came from, as far as the dump says.
     *
     * @param localTimes whether TIMESTAMP values are in the source's own time zone, and not in UTC
     */
    record Origin(@Nullable String serverVersion, @Nullable String gtidExecuted, boolean localTimes) {}

    /** @param tables the selected ones, scanned */
    static FolderSource of(
            String program,
            Input input,
            Definitions definitions,
            List<DumpedTable> tables,
            Selection selection,
            Origin origin) {
        Catalog all = definitions.catalog();
        Catalog chosen = all.select(selection);
        Set<String> occupied =
                tables.stream().map(table -> table.name().schema()).collect(Collectors.toSet());
        Catalog objects = new Catalog(
                all.schemas().stream()
                        .filter(schema -> occupied.contains(schema.name())
                                || chosen.schemas().contains(schema))
                        .toList(),
                chosen.sequences(),
                List.of(),
                chosen.routines(),
                chosen.views(),
                chosen.triggers(),
                chosen.events(),
                chosen.accounts());
        if (origin.localTimes() && tables.stream().anyMatch(DumpedTable::mayHaveTimestamps)) {
            definitions.omit(
                    "TIMESTAMP values",
                    "the dump does not say which time zone they are in, so they are read in the target's");
        }
        List<RawSql> zone = origin.localTimes() ? List.of(RawSql.of("SET time_zone = @@GLOBAL.time_zone")) : List.of();
        List<SourceTable> sources =
                tables.stream().map(table -> table.source(zone)).toList();
        // The same files give other batches under another batch size, which a resume must notice.
        int cuts = sources.stream()
                .flatMap(table -> table.batches().stream())
                .map(Batch::name)
                .toList()
                .hashCode();
        tables.forEach(table -> nameLostColumns(table, definitions));
        return new FolderSource(
                program + " dump " + input.description(),
                "%s %s %x".formatted(input.identity(), selection, cuts),
                selection,
                new Outline(
                        objects,
                        sources,
                        sources.stream().mapToLong(SourceTable::bytes).sum(),
                        origin.serverVersion(),
                        origin.gtidExecuted(),
                        definitions.omissions()));
    }

    private static void nameLostColumns(DumpedTable table, Definitions definitions) {
        for (TablePart.Column column : table.lostColumns()) {
            definitions.omit(
                    "column %s of %s".formatted(column.name(), table.name()),
                    (column.invisible() ? "it is invisible, and " : "") + "the dump has no values for it");
        }
    }

    /** Refuses a selection that matches nothing among these tables and the other objects. */
    static void requireMatches(Selection selection, Definitions definitions, Collection<ObjectName> tables) {
        Catalog catalog = definitions.catalog();
        List<ObjectName> names = new ArrayList<>(tables);
        catalog.views().forEach(view -> names.add(view.name()));
        catalog.sequences().forEach(sequence -> names.add(sequence.name()));
        selection.requireMatches(catalog.schemas().stream().map(Schema::name).toList(), names, "the dump");
    }

    /** The folder's files by their names without a compressor's suffix. */
    static Map<String, DumpFile> byPlainName(Input input) {
        Map<String, DumpFile> files = new TreeMap<>();
        for (DumpFile file : input.files()) {
            DumpFile twin = files.put(file.plainName(), file);
            if (twin != null) {
                throw Failure.usage(
                        "The folder has both %s and %s.".formatted(twin.name(), file.name()),
                        "Remove the one that does not belong to the dump.");
            }
        }
        return files;
    }

    @Override
    public boolean isDump() {
        return true;
    }

    @Override
    public void verify(Job job) {
        // Making it has read and checked all of it.
    }
}
