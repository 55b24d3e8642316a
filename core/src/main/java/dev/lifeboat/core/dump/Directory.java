package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Event;
import java.util.List;

/**
 * The piece of the index that every reader starts with. It has all objects but the tables, of which it only lists the
 * names, so that one table among very many is found without reading the rest.
 *
 * @param catalog without tables
 * @param omissions what the backup left out or could not save exactly
 */
record Directory(Catalog catalog, List<Section> sections, List<Event.Omission> omissions) {
    /** Names the tables that another piece of the index describes. */
    record Section(int piece, List<ObjectName> tables) {}

    /** The content of such a piece. */
    record Tables(List<StoredTable> tables) {}
}
