package dev.lifeboat.core.dump;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * SHOW CREATE gives a routine's parameters and body in the character set of the client that wrote them, but puts names,
 * return types and comments around them in UTF-8. Sent back as one statement, those would be garbled. It also
 * writes them with backslash escapes, even where the statement must run in a mode that has none.
 */
final class RoutineHeader {
    /** Quoted text, in a statement whose bytes are read as Latin-1. */
    private static final Pattern QUOTED =
            Pattern.compile("`[^`]*+`|\"[^\"]*+\"|'(?:[^'\\\\]++|\\\\.)*+'", Pattern.DOTALL);

    /** What the server wrote before a routine's parameters, or before the body of a trigger or an event. */
    private static final Pattern FRONT = Pattern.compile(
            "CREATE (?:`[^`]*+`|\"[^\"]*+\"|'(?:[^'\\\\]++|\\\\.)*+'|(?! DO | FOR EACH ROW)[^(`'\"])*+",
            Pattern.DOTALL | Pattern.CASE_INSENSITIVE);

    private static final Pattern DEFINER = Pattern.compile("CREATE DEFINER=(?:`[^`]*+`|@)++");

    /** What it wrote between a routine's parameters and its body. */
    private static final Pattern MIDDLE = Pattern.compile("\\) RETURNS [^\n]*+|\n    COMMENT '[^\n]*+");

    private static final Pattern ESCAPE = Pattern.compile("\\\\(.)");

    private RoutineHeader() {}

    static byte[] inOneDialect(Session session, String keyword, byte[] sql, String characterSet, String sqlMode) {
        boolean utf8 = characterSet.startsWith("utf8") || characterSet.equals("binary");
        boolean escapes = !sqlMode.contains("NO_BACKSLASH_ESCAPES");
        if (keyword.equals("VIEW") || (utf8 && escapes)) {
            return sql;
        }
        UnaryOperator<String> mend = quoted -> {
            String plain = escapes || !quoted.startsWith("'") ? quoted : unescaped(quoted);
            return utf8 ? plain : convert(session, plain, characterSet);
        };
        String text = new String(sql, ISO_8859_1);
        Matcher front = FRONT.matcher(text);
        int copied = front.lookingAt() ? front.end() : 0;
        boolean routine = text.startsWith("(", copied);
        if (session.version().has(Capability.ROUTINE_NAMES_IN_CLIENT_CHARSET) && !keyword.equals("EVENT")) {
            // MariaDB has the names after the definer in the client's character set already.
            Matcher definer = DEFINER.matcher(text);
            copied = definer.lookingAt() ? definer.end() : 0;
        }
        StringBuilder result = new StringBuilder(replaceQuoted(text.substring(0, copied), mend));
        Matcher middle = MIDDLE.matcher(text);
        for (int part = 0; routine && part < 2 && middle.find(copied); part++) {
            result.append(text, copied, middle.start()).append(replaceQuoted(middle.group(), mend));
            copied = middle.end();
        }
        return result.append(text.substring(copied)).toString().getBytes(ISO_8859_1);
    }

    private static String replaceQuoted(String text, UnaryOperator<String> mend) {
        return QUOTED.matcher(text).replaceAll(match -> Matcher.quoteReplacement(mend.apply(match.group())));
    }

    private static String unescaped(String quoted) {
        return ESCAPE.matcher(quoted)
                .replaceAll(match -> Matcher.quoteReplacement(
                        switch (match.group(1)) {
                            case "0" -> "\0";
                            case "n" -> "\n";
                            case "r" -> "\r";
                            case "\\" -> "\\";
                            default -> match.group();
                        }));
    }

    /** What is ASCII or not UTF-8 at all needs no change. */
    private static String convert(Session session, String quoted, String characterSet) {
        byte[] bytes = quoted.getBytes(ISO_8859_1);
        String decoded = new String(bytes, UTF_8);
        if (decoded.equals(quoted) || !Arrays.equals(decoded.getBytes(UTF_8), bytes)) {
            return quoted;
        }
        Row row = session.row(
                "SELECT CONVERT(_utf8mb4 %s USING %s)".formatted(Sql.literal(bytes), Sql.name(characterSet)));
        return new String(row.bytes(0), ISO_8859_1);
    }
}
