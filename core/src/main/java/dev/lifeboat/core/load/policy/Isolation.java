package dev.lifeboat.core.load.policy;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Renames;
import dev.lifeboat.core.sql.RowLocation;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.TablePart;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds what would let a copy act on live data. Whatever is restored under a new name counts as a copy beside its
 * original. Names are the source's.
 */
final class Isolation {

    private final Renames renames;
    private final ScriptOrigin script;
    private final TargetFacts target;

    /** The routines and views of the copy, by their names in lower case. */
    private final Map<String, Set<StoredObject>> callable = new HashMap<>();

    Isolation(Renames renames, ScriptOrigin script, TargetFacts target) {
        this.renames = renames;
        this.script = script;
        this.target = target;
    }

    void learn(StoredObject code) {
        if (code.kind() == RestorePlan.Kind.ROUTINE || code.kind() == RestorePlan.Kind.VIEW) {
            callable.computeIfAbsent(code.name().name().toLowerCase(Locale.ROOT), name -> new HashSet<>())
                    .add(code);
        }
    }

    boolean isCopy(String schema) {
        return script.isCopy(schema, renames);
    }

    boolean isRenamedAlone(ObjectName table) {
        return !renames.table(table.schema(), table.name())
                .equals(new QualifiedName(renames.schema(table.schema()), table.name()));
    }

    /** Whether the table is in a copy, and the parent of its foreign key is not. */
    boolean leavesCopy(ObjectName table, TablePart.ForeignKey key) {
        ObjectName parent = new ObjectName(
                key.parent().schemaOr(table.schema()), key.parent().name());
        return isLive(parent.schema(), table.schema()) && !isRenamedAlone(parent);
    }

    /** Whether a write to the copy of this table would change the rows that the original shows. */
    boolean sharesRows(ObjectName name, CreateTable table) {
        String engine = table.option("ENGINE").orElse("").toLowerCase(Locale.ROOT);
        RowLocation rows = RowLocation.of(table.sql());
        if (engine.equals("mrg_myisam") || engine.equals("merge")) {
            return isRenamedAlone(name)
                    || (isCopy(name.schema()) && rows.members().stream().anyMatch(member -> member.schema() != null));
        }
        return rows.linked() && (isCopy(name.schema()) || isRenamedAlone(name));
    }

    /** The original of a copy that the text still spells out, if there is one. */
    Optional<String> originalNamedIn(SqlText sql) {
        Set<String> destinations = new HashSet<>(renames.schemas().values());
        destinations.addAll(script.moved().values());
        return Stream.concat(renames.schemas().keySet().stream(), script.moved().keySet().stream())
                .filter(schema -> destinations.stream().noneMatch(schema::equalsIgnoreCase))
                .filter(sql::namesSchema)
                .sorted()
                .findFirst();
    }

    /** A schema outside the copy that the code reaches, itself or through the copy's routines and views. */
    Optional<String> liveSchemaReachedBy(StoredObject code) {
        String home = code.name().schema();
        if (!mayBeCopy(home)) {
            return Optional.empty();
        }
        Set<StoredObject> seen = new HashSet<>(Set.of(code));
        for (Deque<StoredObject> left = new ArrayDeque<>(seen); !left.isEmpty(); ) {
            StoredObject next = left.remove();
            SqlText sql = next.sql();
            for (String schema : sql.schemas(next.name().schema())) {
                if (isLive(schema, home)) {
                    return Optional.of(schema);
                }
            }
            sql.words().stream()
                    .flatMap(word -> callable.getOrDefault(word, Set.of()).stream())
                    .filter(seen::add)
                    .forEach(left::add);
        }
        return Optional.empty();
    }

    private boolean mayBeCopy(String schema) {
        return script.mayBeCopy(schema, renames);
    }

    /** Seen from {@code home}. A script that only may be a copy is kept from the schemas that exist. */
    private boolean isLive(String schema, String home) {
        boolean outside = !mayBeCopy(schema)
                && !script.moved().containsKey(schema)
                && !schema.matches("(?i)(information|performance)_schema");
        return outside && (isCopy(home) || (mayBeCopy(home) && target.hasSchema(schema)));
    }
}
