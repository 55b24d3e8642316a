package dev.lifeboat.core.source.script;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * What a script's statements could change or remove without naming it.
 *
 * @param schemas under the target's names. They need not be chosen: code reaches whatever it names
 * @param linkedTables the script's FEDERATED and similar tables whose rows it updates or deletes
 * @param dynamicSql whether it runs a statement whose text is known only then
 */
record Reach(Set<String> schemas, Set<String> linkedTables, boolean dynamicSql) {

    /** What no list of schemas covers, each to follow "could change". */
    List<String> beyondSchemas(BooleanSupplier targetHasTables) {
        List<String> data = new ArrayList<>();
        linkedTables.forEach(table -> data.add("the rows that %s links to".formatted(table)));
        if (dynamicSql && targetHasTables.getAsBoolean()) {
            data.add("any table on the server, through dynamic SQL");
        }
        return data;
    }
}
