package dev.lifeboat.core.interchange.script;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.interchange.Format;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.restore.RestoreSource;
import dev.lifeboat.core.server.Session;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A script, and all that is settled about it before it runs.
 *
 * @param survey null for a pipe, which can be read only once
 */
record ScriptPlan(Script script, Scope scope, @Nullable Survey survey, Format.Context context, Tally tally) {
    /** The size of each chosen table's statements with rows. */
    Map<ObjectName, Long> rowBytes() {
        return chosen().filter(entry -> entry.claim.isTableLike())
                .collect(Collectors.toMap(entry -> entry.claim.name(), entry -> entry.rowBytes, Long::sum));
    }

    /** What the script creates, and what it changes of all that the target has now. */
    List<RestoreSource.Announced> announce() {
        Map<Claim, RestoreSource.Announced> announced = new LinkedHashMap<>();
        try (Session session = script.server().open()) {
            boolean ignoresCase = Existing.ignoresCase(session);
            Map<String, Map<Claim, Claim>> listings = new HashMap<>();
            for (Inventory.Entry entry : chosen().toList()) {
                Claim claim = entry.claim;
                Claim there = scope.target(claim);
                Map<Claim, Claim> listing = listings.computeIfAbsent(
                        there.name().schema(),
                        schema -> Existing.in(schema, session).stream()
                                .collect(Collectors.toMap(
                                        object -> Existing.folded(object, ignoresCase),
                                        object -> object,
                                        (first, second) -> first,
                                        LinkedHashMap::new)));
                if (claim.isSchema()) {
                    String own = claim.name().schema();
                    listing.values().stream()
                            .filter(object -> scope.mayClear(own, object))
                            .map(object -> object.moved(Map.of(object.name().schema(), own)))
                            .forEach(object -> announced.put(
                                    object.key(), new RestoreSource.Announced(object.kind(), object.name(), 0, false)));
                } else if (entry.defined || listing.containsKey(Existing.folded(there, ignoresCase))) {
                    boolean appends = !entry.harmful && !announced.containsKey(claim.key());
                    announced.put(
                            claim.key(),
                            new RestoreSource.Announced(claim.kind(), claim.name(), entry.rowBytes, appends));
                }
            }
        }
        return List.copyOf(announced.values());
    }

    /** Refuses options that match nothing in the script, and renames that would merge two of its schemas. */
    void requireMatches(Inventory inventory, Map<String, String> moved) {
        Set<String> schemas = new TreeSet<>();
        inventory.schemas().forEach(schema -> schemas.add(moved.getOrDefault(schema, schema)));
        if (schemas.isEmpty() && script.schema() != null) {
            schemas.add(script.schema());
        }
        Set<ObjectName> names = inventory.entries().stream()
                .filter(entry -> entry.claim.isTableLike())
                .map(entry -> entry.claim.moved(moved).name())
                .collect(Collectors.toSet());
        scope.selection().requireMatches(schemas, names, "the script");
        Stream.concat(
                        scope.renames().schemas().keySet().stream().filter(schema -> !schemas.contains(schema)),
                        scope.renames().tables().keySet().stream()
                                .map(table -> new ObjectName(table.schemaOr(""), table.name()))
                                .filter(table -> !names.contains(table)))
                .findFirst()
                .ifPresent(name -> {
                    throw Failure.usage(
                            "--rename names %s, which is not in the script.".formatted(name),
                            "Check the spelling and the case of the old name.");
                });
        Set<String> targets = new HashSet<>();
        for (String schema : schemas) {
            if (scope.reaches(schema) && !targets.add(scope.target(schema))) {
                throw Failure.usage(
                        "Two of the script's schemas would both be called %s.".formatted(scope.target(schema)),
                        "Rename the other one too, or leave it out with --exclude.");
            }
        }
    }

    private Stream<Inventory.Entry> chosen() {
        return survey == null
                ? Stream.empty()
                : survey.inventory().entries().stream()
                        .map(entry -> entry.moved(script.moved()))
                        .filter(entry -> scope.includes(entry.claim));
    }
}
