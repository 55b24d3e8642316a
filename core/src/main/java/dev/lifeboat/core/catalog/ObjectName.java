package dev.lifeboat.core.catalog;

import com.google.common.base.CharMatcher;
import dev.lifeboat.core.sql.Sql;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The name of something in a schema. Both parts are plain text, as the server spells them, without quotes. */
public record ObjectName(String schema, String name) implements Comparable<ObjectName> {
    private static final Comparator<ObjectName> ORDER =
            Comparator.comparing(ObjectName::schema).thenComparing(ObjectName::name);
    private static final CharMatcher NEEDS_QUOTES = CharMatcher.anyOf(".`*=");

    /** The reverse of {@link #toString()}. Empty for any other text. */
    public static Optional<ObjectName> parse(String shown) {
        List<Integer> dots = NamePattern.separators(shown);
        if (dots.size() != 1) {
            return Optional.empty();
        }
        Optional<String> name =
                NamePattern.parse(shown.substring(dots.get(0) + 1)).literal();
        return NamePattern.parse(shown.substring(0, dots.get(0)))
                .literal()
                .flatMap(schema -> name.map(table -> new ObjectName(schema, table)));
    }

    /** With both parts changed. */
    public ObjectName map(UnaryOperator<String> part) {
        return new ObjectName(part.apply(schema), part.apply(name));
    }

    /** The name for use in a statement. */
    public String sql() {
        return Sql.name(schema, name);
    }

    @Override
    public int compareTo(ObjectName other) {
        return ORDER.compare(this, other);
    }

    /** The name for people, as {@code --table} accepts it: with quotes only where it would be ambiguous without. */
    @Override
    public String toString() {
        return shown(schema) + "." + shown(name);
    }

    /** One part of such a name. */
    public static String shown(String part) {
        return NEEDS_QUOTES.matchesAnyOf(part) ? Sql.name(part) : part;
    }
}
