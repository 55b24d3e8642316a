package dev.lifeboat.core.sql;

import org.jspecify.annotations.Nullable;

/** A name as a statement gives it: with a schema, or without one if the current schema is meant. */
public record QualifiedName(@Nullable String schema, String name) {
    /** With {@code current} as its schema, unless it has one. */
    public QualifiedName in(String current) {
        return schema == null ? new QualifiedName(current, name) : this;
    }

    public String schemaOr(String current) {
        return schema == null ? current : schema;
    }

    public String sql() {
        return schema == null ? Sql.name(name) : Sql.name(schema, name);
    }
}
