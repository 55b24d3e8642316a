package dev.lifeboat.core.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lifeboat.core.sql.Lexer.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A statement's code tokens by index. Asking about an index outside the statement is safe, and matches nothing. */
final class Tokens {
    /** @param comment which versioned comment holds it, counting from 1; 0 for none */
    private record Token(Kind kind, int start, int end, int comment) {}

    private final byte[] sql;
    private final Dialect dialect;
    private final List<Token> tokens = new ArrayList<>();
    private final Map<Integer, Integer> closings = new HashMap<>();

    Tokens(byte[] sql, Dialect dialect) {
        this.sql = sql;
        this.dialect = dialect;
        Lexer lexer = new Lexer(sql, dialect);
        Deque<Integer> open = new ArrayDeque<>();
        int comments = 0;
        for (Kind kind = lexer.next(); kind != Kind.END; kind = lexer.next()) {
            if (kind == Kind.VERSION_OPEN) {
                comments++;
            } else if (kind.isCode()) {
                if (lexer.is("(")) {
                    open.push(tokens.size());
                } else if (lexer.is(")") && !open.isEmpty()) {
                    closings.put(open.pop(), tokens.size());
                }
                tokens.add(new Token(kind, lexer.start(), lexer.end(), lexer.inVersionedComment() ? comments : 0));
            }
        }
    }

    int size() {
        return tokens.size();
    }

    Kind kind(int index) {
        return index >= 0 && index < size() ? tokens.get(index).kind() : Kind.END;
    }

    int start(int index) {
        return tokens.get(index).start();
    }

    int end(int index) {
        return tokens.get(index).end();
    }

    boolean inSameComment(int one, int other) {
        return tokens.get(one).comment() == tokens.get(other).comment();
    }

    /** Whether nothing at all lies between this token and the next. */
    boolean touchesNext(int index) {
        return index >= 0 && index + 1 < size() && end(index) == start(index + 1);
    }

    /** Whether the token is one of these keywords or symbols, given in upper case. */
    boolean is(int index, String... choices) {
        if (kind(index) != Kind.END) {
            for (String choice : choices) {
                if (Lexer.matches(sql, start(index), end(index), choice)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The token in upper case if it is a word or a symbol, else the empty string. */
    String keyword(int index) {
        return kind(index) == Kind.WORD || kind(index) == Kind.SYMBOL
                ? new String(sql, start(index), end(index) - start(index), ISO_8859_1).toUpperCase(Locale.ROOT)
                : "";
    }

    boolean isName(int index) {
        return kind(index) == Kind.WORD || kind(index) == Kind.QUOTED_NAME;
    }

    /** What a name or string stands for. */
    String text(int index) {
        if (kind(index) == Kind.END) {
            return "";
        }
        Lexer lexer = new Lexer(sql, start(index), end(index), dialect);
        lexer.next();
        return new String(lexer.value(), dialect.charset());
    }

    /** The index of the parenthesis that closes this one, or {@link #size()}. */
    int closing(int open) {
        return closings.getOrDefault(open, size());
    }

    /** The next token at the same depth. */
    int after(int index) {
        return (is(index, "(") ? closing(index) : index) + 1;
    }

    /** The first of these keywords from {@code from} on that is neither in parentheses nor after a dot, or -1. */
    int find(int from, String... choices) {
        for (int i = from; i < size(); i = after(i)) {
            if (is(i, choices) && !is(i - 1, ".")) {
                return i;
            }
        }
        return -1;
    }

    /** The index of the last name in {@code a}, {@code a.b} or {@code a.b.c}. */
    int lastOfName(int first) {
        int last = first;
        while (is(last + 1, ".") && (isName(last + 2) || is(last + 2, "*"))) {
            last += 2;
        }
        return last;
    }

    QualifiedName name(int first) {
        return lastOfName(first) == first
                ? new QualifiedName(null, text(first))
                : new QualifiedName(text(first), text(first + 2));
    }

    /** The index of the first token of each item of the list in these parentheses. */
    List<Integer> items(int open) {
        List<Integer> firsts = new ArrayList<>();
        for (int i = open + 1; i < closing(open); i = after(i)) {
            if (i == open + 1 || is(i - 1, ",")) {
                firsts.add(i);
            }
        }
        return firsts;
    }
}
