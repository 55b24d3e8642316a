package dev.lifeboat.gui.backups;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.operations.Show;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A schema, or one of its tables. {@code searchText} is kept so that a search need not build 100,000 strings a key. */
record ContentRow(String schema, Optional<ObjectName> table, long rows, long bytes, String searchText) {
    /** Each schema, followed by its tables. */
    static List<ContentRow> of(Show.Result backup) {
        Map<String, List<ContentRow>> schemas = new TreeMap<>();
        backup.objects().forEach(object -> schemas.putIfAbsent(object.schema(), new ArrayList<>()));
        for (Show.TableSummary table : backup.tables()) {
            schemas.computeIfAbsent(table.schema(), schema -> new ArrayList<>())
                    .add(ofTable(new ObjectName(table.schema(), table.name()), table.rows(), table.bytes()));
        }
        List<ContentRow> rows = new ArrayList<>();
        schemas.forEach((schema, tables) -> {
            rows.add(ofSchema(
                    schema,
                    tables.stream().mapToLong(ContentRow::rows).sum(),
                    tables.stream().mapToLong(ContentRow::bytes).sum()));
            tables.sort(Comparator.comparing(ContentRow::searchText));
            rows.addAll(tables);
        });
        return rows;
    }

    static ContentRow ofSchema(String schema, long rows, long bytes) {
        return new ContentRow(schema, Optional.empty(), rows, bytes, schema.toLowerCase(Locale.ROOT));
    }

    static ContentRow ofTable(ObjectName name, long rows, long bytes) {
        String text = (name.schema() + "." + name.name()).toLowerCase(Locale.ROOT);
        return new ContentRow(name.schema(), Optional.of(name), rows, bytes, text);
    }

    String name() {
        return table.map(ObjectName::toString).orElse(schema);
    }
}
