package dev.lifeboat.core.catalog;

import dev.lifeboat.core.job.Failure;
import java.util.Collection;
import java.util.List;

/** {@code DB.T} as a user types it. With several bare dots it has several readings, and the real names decide. */
record TablePattern(String text, List<Reading> readings) {
    record Reading(NamePattern schema, NamePattern table) {
        boolean matches(ObjectName name) {
            return schema.matches(name.schema()) && table.matches(name.name());
        }
    }

    static TablePattern parse(String option, String text) {
        List<Reading> readings = NamePattern.separators(text).stream()
                .map(dot -> new Reading(
                        NamePattern.parse(text.substring(0, dot)), NamePattern.parse(text.substring(dot + 1))))
                .toList();
        if (readings.isEmpty()) {
            throw Failure.usage(
                    "%s '%s' does not name a schema and a table.".formatted(option, text),
                    "Write it like shop.orders, shop.* or `a.b`.orders.");
        }
        return new TablePattern(text, readings);
    }

    /** Each once, in a fixed order. */
    static List<TablePattern> parseAll(String option, List<String> texts) {
        return texts.stream()
                .distinct()
                .sorted()
                .map(text -> parse(option, text))
                .toList();
    }

    boolean matches(ObjectName name) {
        return readings.stream().anyMatch(reading -> reading.matches(name));
    }

    boolean reachesInto(String schema) {
        return readings.stream().anyMatch(reading -> reading.schema().matches(schema));
    }

    boolean spellsOut(String schema) {
        return readings.stream()
                .anyMatch(reading ->
                        !reading.schema().hasWildcard() && reading.schema().matches(schema));
    }

    boolean coversAllOf(String schema) {
        return readings.stream()
                .anyMatch(reading ->
                        reading.table().matchesEverything() && reading.schema().matches(schema));
    }

    boolean isWholeSchemas() {
        return readings.stream().anyMatch(reading -> reading.table().matchesEverything());
    }

    boolean hasSchemaWildcard() {
        return readings.stream().anyMatch(reading -> reading.schema().hasWildcard());
    }

    boolean hasWildcard() {
        return readings.get(0).schema().hasWildcard() || readings.get(0).table().hasWildcard();
    }

    /** Whether any name matches. Refuses a pattern that means different objects depending on where it is split. */
    boolean matchesAny(Collection<ObjectName> names) {
        List<ObjectName> examples = readings.stream()
                .flatMap(reading -> names.stream().filter(reading::matches).limit(1))
                .distinct()
                .toList();
        if (examples.size() > 1) {
            throw Failure.usage(
                    "'%s' could mean %s or %s.".formatted(text, examples.get(0), examples.get(1)),
                    "Put the name that contains a dot in backticks.");
        }
        return !examples.isEmpty();
    }
}
