package dev.lifeboat.core.sql;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A statement that creates, changes or drops scheduled events.
 *
 * @param name null for DROP DATABASE, which takes all events of {@code schema}
 * @param newName where ALTER EVENT moves it; null if it stays
 * @param enabled the status that it gives; null if that stays
 * @param disarmed the same statement, but that it enables nothing, and does not fail on an event that has expired
 */
public record EventStatement(
        Verb verb,
        String schema,
        @Nullable String name,
        @Nullable QualifiedName newName,
        @Nullable Boolean enabled,
        SqlText disarmed) {

    public enum Verb {
        CREATE,
        CREATE_IF_NOT_EXISTS,
        ALTER,
        DROP
    }

    /** Empty for any other statement. {@code home} is the current schema. */
    public static Optional<EventStatement> of(SqlText sql, String home) {
        Tokens tokens = sql.tokens();
        if (tokens.is(0, "DROP") && tokens.is(1, "EVENT", "DATABASE", "SCHEMA")) {
            return Optional.of(drop(sql, home));
        }
        Header header = Header.of(tokens);
        if (header != null && header.creates() == SqlText.Creates.EVENT) {
            Verb verb = header.name() > header.keyword() + 1 ? Verb.CREATE_IF_NOT_EXISTS : Verb.CREATE;
            return Optional.of(define(sql, verb, header.name(), home));
        }
        int keyword = alteredKind(tokens);
        return tokens.is(0, "ALTER") && tokens.is(keyword, "EVENT")
                ? Optional.of(define(sql, Verb.ALTER, keyword + 1, home))
                : Optional.empty();
    }

    /** An ALTER EVENT that leaves the event disabled. Empty if it neither enables it nor gives it other work. */
    public static Optional<SqlText> disabling(SqlText alter) {
        int name = alteredKind(alter.tokens()) + 1;
        return Optional.of(name)
                .filter(first -> alter.tokens().find(first + 1, "ENABLE", "DO") >= 0)
                .map(first -> define(alter, Verb.CREATE, first, "").disarmed())
                .filter(disarmed -> !disarmed.equals(alter));
    }

    private static int alteredKind(Tokens tokens) {
        return tokens.is(1, "DEFINER") ? Header.endOfAccount(tokens, 3) + 1 : 1;
    }

    private static EventStatement drop(SqlText sql, String home) {
        Tokens tokens = sql.tokens();
        boolean lenient = tokens.is(2, "IF");
        QualifiedName name = tokens.name(lenient ? 4 : 2);
        if (!tokens.is(1, "EVENT")) {
            return new EventStatement(Verb.DROP, name.name(), null, null, null, sql);
        }
        SqlText disarmed =
                lenient ? sql : new Edits(sql).insertBefore(2, " IF EXISTS ").apply();
        return new EventStatement(Verb.DROP, name.schemaOr(home), name.name(), null, null, disarmed);
    }

    private static EventStatement define(SqlText sql, Verb verb, int first, String home) {
        Tokens tokens = sql.tokens();
        QualifiedName name = tokens.name(first);
        int next = tokens.lastOfName(first) + 1;
        int rename = tokens.find(next, "RENAME", "DO");
        QualifiedName newName = null;
        if (tokens.is(rename, "RENAME")) {
            newName = tokens.name(rename + 2).in(home);
            next = tokens.lastOfName(rename + 2) + 1;
        }
        int status = tokens.find(next, "ENABLE", "DISABLE", "COMMENT", "DO");
        Boolean enabled = null;
        Edits edits = new Edits(sql);
        if (tokens.is(status, "DISABLE")) {
            enabled = false;
        } else if (tokens.is(status, "ENABLE")) {
            enabled = true;
            edits.replace(status, status, "DISABLE");
        } else if (verb != Verb.ALTER) {
            enabled = true;
            edits.insertBefore(status, " DISABLE ");
        }
        return new EventStatement(verb, name.schemaOr(home), name.name(), newName, enabled, edits.apply());
    }
}
