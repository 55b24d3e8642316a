package dev.lifeboat.core.catalog;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.SqlText;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the views and triggers that an exclusion breaks. */
public final class ExcludedButUsed {
    private ExcludedButUsed() {}

    /** An omission for each that uses an {@code excluded} table. */
    public static List<Event.Omission> in(Catalog kept, Predicate<ObjectName> excluded) {
        return Stream.concat(
                        kept.views().stream().map(view -> check("view", view.name(), view.definition(), excluded)),
                        kept.triggers().stream()
                                .map(trigger -> check("trigger", trigger.name(), trigger.definition(), excluded)))
                .flatMap(Optional::stream)
                .toList();
    }

    private static Optional<Event.Omission> check(
            String kind, ObjectName name, Definition definition, Predicate<ObjectName> excluded) {
        List<String> missing = SqlText.of(
                        definition.sql().bytes(), Dialect.of(definition.sqlMode(), definition.characterSet()))
                .tables(name.schema())
                .stream()
                .map(used -> new ObjectName(used.schemaOr(name.schema()), used.name()))
                .filter(excluded)
                .map(ObjectName::toString)
                .toList();
        return missing.isEmpty()
                ? Optional.empty()
                : Optional.of(new Event.Omission(
                        kind + " " + name,
                        "It uses %s, which %s leaves out, so it will fail once restored. Give %s instead, which keeps a table's definition."
                                .formatted(String.join(", ", missing), Option.EXCLUDE, Option.NO_ROWS)));
    }
}
