package dev.lifeboat.core.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.HexFormat;
import java.util.stream.Collectors;

/** Turns names and values into SQL text, for a connection whose client character set is UTF-8. */
public final class Sql {
    private Sql() {}

    /** An identifier in backticks, which mean the same under every {@code sql_mode}. */
    public static String name(String identifier) {
        return '`' + identifier.replace("`", "``") + '`';
    }

    public static String name(String schema, String object) {
        return name(schema) + '.' + name(object);
    }

    /** Identifiers with commas between them. */
    public static String names(Collection<String> identifiers) {
        return identifiers.stream().map(Sql::name).collect(Collectors.joining(", "));
    }

    /** {@code `user`@`host`}; a MariaDB role has no host and is a plain {@link #name(String)}. */
    public static String account(String user, String host) {
        return name(user) + '@' + name(host);
    }

    /**
     * A string expression with this value under every {@code sql_mode}. It turns to hexadecimal where a mode could
     * change its meaning, so where the grammar wants a bare string, as after COMMENT, use {@link #quoted}.
     */
    public static String literal(String value) {
        boolean plain = !value.isEmpty() && value.chars().noneMatch(c -> c == '\\' || c < ' ');
        return plain ? '\'' + value.replace("'", "''") + '\'' : "_utf8mb4 " + literal(value.getBytes(UTF_8));
    }

    /** A binary string. */
    public static String literal(byte[] value) {
        return "X'" + HexFormat.of().withUpperCase().formatHex(value) + '\'';
    }

    /** String expressions with commas between them, for IN. */
    public static String literals(Collection<String> values) {
        return values.stream().map(Sql::literal).collect(Collectors.joining(", "));
    }

    /**
     * A bare quoted string. Its value is right while NO_BACKSLASH_ESCAPES is off, as it is on a new session; under
     * that mode backslashes come out doubled, but the string still ends where it should.
     */
    public static String quoted(String value) {
        return '\'' + value.replace("\\", "\\\\").replace("'", "''").replace("\0", "\\0") + '\'';
    }
}
