package dev.lifeboat.core.catalog;

import java.util.List;

/** The key that a table's rows are stored by: the primary key, or the unique one that stands in for it. */
public record Key(String name, List<String> columns) {
    public Key {
        columns = List.copyOf(columns);
    }
}
