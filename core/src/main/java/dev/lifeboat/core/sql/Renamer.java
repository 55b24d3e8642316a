package dev.lifeboat.core.sql;

import dev.lifeboat.core.sql.References.Reference;
import dev.lifeboat.core.sql.References.Role;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Rewrites the names in one statement, and leaves alone every name that still means the right thing. */
final class Renamer {
    private Renamer() {}

    static SqlText rename(SqlText sql, Renames renames, String oldHome, String newHome) {
        List<Reference> references = References.in(sql.tokens());
        // A table's columns are qualified by its bare name. An alias of the same spelling changes along with it.
        Map<String, String> qualifiers = new HashMap<>();
        for (Reference reference : references) {
            if (reference.role() == Role.TABLE) {
                QualifiedName old = reference.name();
                String name = renames.table(old.schemaOr(oldHome), old.name()).name();
                if (!name.equals(old.name())) {
                    qualifiers.put(old.name(), name);
                }
            }
        }
        Edits edits = new Edits(sql);
        Set<Integer> done = new HashSet<>();
        for (Reference reference : references) {
            QualifiedName old = reference.name();
            QualifiedName fresh = switch (reference.role()) {
                case SCHEMA -> new QualifiedName(null, renames.schema(old.name()));
                case QUALIFIER -> new QualifiedName(null, qualifiers.getOrDefault(old.name(), old.name()));
                case CODE -> old.schema() == null ? old : new QualifiedName(renames.schema(old.schema()), old.name());
                case TABLE -> {
                    QualifiedName table = renames.table(old.schemaOr(oldHome), old.name());
                    yield old.schema() == null && newHome.equals(table.schema())
                            ? new QualifiedName(null, table.name())
                            : table;
                }
            };
            if (!fresh.equals(old) && done.add(reference.first())) {
                if (old.schema() != null
                        && fresh.schema() != null
                        && fresh.name().equals(old.name())) {
                    edits.replace(reference.first(), reference.first(), Sql.name(fresh.schema()));
                } else {
                    edits.replace(reference.first(), reference.last(), fresh.sql());
                }
            }
        }
        return edits.apply();
    }
}
