package dev.lifeboat.core.source.folder;

import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a dump's SET statements have made of its session so far. They are followed, never run. */
final class SessionState {
    private static final String CLIENT = "character_set_client";
    private static final String COLLATION = "collation_connection";
    private static final String MODE = "sql_mode";
    private static final String ZONE = "time_zone";

    /** System variables by their names, and user variables with an at sign. */
    private final Map<String, String> values;

    private SessionState(Map<String, String> values) {
        this.values = new HashMap<>(values);
    }

    static SessionState of(String characterSet, String sqlMode) {
        return new SessionState(Map.of(CLIENT, characterSet, COLLATION, "", MODE, sqlMode));
    }

    SessionState copy() {
        return new SessionState(values);
    }

    Dialect dialect() {
        return Dialect.of(get(MODE), get(CLIENT));
    }

    Definition definition(byte[] sql, @Nullable String databaseCollation, boolean event) {
        // On MySQL 8.4, mydumper 0.10 is one column off, and gives a routine's character set as its collation.
        boolean shifted = get(COLLATION).matches("(?!binary)[a-z0-9]+");
        String collation = shifted ? "" : get(COLLATION);
        String stated = shifted ? get(COLLATION) : get(CLIENT);
        // A binary client sends names in UTF-8.
        String client = stated.equals("binary") ? "utf8mb4" : stated;
        return new Definition(
                RawSql.of(sql), get(MODE), client, collation, databaseCollation, event ? get(ZONE) : null);
    }

    /** Whether a dump program's opening lines have been seen, and lacked the time zone, as under --skip-tz-utc. */
    boolean isInLocalTime() {
        return !values.containsKey(ZONE)
                && (values.containsKey("foreign_key_checks") || values.containsKey("@old_sql_mode"));
    }

    RawSql timeZone() {
        return RawSql.of("SET time_zone = " + Sql.quoted(get(ZONE)));
    }

    /** Of the source's {@code sql_mode} only the syntax is kept: a strict mode would refuse some of its own rows. */
    List<RawSql> forRows() {
        String mode = RowFormat.LOAD_SQL_MODE
                + (dialect().ansiQuotes() ? ",ANSI_QUOTES" : "")
                + (dialect().backslashEscapes() ? "" : ",NO_BACKSLASH_ESCAPES");
        return List.of(
                timeZone(),
                RawSql.of("SET NAMES %s, sql_mode = %s".formatted(Sql.quoted(get(CLIENT)), Sql.quoted(mode))));
    }

    /** False if it is not a SET statement, nor empty. */
    boolean follow(byte[] sql) {
        Words words = new Words(sql, dialect());
        if (!words.accept("SET")) {
            return words.atEnd();
        }
        do {
            if (words.accept("NAMES")) {
                values.put(CLIENT, words.text().toLowerCase(Locale.ROOT));
                values.put(COLLATION, words.accept("COLLATE") ? words.text() : "");
            } else {
                String name = variable(words);
                words.seek("=");
                values.put(name, words.is("@") ? get(variable(words)) : words.text());
            }
        } while (words.seek(","));
        return true;
    }

    private static String variable(Words words) {
        boolean user = words.accept("@") && !words.accept("@");
        if (!user && words.accept("SESSION", "LOCAL")) {
            words.accept(".");
        }
        return (user ? "@" : "") + words.text().toLowerCase(Locale.ROOT);
    }

    private String get(String name) {
        return values.getOrDefault(name, name.equals(ZONE) ? "+00:00" : "");
    }
}
