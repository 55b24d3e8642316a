package dev.lifeboat.core.source.script;

import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.Sql;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The session variables that decide what a statement means, as they stand at one point of a script. */
final class SessionSettings {
    private static final Pattern NUMBER = Pattern.compile("\\d+");
    private static final Set<String> QUOTING_MODES = Set.of("ANSI_QUOTES", "NO_BACKSLASH_ESCAPES");

    private final Map<String, String> values;
    private final boolean portable;
    private final List<String> modes;
    private final Dialect dialect;

    /** @param portable whether these values are all that another connection needs to behave the same */
    SessionSettings(Map<String, String> values, boolean portable) {
        this.values = new TreeMap<>(values);
        this.portable = portable;
        this.modes = List.of(value("sql_mode").split(",", -1));
        this.dialect = Dialect.of(value("sql_mode"), value("character_set_client"));
    }

    boolean isPortable() {
        return portable;
    }

    Dialect dialect() {
        return dialect;
    }

    String value(String variable) {
        return values.getOrDefault(variable, "");
    }

    boolean isOn(String variable) {
        return value(variable).equals("1") || value(variable).equals("ON");
    }

    boolean hasMode(String mode) {
        return modes.contains(mode);
    }

    /** Gives the script's own connection these values again. */
    String restoring() {
        Map<String, String> wanted = new TreeMap<>(values);
        wanted.remove("autocommit");
        return assign(wanted);
    }

    /** For a connection that loads rows. Where the script has turned a check off, the engine decides. */
    RawSql forRows() {
        return RawSql.of(assign(shared()) + ", " + ClientState.NOTES_ON);
    }

    /** For a definition that has been rewritten in the {@linkplain Dialect#DEFAULT default dialect}. */
    RawSql forDefinition() {
        Map<String, String> wanted = shared();
        wanted.put("character_set_client", "utf8mb4");
        wanted.put(
                "sql_mode",
                modes.stream().filter(mode -> !QUOTING_MODES.contains(mode)).collect(Collectors.joining(",")));
        return RawSql.of(assign(wanted));
    }

    /** Whether a mode such as ORACLE changes more than the quotes. */
    boolean imitatesAnotherProduct() {
        return Stream.of("ANSI", "ORACLE", "POSTGRESQL", "MSSQL", "DB2", "MAXDB")
                .anyMatch(this::hasMode);
    }

    /** Text of our own, such as a name, as the server must get it under these settings. */
    byte[] encode(String sql) {
        return dialect.encode(sql);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SessionSettings settings
                && portable == settings.portable
                && values.equals(settings.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    private Map<String, String> shared() {
        Map<String, String> wanted = new TreeMap<>(values);
        wanted.remove("autocommit");
        wanted.remove("foreign_key_checks");
        // Turning them off gains nothing, and with both kinds off MariaDB locks an empty table for one connection.
        if (!isOn("unique_checks")) {
            wanted.remove("unique_checks");
        }
        return wanted;
    }

    private static String assign(Map<String, String> wanted) {
        StringJoiner statement = new StringJoiner(", ", "SET ", "");
        wanted.forEach((variable, value) -> {
            // Only sql_mode can be empty, and one of MariaDB's modes would read '' as NULL.
            String literal = value.isEmpty() ? "0" : NUMBER.matcher(value).matches() ? value : Sql.quoted(value);
            statement.add("@@session." + variable + " = " + literal);
        });
        return statement.toString();
    }
}
