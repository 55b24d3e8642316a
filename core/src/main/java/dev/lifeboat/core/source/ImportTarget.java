package dev.lifeboat.core.source;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.sql.Sql;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * {@code --database}, {@code --table} and {@code --exclude} as an import reads them. They choose among the schemas that
 * a dump names, and say where a dump goes that names none, or only one other.
 */
public record ImportTarget(List<String> databases, List<String> tables, List<String> excludes) {
    public static final ImportTarget UNSTATED = new ImportTarget(List.of(), List.of(), List.of());

    private static final String QUOTED = "`(?:[^`]|``)++`";
    private static final Pattern SCHEMA = Pattern.compile(QUOTED + "|[^`*]+");
    private static final Pattern TABLE = Pattern.compile("(?s)(" + QUOTED + "|[^`*.]+)\\.(.+)");

    /**
     * What to take from a dump.
     *
     * @param selection in the dump's own names
     * @param renames to add to the restore's own
     */
    public record Choice(Selection selection, List<String> renames) {}

    public ImportTarget {
        databases = List.copyOf(databases);
        tables = List.copyOf(tables);
        excludes = List.copyOf(excludes);
        Selection.of(databases, tables, excludes);
    }

    public static ImportTarget database(String name) {
        return new ImportTarget(List.of(Sql.name(name)), List.of(), List.of());
    }

    /** The one schema that the options spell out, if there is exactly one. */
    public Optional<String> schema() {
        List<Optional<String>> named = Stream.concat(
                        databases.stream().map(ImportTarget::plain),
                        tables.stream()
                                .map(TABLE::matcher)
                                .map(table -> table.matches() ? plain(table.group(1)) : Optional.<String>empty()))
                .distinct()
                .toList();
        return named.size() == 1 ? named.get(0) : Optional.empty();
    }

    /** The schema for a dump that names none. {@code what} is the dump, for the message. */
    public String requireSchema(String what) {
        return schema().orElseThrow(() -> Failure.usage(
                "%s does not say which schema it belongs in.".formatted(what),
                "Name one with %s DB.".formatted(Option.DATABASE)));
    }

    /** The one table that the options spell out, as a CSV file needs. */
    public Optional<ObjectName> table() {
        Matcher table = TABLE.matcher(tables.size() == 1 ? tables.get(0) : "");
        return table.matches()
                ? schema().flatMap(schema -> plain(table.group(2)).map(name -> new ObjectName(schema, name)))
                : Optional.empty();
    }

    /** The options as they stand. */
    public Selection selection() {
        return Selection.of(databases, tables, excludes);
    }

    /** For a dump that names these schemas. If it has one, and {@code --database} names another, it goes there. */
    public Choice choose(Collection<String> schemas) {
        Optional<String> wanted = databases.isEmpty() ? Optional.empty() : schema();
        if (wanted.isEmpty() || schemas.isEmpty() || schemas.contains(wanted.get())) {
            return new Choice(selection(), List.of());
        }
        if (schemas.size() > 1) {
            throw Failure.usage(
                    "The dump holds several schemas (%s), and %s is not among them."
                            .formatted(schemas.stream().limit(10).collect(joining(", ")), wanted.get()),
                    "Choose one with %s OLD, and give it another name with %s OLD=NEW."
                            .formatted(Option.DATABASE, Option.RENAME));
        }
        String own = Sql.name(schemas.iterator().next());
        return new Choice(
                Selection.of(
                        tables.isEmpty() ? List.of(own) : List.of(),
                        moved(tables, wanted.get(), own),
                        moved(excludes, wanted.get(), own)),
                List.of(own + "=" + Sql.name(wanted.get())));
    }

    private static List<String> moved(List<String> patterns, String from, String to) {
        return patterns.stream()
                .map(pattern -> {
                    Matcher table = TABLE.matcher(pattern);
                    boolean there = table.matches() && plain(table.group(1)).equals(Optional.of(from));
                    return there ? to + "." + table.group(2) : pattern;
                })
                .toList();
    }

    /** The name that a pattern without wildcards stands for. */
    private static Optional<String> plain(String pattern) {
        if (!SCHEMA.matcher(pattern).matches()) {
            return Optional.empty();
        }
        return Optional.of(
                pattern.startsWith("`")
                        ? pattern.substring(1, pattern.length() - 1).replace("``", "`")
                        : pattern);
    }
}
