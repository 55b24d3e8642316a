package dev.lifeboat.core.load.policy;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A routine, view, trigger or event.
 *
 * @param keyword what follows CREATE and DROP
 * @param table the table of a trigger
 */
public record StoredObject(
        RestorePlan.Kind kind,
        String keyword,
        ObjectName name,
        Definition definition,
        @Nullable ObjectName table) {
    /** In an order in which they can be created. */
    public static List<StoredObject> of(Catalog catalog) {
        List<StoredObject> all = new ArrayList<>();
        catalog.routines()
                .forEach(routine -> all.add(new StoredObject(
                        RestorePlan.Kind.ROUTINE,
                        routine.kind().keyword(),
                        routine.name(),
                        routine.definition(),
                        null)));
        catalog.views()
                .forEach(view ->
                        all.add(new StoredObject(RestorePlan.Kind.VIEW, "VIEW", view.name(), view.definition(), null)));
        catalog.triggers()
                .forEach(trigger -> all.add(new StoredObject(
                        RestorePlan.Kind.TRIGGER, "TRIGGER", trigger.name(), trigger.definition(), trigger.table())));
        catalog.events()
                .forEach(event -> all.add(
                        new StoredObject(RestorePlan.Kind.EVENT, "EVENT", event.name(), event.definition(), null)));
        return all;
    }

    public SqlText sql() {
        return SqlText.of(definition.sql().bytes(), Dialect.of(definition.sqlMode(), definition.characterSet()));
    }

    public StoredObject with(Definition changed) {
        return new StoredObject(kind, keyword, name, changed, table);
    }

    /** Such as {@code procedure shop.refund}. */
    @Override
    public String toString() {
        return keyword.toLowerCase(Locale.ROOT) + " " + name;
    }
}
