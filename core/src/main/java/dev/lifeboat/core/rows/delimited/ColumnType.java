package dev.lifeboat.core.rows.delimited;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.sql.Lexer;
import dev.lifeboat.core.sql.SqlText;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Reads what a column's definition says in parentheses after its type. */
public final class ColumnType {
    private ColumnType() {}

    /** The members of an ENUM or a SET, from its type or from its column's whole definition. */
    public static List<String> members(SqlText definition) {
        return arguments(definition).stream()
                .map(member -> new String(member, UTF_8))
                .toList();
    }

    /** Whether a number's definition has the word UNSIGNED directly after its type. */
    public static boolean isUnsigned(SqlText definition) {
        Lexer lexer = new Lexer(definition.bytes(), definition.dialect());
        lexer.nextCode(); // The column's name.
        lexer.nextCode(); // Its type.
        Lexer.Kind kind = lexer.nextCode();
        if (lexer.is("(")) {
            while (kind != Lexer.Kind.END && !lexer.is(")")) {
                kind = lexer.nextCode();
            }
            lexer.nextCode();
        }
        return lexer.is("UNSIGNED");
    }

    /** The strings or numbers between the first parentheses. A hexadecimal member counts as its bytes. */
    public static List<byte[]> arguments(SqlText definition) {
        Lexer lexer = new Lexer(definition.bytes(), definition.dialect());
        Lexer.Kind kind;
        do {
            kind = lexer.nextCode();
        } while (kind != Lexer.Kind.END && !lexer.is("("));
        List<byte[]> arguments = new ArrayList<>();
        boolean hexadecimal = false;
        for (kind = lexer.nextCode(); kind != Lexer.Kind.END && !lexer.is(")"); kind = lexer.nextCode()) {
            if (lexer.is("X")) {
                hexadecimal = true;
            } else if (kind != Lexer.Kind.SYMBOL) {
                arguments.add(
                        hexadecimal ? HexFormat.of().parseHex(new String(lexer.value(), US_ASCII)) : lexer.value());
                hexadecimal = false;
            }
        }
        return arguments;
    }
}
