package dev.lifeboat.core.sql;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Objects;

/**
 * Cuts SQL into tokens as the server does. It reads bytes, since strings may hold any, and allocates nothing. Every
 * byte belongs to exactly one token, and no input is an error.
 *
 * <p>The inside of a versioned comment is code. To lex input that arrives in pieces, take a token that reaches the end
 * of a piece, or the byte before it, as unfinished, and read it again when there is more.
 */
public final class Lexer {
    public enum Kind {
        /** A keyword, a bare name or an unsigned integer. */
        WORD,
        QUOTED_NAME,
        STRING,
        /** One byte of punctuation. */
        SYMBOL,
        SPACE,
        COMMENT,
        /** The start of a versioned comment, with its number. */
        VERSION_OPEN,
        VERSION_CLOSE,
        END;

        /** Whether the server's parser sees it. */
        public boolean isCode() {
            return this == WORD || this == QUOTED_NAME || this == STRING || this == SYMBOL;
        }
    }

    /** The character sets in which the second byte of a character can look like a backslash or a backtick. */
    private enum Pairs {
        NONE,
        SHIFT_JIS,
        GBK,
        BIG5;

        static Pairs of(String characterSet) {
            return switch (characterSet) {
                case "sjis", "cp932" -> SHIFT_JIS;
                case "gbk", "gb18030" -> GBK;
                case "big5" -> BIG5;
                default -> NONE;
            };
        }

        boolean join(int lead, int trail) {
            boolean low = trail >= 0x40 && trail <= 0x7E;
            return switch (this) {
                case NONE -> false;
                case SHIFT_JIS ->
                    ((lead >= 0x81 && lead <= 0x9F) || (lead >= 0xE0 && lead <= 0xFC))
                            && (low || (trail >= 0x80 && trail <= 0xFC));
                case GBK -> lead >= 0x81 && lead <= 0xFE && (low || (trail >= 0x80 && trail <= 0xFE));
                case BIG5 -> lead >= 0xA1 && lead <= 0xF9 && (low || (trail >= 0xA1 && trail <= 0xFE));
            };
        }
    }

    private final byte[] sql;
    private final int limit;
    private final Dialect dialect;
    private final Pairs pairs;
    private int start;
    private int end;
    private boolean versioned;
    private boolean unterminated;

    public Lexer(byte[] sql, Dialect dialect) {
        this(sql, 0, sql.length, dialect);
    }

    public Lexer(byte[] sql, int from, int to, Dialect dialect) {
        Objects.checkFromToIndex(from, to, sql.length);
        this.sql = sql;
        this.limit = to;
        this.dialect = dialect;
        this.pairs = Pairs.of(dialect.characterSet());
        this.start = from;
        this.end = from;
    }

    public Kind next() {
        start = end;
        unterminated = false;
        int first = at(start);
        if (first < 0) {
            return Kind.END;
        }
        if (isWordByte(first)) {
            return word();
        }
        if (isSpace(first)) {
            do {
                end++;
            } while (isSpace(at(end)));
            return Kind.SPACE;
        }
        if (first == '\'' || (first == '"' && !dialect.ansiQuotes())) {
            return quoted(Kind.STRING, dialect.backslashEscapes());
        }
        if (first == '`' || first == '"') {
            return quoted(Kind.QUOTED_NAME, false);
        }
        if (first == '#' || (first == '-' && at(start + 1) == '-' && at(start + 2) <= ' ')) {
            while (end < limit && sql[end] != '\n') {
                end++;
            }
            return Kind.COMMENT;
        }
        if (first == '/' && at(start + 1) == '*') {
            return blockComment();
        }
        if (versioned && first == '*' && at(start + 1) == '/') {
            versioned = false;
            end += 2;
            return Kind.VERSION_CLOSE;
        }
        end++;
        return Kind.SYMBOL;
    }

    /** The next token that {@linkplain Kind#isCode() is code}, or the end. */
    public Kind nextCode() {
        Kind kind = next();
        while (!kind.isCode() && kind != Kind.END) {
            kind = next();
        }
        return kind;
    }

    /** Where the current token starts. */
    public int start() {
        return start;
    }

    /** One past its last byte. */
    public int end() {
        return end;
    }

    /** Whether the input ended inside the current string, name or comment. */
    public boolean unterminated() {
        return unterminated;
    }

