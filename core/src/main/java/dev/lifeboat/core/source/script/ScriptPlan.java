package dev.lifeboat.core.source.script;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.load.policy.Policy;
import dev.lifeboat.core.load.policy.ScriptOrigin;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.source.Format;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A script with its selection, its renames and the result of its first pass.
 *
 * @param scan null for a pipe, which can be read only once
 */
record ScriptPlan(
        Script script,
        StatementFilter filter,
        @Nullable ScriptScan scan,
        DumpHeader header,
        ScriptOrigin origin,
        Format.Context context,
        Tally tally) {

    /** Asks the policy about every chosen definition, as the run will. */
    void review(Policy policy) {
        List<Statement> chosen = (scan == null ? Stream.<Statement>empty() : scan.definitions().stream())
                .map(statement -> statement.moved(script.moved()))
                .filter(statement -> statement.isAboutSchema()
                        ? filter.reaches(statement.subjectSchema())
                        : TouchedObject.of(statement).stream().allMatch(filter::includes))
                .toList();
        chosen.stream()
                .filter(statement -> statement.verb() == Verb.CREATE_CODE)
                .map(ScriptPolicy::code)
                .forEach(policy::expect);
        chosen.forEach(statement -> ScriptPolicy.apply(policy, statement, filter));
    }

    /** The size of each chosen table's statements with rows. */
    Map<ObjectName, Long> rowBytes() {
        return chosen().filter(entry -> entry.touched.isTableLike())
                .collect(Collectors.toMap(entry -> entry.touched.name(), entry -> entry.rowBytes, Long::sum));
    }

    /** What the script creates, and what it changes of all that the target has now. */
    record Changes(List<RestoreSource.Announced> announced, List<String> unlisted) {}

    Changes changes() {
        List<String> unlisted = List.of();
        Map<TouchedObject, RestoreSource.Announced> announced = new LinkedHashMap<>();
        try (Session session = script.server().open()) {
            boolean ignoresCase = Existing.ignoresCase(session);
            Map<String, Map<TouchedObject, TouchedObject>> listings = new HashMap<>();
            for (ScriptContents.Entry entry : chosen().toList()) {
                TouchedObject touched = entry.touched;
                TouchedObject there = filter.target(touched);
                Map<TouchedObject, TouchedObject> listing = listings.computeIfAbsent(
                        there.name().schema(),
                        schema -> Existing.in(schema, session).stream()
                                .collect(Collectors.toMap(
                                        object -> Existing.folded(object, ignoresCase),
                                        object -> object,
                                        (first, second) -> first,
                                        LinkedHashMap::new)));
                if (touched.isSchema()) {
                    String own = touched.name().schema();
                    listing.values().stream()
                            .filter(object -> filter.mayClear(own, object))
                            .map(object -> object.moved(Map.of(object.name().schema(), own)))
                            .forEach(object -> announced.put(
                                    object.key(), new RestoreSource.Announced(object.kind(), object.name(), 0, false)));
                } else if (entry.defined || listing.containsKey(Existing.folded(there, ignoresCase))) {
                    boolean appends = !entry.harmful && !announced.containsKey(touched.key());
                    announced.put(
                            touched.key(),
                            new RestoreSource.Announced(touched.kind(), touched.name(), entry.rowBytes, appends));
                }
            }
            if (scan != null) {
                Reach reach = scan.called().reach(this, () -> session);
                unlisted = reach.beyondSchemas(() -> Existing.schemas("", session).stream()
                        .anyMatch(
                                schema -> Existing.in(schema, session).stream().anyMatch(TouchedObject::isTableLike)));
                for (String schema : schemasAtRisk(scan, reach, session)) {
                    ObjectName name = new ObjectName(schema, "");
                    announced.put(
                            new TouchedObject("SCHEMA", name, null),
                            new RestoreSource.Announced(RestorePlan.Kind.SCHEMA, name, 0, false));
                }
            }
        }
        return new Changes(List.copyOf(announced.values()), unlisted);
    }

    /** Those in which code could change any table, before {@code --rename}. */
    private Set<String> schemasAtRisk(ScriptScan scanned, Reach reach, Session session) {
        Set<String> schemas = new LinkedHashSet<>();
        for (String home : scanned.contents().unseen()) {
            Existing.schemas(script.moved().getOrDefault(home, home), session).stream()
                    .filter(filter::reaches)
                    .forEach(schemas::add);
        }
        reach.schemas().forEach(schema -> schemas.add(filter.requireSource(schema)));
        return schemas;
    }

    /** Refuses options that match nothing in the script, and renames that would merge two of its schemas. */
    void requireMatches(ScriptContents contents, Map<String, String> moved) {
        Set<String> schemas = new TreeSet<>();
        contents.schemas().forEach(schema -> schemas.add(moved.getOrDefault(schema, schema)));
        if (schemas.isEmpty() && script.schema() != null) {
            schemas.add(script.schema());
        }
        Set<ObjectName> names = contents.entries().stream()
                .filter(entry -> entry.touched.isTableLike())
                .map(entry -> entry.touched.moved(moved).name())
                .collect(Collectors.toSet());
        filter.selection().requireMatches(schemas, names, "the script");
        Stream.concat(
                        filter.renames().schemas().keySet().stream().filter(schema -> !schemas.contains(schema)),
                        filter.renames().tables().keySet().stream()
                                .map(table -> new ObjectName(table.schemaOr(""), table.name()))
                                .filter(table -> !names.contains(table)))
                .findFirst()
                .ifPresent(name -> {
                    throw Failure.usage(
                            "%s names %s, which is not in the script.".formatted(Option.RENAME, name),
                            "Check the spelling and the case of the old name.");
                });
        Set<String> targets = new HashSet<>();
        for (String schema : schemas) {
            if (filter.reaches(schema) && !targets.add(filter.target(schema))) {
                throw Failure.usage(
                        "Two of the script's schemas would both be called %s.".formatted(filter.target(schema)),
                        "Rename the other one too, or leave it out with %s.".formatted(Option.EXCLUDE));
            }
        }
    }

    private Stream<ScriptContents.Entry> chosen() {
        return scan == null
                ? Stream.empty()
                : scan.contents().entries().stream()
                        .map(entry -> entry.moved(script.moved()))
                        .filter(entry -> filter.includes(entry.touched));
    }
}
