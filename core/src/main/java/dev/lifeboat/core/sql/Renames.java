package dev.lifeboat.core.sql;

import java.util.Map;

/** New names for schemas and tables. All apply at once, so two names can be swapped. Names are case-sensitive. */
public record Renames(Map<String, String> schemas, Map<QualifiedName, QualifiedName> tables) {
    public static final Renames NONE = new Renames(Map.of(), Map.of());

    /** @param tables both sides with their schemas; it covers views and sequences too, and beats {@code schemas} */
    public Renames {
        schemas = Map.copyOf(schemas);
        tables = Map.copyOf(tables);
    }

    public String schema(String old) {
        return schemas.getOrDefault(old, old);
    }

    public QualifiedName table(String oldSchema, String oldName) {
        return tables.getOrDefault(
                new QualifiedName(oldSchema, oldName), new QualifiedName(schema(oldSchema), oldName));
    }
}