    /** Whether a versioned comment is open after the current token. */
    public boolean inVersionedComment() {
        return versioned;
    }

    /** Makes the next token start at {@code position}. */
    public void seek(int position, boolean inVersionedComment) {
        start = position;
        end = position;
        versioned = inVersionedComment;
    }

    /** Whether the current token is this keyword or symbol, given in upper case. */
    public boolean is(String text) {
        return matches(sql, start, end, text);
    }

    /** What the current name or string stands for, without quotes and escapes; any other token as it is. */
    public byte[] value() {
        int quote = at(start);
        if (start == end || (quote != '\'' && quote != '"' && quote != '`')) {
            return Arrays.copyOfRange(sql, start, end);
        }
        boolean escapes = dialect.backslashEscapes() && (quote == '\'' || (quote == '"' && !dialect.ansiQuotes()));
        ByteArrayOutputStream value = new ByteArrayOutputStream(end - start);
        int stop = unterminated ? end : end - 1;
        int i = start + 1;
        while (i < stop) {
            int width = width(i);
            if (escapes && sql[i] == '\\' && i + 1 < stop) {
                unescape(sql[i + 1], value);
                i += 2;
            } else {
                value.write(sql, i, width);
                i += sql[i] == quote ? 2 : width;
            }
        }
        return value.toByteArray();
    }

    static boolean matches(byte[] sql, int from, int to, String upperCase) {
        if (to - from != upperCase.length()) {
            return false;
        }
        for (int i = from; i < to; i++) {
            int c = sql[i] >= 'a' && sql[i] <= 'z' ? sql[i] - ('a' - 'A') : sql[i];
            if (c != upperCase.charAt(i - from)) {
                return false;
            }
        }
        return true;
    }

    private static void unescape(byte escaped, ByteArrayOutputStream value) {
        if (escaped == '%' || escaped == '_') {
            value.write('\\'); // Kept for LIKE.
        }
        int special = "0btnrZ".indexOf(escaped);
        value.write(special < 0 ? escaped : "\0\b\t\n\r\032".charAt(special));
    }

    private Kind word() {
        while (isWordByte(at(end))) {
            end += width(end);
        }
        return Kind.WORD;
    }

    private Kind quoted(Kind kind, boolean escapes) {
        char quote = (char) sql[start];
        int i = start + 1;
        while (i < limit) {
            if (pairs == Pairs.NONE && (i = ByteSearch.find(sql, i, limit, quote, '\\')) == limit) {
                break;
            }
            byte c = sql[i];
            if (c == quote) {
                if (at(i + 1) != quote) {
                    end = i + 1;
                    return kind;
                }
                i += 2;
            } else if (c == '\\' && escapes) {
                i += 2;
            } else {
                i += width(i);
            }
        }
        end = limit;
        unterminated = true;
        return kind;
    }

    private Kind blockComment() {
        int mark = at(start + 2) == 'M' ? start + 3 : start + 2;
        if (at(mark) == '!') {
            int digits = 0;
            while (digits < 6 && at(mark + 1 + digits) >= '0' && at(mark + 1 + digits) <= '9') {
                digits++;
            }
            end = mark + 1 + (digits >= 5 ? digits : 0);
            versioned = true;
            return Kind.VERSION_OPEN;
        }
        for (int i = start + 2; i + 1 < limit; i++) {
            if (sql[i] == '*' && sql[i + 1] == '/') {
                end = i + 2;
                return Kind.COMMENT;
            }
        }
        end = limit;
        unterminated = true;
        return Kind.COMMENT;
    }

    private int width(int position) {
        return pairs != Pairs.NONE && sql[position] < 0 && pairs.join(at(position), at(position + 1)) ? 2 : 1;
    }

    /** -1 past the end. */
    private int at(int position) {
        return position < limit ? sql[position] & 0xFF : -1;
    }

    private static boolean isSpace(int c) {
        return c == ' ' || (c >= '\t' && c <= '\r');
    }

    private static boolean isWordByte(int c) {
        return (c >= 'a' && c <= 'z')
                || (c >= 'A' && c <= 'Z')
                || (c >= '0' && c <= '9')
                || c == '_'
                || c == '$'
                || c >= 0x80;
    }
}
