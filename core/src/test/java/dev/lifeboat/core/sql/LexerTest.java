package dev.lifeboat.core.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.sql.Lexer.Kind;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LexerTest {
    private static List<String> code(String latin1Bytes, String mode, String characterSet) {
        Lexer lexer = new Lexer(latin1Bytes.getBytes(ISO_8859_1), Dialect.of(mode, characterSet));
        List<String> tokens = new ArrayList<>();
        for (Kind kind = lexer.nextCode(); kind != Kind.END; kind = lexer.nextCode()) {
            tokens.add(kind.name().charAt(kind == Kind.SYMBOL ? 1 : 0) + ":" + new String(lexer.value(), ISO_8859_1));
        }
        return tokens;
    }

    @Test
    void onlyVersionedCommentsHoldCode() {
        assertThat(code("a/* ' */b -- '\nc#'\n1--2/*!50003d/* e */'*/'*//*M!100301 f*/*/", "", "utf8mb4"))
                .containsExactly("W:a", "W:b", "W:c", "W:1", "Y:-", "Y:-", "W:2", "W:d", "S:*/", "W:f", "Y:*", "Y:/");
    }

    @Test
    void modesChangeWhatQuotesMean() {
        assertThat(code("\"a\\\"b\" 'c\\n''' `d``\\`", "", "latin1")).containsExactly("S:a\"b", "S:c\n'", "Q:d`\\");
        assertThat(code("\"a\\\" b", "ansi", "latin1")).containsExactly("Q:a\\", "W:b");
        assertThat(code("'a\\' b", "STRICT_ALL_TABLES,NO_BACKSLASH_ESCAPES", "latin1"))
                .containsExactly("S:a\\", "W:b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sjis", "cp932", "gbk", "gb18030", "big5"})
    void aSecondByteIsNeitherBackslashNorBacktick(String characterSet) {
        assertThat(code("'\u00e5\\' `\u00e5`` \u00e5`", "", characterSet))
                .containsExactly("S:\u00e5\\", "Q:\u00e5`", "W:\u00e5`");
        assertThat(code("'\u00e5\\' x", "", "latin1")).containsExactly("S:\u00e5' x");
    }

    @Property(seed = "1", tries = 2000)
    void everyByteBelongsToOneToken(@ForAll("noise") String text, @ForAll boolean ansi, @ForAll boolean escapes) {
        byte[] sql = text.getBytes(ISO_8859_1);
        Lexer lexer = new Lexer(sql, new Dialect(ansi, escapes, "sjis"));
        int position = 0;
        while (lexer.next() != Kind.END) {
            assertThat(lexer.start()).isEqualTo(position).isLessThan(lexer.end());
            assertThat(lexer.value().length).isLessThanOrEqualTo(lexer.end() - lexer.start());
            position = lexer.end();
        }
        assertThat(position).isEqualTo(sql.length);
    }

    @Property(seed = "2", tries = 1000)
    void whatIsQuotedStaysOneToken(@ForAll("noise") String text, @ForAll boolean ansi, @ForAll boolean escapes) {
        Dialect dialect = new Dialect(ansi, escapes, "utf8mb4");
        Tokens tokens = new Tokens((Sql.name(text) + " " + Sql.quoted(text)).getBytes(UTF_8), dialect);
        assertThat(tokens.size()).isEqualTo(2);
        assertThat(tokens.text(0)).isEqualTo(text);
        if (escapes) {
            assertThat(tokens.text(1)).isEqualTo(text);
        }
        Tokens literal = new Tokens(Sql.literal(text).getBytes(UTF_8), dialect);
        assertThat(
                        literal.size() == 1
                                ? literal.text(0)
                                : new String(HexFormat.of().parseHex(literal.text(2)), UTF_8))
                .isEqualTo(text);
    }

    @Provide
    Arbitrary<String> noise() {
        return Arbitraries.strings().withChars("'\"`\\/*!M-# \n\0a5;\u0095").ofMaxLength(24);
    }
}
