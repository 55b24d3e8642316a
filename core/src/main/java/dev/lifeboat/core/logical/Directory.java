package dev.lifeboat.core.logical;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.Dump;
import dev.lifeboat.core.dump.ReplicaPosition;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The last piece of the index, which every reader starts with. It has all objects but the tables, of which it only lists
 * the names, so that one table among very many is found without reading the rest.
 *
 * @param selection what the backup was asked for
 * @param catalog without tables
 * @param omissions what the backup left out or could not save exactly
 * @param sources where the server stood in its sources' binary logs, if it is a replica
 * @param environment null in a backup of release 1.0.0
 */
record Directory(
        Selection selection,
        Catalog catalog,
        List<Section> sections,
        List<Event.Omission> omissions,
        List<ReplicaPosition> sources,
        @Nullable ServerEnvironment environment) {
    /** Bounds the size of a piece, counting each column and each chunk as one entry. */
    private static final int ENTRIES_PER_PIECE = 10_000;

    /** Names the tables that another piece of the index describes. */
    record Section(int piece, List<ObjectName> tables) {}

    /** The content of such a piece. */
    record Tables(List<StoredTable> tables) {}

    /** Writes the whole index. */
    static void write(BackupWriter backup, Selection selection, Dump.Result dump, List<Event.Omission> omissions) {
        List<StoredTable> tables = dump.tables();
        List<Section> sections = new ArrayList<>();
        int from = 0;
        int entries = 0;
        for (int i = 0; i < tables.size(); i++) {
            entries += tables.get(i).table().columns().size()
                    + tables.get(i).chunks().size();
            if (entries >= ENTRIES_PER_PIECE || i == tables.size() - 1) {
                List<StoredTable> some = tables.subList(from, i + 1);
                int piece = backup.writeIndexPiece(new Tables(some));
                sections.add(new Section(
                        piece,
                        some.stream().map(stored -> stored.table().name()).toList()));
                from = i + 1;
                entries = 0;
            }
        }
        backup.writeIndexPiece(
                new Directory(selection, dump.catalog(), sections, omissions, dump.sources(), dump.environment()));
    }
}
