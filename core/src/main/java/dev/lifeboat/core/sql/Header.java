package dev.lifeboat.core.sql;

import dev.lifeboat.core.sql.SqlText.Creates;
import org.jspecify.annotations.Nullable;

/**
 * Where things are in a CREATE statement, up to its name, as token indexes.
 *
 * @param definer the word DEFINER, or -1
 * @param definerEnd the last token of the definer's account
 * @param keyword the word that says what is created
 */
record Header(Creates creates, int definer, int definerEnd, int keyword, int name) {
    static @Nullable Header of(Tokens tokens) {
        if (!tokens.is(0, "CREATE")) {
            return null;
        }
        int definer = -1;
        int definerEnd = -1;
        int i = 1;
        while (true) {
            if (tokens.is(i, "DEFINER") && tokens.is(i + 1, "=") && i + 2 < tokens.size()) {
                definer = i;
                definerEnd = endOfAccount(tokens, i + 2);
                i = definerEnd + 1;
            } else if (tokens.is(i, "ALGORITHM", "SQL")) { // ALGORITHM = MERGE, SQL SECURITY INVOKER
                i += 3;
            } else if (tokens.is(i, "OR", "REPLACE", "TEMPORARY", "AGGREGATE")) {
                i++;
            } else {
                break;
            }
        }
        Creates creates = creates(tokens, i);
        int name = creates == Creates.PACKAGE_BODY ? i + 2 : i + 1;
        if (tokens.is(name, "IF") && tokens.is(name + 1, "NOT")) {
            name += 3;
        }
        return creates == null || !tokens.isName(name) ? null : new Header(creates, definer, definerEnd, i, name);
    }

    /** The first token of the name of a trigger's table, or -1. */
    int triggerTable(Tokens tokens) {
        int on = creates == Creates.TRIGGER ? tokens.find(name + 1, "ON") : -1;
        return on >= 0 && tokens.isName(on + 1) ? on + 1 : -1;
    }

    private static @Nullable Creates creates(Tokens tokens, int keyword) {
        return switch (tokens.keyword(keyword)) {
            case "DATABASE", "SCHEMA" -> Creates.SCHEMA;
            case "TABLE" -> Creates.TABLE;
            case "SEQUENCE" -> Creates.SEQUENCE;
            case "VIEW" -> Creates.VIEW;
            case "TRIGGER" -> Creates.TRIGGER;
            case "FUNCTION" -> Creates.FUNCTION;
            case "PROCEDURE" -> Creates.PROCEDURE;
            case "PACKAGE" -> tokens.is(keyword + 1, "BODY") ? Creates.PACKAGE_BODY : Creates.PACKAGE;
            case "EVENT" -> Creates.EVENT;
            default -> null;
        };
    }

    static int endOfAccount(Tokens tokens, int user) {
        if (tokens.is(user + 1, "(") && tokens.is(user + 2, ")")) { // CURRENT_USER()
            return user + 2;
        }
        if (!tokens.is(user + 1, "@")) {
            return user;
        }
        int last = user + 1;
        while (tokens.touchesNext(last)) { // A bare host such as 10.0.0.1 is several tokens.
            last++;
            if (tokens.kind(last) == Lexer.Kind.STRING || tokens.kind(last) == Lexer.Kind.QUOTED_NAME) {
                break;
            }
        }
        return last;
    }
}
