package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.Words;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;

/**
 * What a SET statement changes.
 *
 * @param session the session's own system variables, in lower case
 * @param global the server's
 */
record Assignments(Verb verb, Set<String> session, Set<String> global) {
    /** Functions whose result depends on their arguments alone. */
    private static final Set<String> PURE = Set.of(
            "CAST",
            "COALESCE",
            "CONCAT",
            "CONCAT_WS",
            "CONVERT",
            "GREATEST",
            "IF",
            "IFNULL",
            "LEAST",
            "LOWER",
            "NULLIF",
            "REPLACE",
            "ROUND",
            "TRIM",
            "UPPER");

    static Assignments of(byte[] sql, Dialect dialect, ServerVersion version) {
        Words words = new Words(sql, dialect, version);
        words.advance();
        if (words.is("PASSWORD", "DEFAULT", "STATEMENT", "RESOURCE", "ROLE")) {
            // A role is not a variable, but like an unknown one it keeps statements off other connections.
            return new Assignments(Verb.UNKNOWN, words.is("ROLE") ? Set.of("role") : Set.of(), Set.of());
        }
        Set<String> session = new HashSet<>();
        Set<String> global = new HashSet<>();
        boolean pure = true;
        do {
            target(words, session, global);
            pure &= skipValue(words);
        } while (words.accept(","));
        return new Assignments(!pure ? Verb.QUERY : global.isEmpty() ? Verb.SET : Verb.SET_GLOBAL, session, global);
    }

    /** The SET without its assignments to these system variables. If it has no others, it is an empty statement. */
    static Statement without(Statement set, Set<String> variables) {
        byte[] sql = set.text().bytes();
        Words words = new Words(sql, set.settings().dialect());
        // Blanks out the marks of versioned comments, which an assignment may straddle.
        byte[] bare = new byte[sql.length];
        Arrays.fill(bare, (byte) ' ');
        while (!words.atEnd()) {
            int start = words.start();
            words.advance();
            System.arraycopy(sql, start, bare, start, words.previousEnd() - start);
        }
        words = new Words(bare, set.settings().dialect());
        words.advance();
        StringJoiner kept = new StringJoiner(", ", "SET ", "").setEmptyValue("");
        do {
            int start = words.start();
            Set<String> assigned = new HashSet<>();
            target(words, assigned, assigned);
            skipValue(words);
            if (Collections.disjoint(assigned, variables)) {
                kept.add(new String(bare, start, words.previousEnd() - start, ISO_8859_1));
            }
        } while (words.accept(","));
        return set.with(kept.toString().getBytes(ISO_8859_1));
    }

    private static void target(Words words, Set<String> session, Set<String> global) {
        if (words.accept("@") && !words.accept("@")) {
            return;
        }
        boolean serverWide = words.is("GLOBAL", "PERSIST", "PERSIST_ONLY");
        words.accept("GLOBAL", "PERSIST", "PERSIST_ONLY", "SESSION", "LOCAL");
        words.accept(".");
        if (words.is("NAMES", "CHARACTER", "CHARSET", "CHAR")) {
            session.add("character_set_client");
        } else if (words.accept("TRANSACTION")) {
            (serverWide ? global : session).add("transaction_isolation");
            words.seek();
        } else {
            (serverWide ? global : session).add(words.text().toLowerCase(Locale.ROOT));
        }
    }

    /** Says whether the value depends on nothing but constants and variables. */
    private static boolean skipValue(Words words) {
        boolean pure = true;
        int depth = 0;
        while (!words.atEnd() && (depth > 0 || !words.is(","))) {
            depth += words.is("(") ? 1 : words.is(")") ? -1 : 0;
            pure &= !words.is("SELECT", "TABLE", "NEXT", "PREVIOUS", "NEXTVAL", "CURRVAL");
            boolean name = words.isName();
            String word = words.keyword();
            pure &= !(name && words.is("(")) || PURE.contains(word);
        }
        return pure;
    }
}
