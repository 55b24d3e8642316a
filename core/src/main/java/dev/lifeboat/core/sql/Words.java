package dev.lifeboat.core.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Steps through the tokens that one server would act on: it passes over versioned comments meant for others. */
public final class Words {

    /** The server that is to run a statement. */
    public interface Version {
        boolean runsComment(boolean mariaDbOnly, int number);
    }

    private final byte[] sql;
    private final Dialect dialect;
    private final @Nullable Version version;
    private final Lexer lexer;
    private Lexer.Kind kind = Lexer.Kind.END;
    private int previousEnd;

    /** For a statement that is only read, in which every versioned comment counts. */
    public Words(byte[] sql, Dialect dialect) {
        this(sql, dialect, null);
    }

    public Words(byte[] sql, Dialect dialect, @Nullable Version version) {
        this.sql = sql;
        this.dialect = dialect;
        this.version = version;
        this.lexer = new Lexer(sql, dialect);
        advance();
    }

    /** The statement without the versioned comments that the server would ignore. */
    public static byte[] effective(byte[] sql, Dialect dialect, Version version) {
        ByteArrayOutputStream kept = new ByteArrayOutputStream(sql.length);
        Lexer lexer = new Lexer(sql, dialect);
        for (Lexer.Kind kind = lexer.next(); kind != Lexer.Kind.END; kind = lexer.next()) {
            if (kind == Lexer.Kind.VERSION_OPEN && !applies(sql, lexer, version)) {
                skipComment(lexer);
                kept.write(' ');
            } else {
                kept.write(sql, lexer.start(), lexer.end() - lexer.start());
            }
        }
        return kept.toByteArray();
    }

    public void advance() {
        previousEnd = lexer.end();
        do {
            kind = lexer.next();
            if (kind == Lexer.Kind.VERSION_OPEN && version != null && !applies(sql, lexer, version)) {
                skipComment(lexer);
            }
        } while (!kind.isCode() && kind != Lexer.Kind.END);
    }

    public boolean atEnd() {
        return kind == Lexer.Kind.END;
    }

    public Lexer.Kind kind() {
        return kind;
    }

    public int start() {
        return lexer.start();
    }

    /** Where the token before this one ends. */
    public int previousEnd() {
        return previousEnd;
    }

    /** The text from an earlier {@link #start()} up to {@link #previousEnd()}. */
    public String since(int start) {
        return new String(sql, start, Math.max(previousEnd - start, 0), dialect.charset());
    }

    public boolean inVersionedComment() {
        return lexer.inVersionedComment();
    }

    public boolean is(String... keywords) {
        for (String keyword : keywords) {
            if (lexer.is(keyword)) {
                return true;
            }
        }
        return false;
    }

    /** Moves on if the token is one of these. */
    public boolean accept(String... keywords) {
        boolean found = is(keywords);
        if (found) {
            advance();
        }
        return found;
    }

    /** Moves past any number of these. */
    public void skip(String... keywords) {
        while (is(keywords)) {
            advance();
        }
    }

    /** Moves past the next of these, and says whether there was one. */
    public boolean seek(String... keywords) {
        while (!atEnd() && !is(keywords)) {
            advance();
        }
        return accept(keywords);
    }

    /** Moves past IF EXISTS or IF NOT EXISTS. */
    public boolean acceptCondition() {
        boolean found = accept("IF");
        if (found) {
            skip("NOT", "EXISTS");
        }
        return found;
    }

    /** Takes the token, and returns it in upper case if it is a word, else the empty string. */
    public String keyword() {
        String word = kind == Lexer.Kind.WORD ? new String(lexer.value(), ISO_8859_1).toUpperCase(Locale.ROOT) : "";
        advance();
        return word;
    }

    public boolean isName() {
        return kind == Lexer.Kind.WORD || kind == Lexer.Kind.QUOTED_NAME;
    }

    /** Takes the token, and returns what it stands for. */
    public String text() {
        String text = new String(lexer.value(), dialect.charset());
        advance();
        return text;
    }

    public QualifiedName name() {
        String first = text();
        return accept(".") ? new QualifiedName(first, text()) : new QualifiedName(null, first);
    }

    /** Takes names with commas between them. */
    public List<QualifiedName> names() {
        List<QualifiedName> names = new ArrayList<>();
        do {
            if (isName()) {
                names.add(name());
            }
        } while (accept(","));
        return names;
    }

    private static boolean applies(byte[] sql, Lexer opening, Version version) {
        boolean mariaDbOnly = sql[opening.start() + 2] == 'M';
        int digits = opening.start() + (mariaDbOnly ? 4 : 3);
        int number = digits == opening.end()
                ? 0
                : Integer.parseInt(new String(sql, digits, opening.end() - digits, ISO_8859_1));
        return version.runsComment(mariaDbOnly, number);
    }

    private static void skipComment(Lexer lexer) {
        Lexer.Kind kind;
        do {
            kind = lexer.next();
        } while (kind != Lexer.Kind.VERSION_CLOSE && kind != Lexer.Kind.END);
    }
}
