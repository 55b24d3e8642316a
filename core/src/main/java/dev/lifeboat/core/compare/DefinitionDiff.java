package dev.lifeboat.core.compare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.load.policy.StoredObject;
import dev.lifeboat.core.sql.QualifiedName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compares the definitions of two catalogs. A counter's position is no part of a definition. */
public final class DefinitionDiff {
    /** How the second differs from the first. */
    public enum Change {
        ADDED,
        REMOVED,
        CHANGED
    }

    /**
     * An object that differs.
     *
     * @param kind such as {@code table} or {@code procedure}
     * @param removed the lines that only the first has; none unless it is {@code CHANGED}
     * @param added the lines that only the second has
     */
    public record Difference(String kind, String name, Change change, List<String> removed, List<String> added) {}

    private record Name(String kind, String name) {}

    private static final Pattern COUNTER = Pattern.compile("^(\\)[^']*?) AUTO_INCREMENT=\\d+");
    private static final Pattern TABLE_COLLATION = Pattern.compile("(?m)^\\)[^'\\n]* COLLATE=(\\w+)");
    private static final Pattern COLLATION =
            Pattern.compile("^( {2}`(?:[^`]|``)+` (?:[^' ]|'(?:[^']|'')*+')++)(?: CHARACTER SET \\w+)? COLLATE (\\w+)");
    private static final Pattern KEY_OR_CONSTRAINT = Pattern.compile(" {2}(\\w+ )?(KEY|CONSTRAINT) .*");

    private DefinitionDiff() {}

    public static List<Difference> between(Catalog first, Catalog second) {
        Map<Name, List<String>> one = lines(first);
        Map<Name, List<String>> other = lines(second);
        Set<Name> common = Sets.intersection(one.keySet(), other.keySet());
        addFiringOrder(first, common, one);
        addFiringOrder(second, common, other);
        List<Difference> differences = new ArrayList<>();
        for (Name name : Sets.union(one.keySet(), other.keySet())) {
            List<String> old = one.get(name);
            List<String> fresh = other.get(name);
            if (old == null || fresh == null) {
                differences.add(new Difference(
                        name.kind(), name.name(), old == null ? Change.ADDED : Change.REMOVED, List.of(), List.of()));
            } else if (!old.equals(fresh)) {
                boolean reordered = Set.copyOf(old).equals(Set.copyOf(fresh));
                differences.add(new Difference(
                        name.kind(),
                        name.name(),
                        Change.CHANGED,
                        reordered ? shown(old, List.of()) : shown(old, fresh),
                        reordered ? shown(fresh, List.of()) : shown(fresh, old)));
            }
        }
        return differences;
    }

    /** Only among the triggers that both sides have, so that one that is added or removed changes no other. */
    private static void addFiringOrder(Catalog catalog, Set<Name> common, Map<Name, List<String>> lines) {
        Map<String, String> latest = new HashMap<>();
        for (StoredObject code : StoredObject.of(catalog)) {
            Name name = new Name("trigger", code.name().toString());
            if (code.table() != null && common.contains(name)) {
                String earlier = latest.put(code.table() + " " + code.sql().triggerMoment(), name.name());
                if (earlier != null) {
                    requireNonNull(lines.get(name)).addAll(lines(RawSql.of("FOLLOWS " + earlier)));
                }
            }
        }
    }

    private static List<String> shown(List<String> lines, List<String> except) {
        Set<String> common = Set.copyOf(except);
        return lines.stream()
                .filter(line -> !common.contains(line))
                .map(line -> new String(line.getBytes(ISO_8859_1), UTF_8).strip())
                .toList();
    }

    /** As Latin-1, which keeps all bytes apart. */
    private static Map<Name, List<String>> lines(Catalog catalog) {
        Map<Name, List<String>> lines = new LinkedHashMap<>();
        catalog.schemas().forEach(schema -> lines.put(new Name("schema", schema.name()), lines(schema.create())));
        catalog.sequences()
                .forEach(sequence ->
                        lines.put(new Name("sequence", sequence.name().toString()), lines(sequence.create())));
        catalog.tables()
                .forEach(table -> lines.put(new Name("table", table.name().toString()), lines(table)));
        for (StoredObject code : StoredObject.of(catalog)) {
            List<String> text = new ArrayList<>(lines(
                    RawSql.of(code.sql().withName(new QualifiedName(null, "")).bytes())));
            text.add("sql_mode = " + code.definition().sqlMode());
            Optional.ofNullable(code.definition().timeZone()).ifPresent(zone -> text.add("time_zone = " + zone));
            lines.put(
                    new Name(
                            code.keyword().toLowerCase(Locale.ROOT), code.name().toString()),
                    text);
        }
        return lines;
    }

    /** A table that has been restored may list its keys in another order, and spell out collations that it inherits. */
    private static List<String> lines(Table table) {
        Matcher stated = TABLE_COLLATION.matcher(table.create().toString());
        String inherited = stated.find() ? stated.group(1) : "";
        List<String> ordered = new ArrayList<>();
        List<String> keys = new ArrayList<>();
        for (String line : lines(table.create())) {
            String plain = COLLATION
                    .matcher(COUNTER.matcher(line.replaceFirst(",$", "")).replaceFirst("$1"))
                    .replaceFirst(match -> match.group(2).equals(inherited) ? "$1" : "$1 COLLATE $2");
            (KEY_OR_CONSTRAINT.matcher(plain).matches() ? keys : ordered).add(plain);
        }
        keys.stream().sorted().forEach(ordered::add);
        return ordered;
    }

    private static List<String> lines(RawSql sql) {
        return List.of(new String(sql.bytes(), ISO_8859_1).split("\n", -1));
    }
}
