package dev.lifeboat.core.interchange.folder;

import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.Lexer;
import java.util.Arrays;

/** The code of a short statement, token by token. */
final class Words {
    private final Lexer lexer;
    private final Dialect dialect;
    private Lexer.Kind kind;

    Words(byte[] sql, Dialect dialect) {
        this.lexer = new Lexer(sql, dialect);
        this.dialect = dialect;
        this.kind = lexer.nextCode();
    }

    boolean atEnd() {
        return kind == Lexer.Kind.END;
    }

    /** Whether the current token is one of these keywords or symbols, given in upper case. */
    boolean at(String... choices) {
        return Arrays.stream(choices).anyMatch(lexer::is);
    }

    /** Passes over the current token if it is one of these. */
    boolean skip(String... choices) {
        boolean there = at(choices);
        if (there) {
            kind = lexer.nextCode();
        }
        return there;
    }

    /** Passes over everything up to and with the next of these. False if there is none. */
    boolean skipPast(String... choices) {
        while (!atEnd() && !at(choices)) {
            kind = lexer.nextCode();
        }
        return skip(choices);
    }

    /** What the current token stands for, without quotes; empty at the end. */
    String take() {
        String value = atEnd() ? "" : new String(lexer.value(), dialect.charset());
        kind = lexer.nextCode();
        return value;
    }
}
