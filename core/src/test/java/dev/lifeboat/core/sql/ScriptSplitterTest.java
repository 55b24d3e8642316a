package dev.lifeboat.core.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Failure;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ScriptSplitterTest {
    @Test
    void splitsOnlyOutsideStringsNamesAndComments() {
        assertThat(split("SELECT ';\\';', \";\", `;`; -- a;b\n# c;\n/* d; */ SELECT /* ; */ 1--1 -- ;\n;;DO 2"))
                .containsExactly("1 SELECT ';\\';', \";\", `;`", "3 SELECT /* ; */ 1--1 -- ;", "4 DO 2 END_OF_INPUT");
    }

    @Test
    void followsDelimiter() {
        assertThat(split("delimiter $$ ignored\r\nBEGIN a;\r\nb; END$$\n  DELIMITER ';;'\nx; y;;\nDELIMITER ;\nz;"))
                .containsExactly("2 BEGIN a;\nb; END", "5 x; y", "7 z");
        assertThat(split("CREATE TABLE t (\ndelimiter INT);")).containsExactly("1 CREATE TABLE t (\ndelimiter INT)");
    }

    @Test
    void keepsVersionedCommentsAndDropsTheSandboxLine() {
        assertThat(
                        split(
                                "\u00EF\u00BB\u00BF/*M!999999\\- enable the sandbox mode */ \n/*!999999\\- too */\n/*!40101 SET a=1 */;"))
                .containsExactly("3 /*!40101 SET a=1 */");
    }

    @Test
    void reportsClientCommands() {
        assertThat(
                        split(
                                "use `a;b`\nSOURCE x y.sql ;\n\\! rm a; rm b\nSELECT \\N\\G SELECT 2\\c\nUSE\nc; status_x;exit"))
                .containsExactly(
                        "1 use:`a;b`",
                        "2 source:x y.sql",
                        "3 system:rm a; rm b",
                        "4 SELECT \\N",
                        "5 USE\nc",
                        "6 status_x",
                        "6 quit: END_OF_INPUT");
    }

    @Test
    void followsTheDialect() {
        ScriptSplitter splitter = new ScriptSplitter(stream("a '\\'; b '\u0095\\'; c \"\\\";", 1));
        List<String> found = new ArrayList<>();
        for (Dialect dialect : List.of(
                Dialect.of("NO_BACKSLASH_ESCAPES", "utf8"), Dialect.of("", "sjis"), Dialect.of("ANSI", "utf8"))) {
            splitter.setDialect(dialect);
            found.add(show(splitter.next()));
        }
        assertThat(found).containsExactly("1 a '\\'", "1 b '\u0095\\'", "1 c \"\\\"");
    }

    @Test
    void tellsACut() {
        for (String cut : List.of("a 'b", "a `b", "a /* b", "/* b", "/*!40101 b", "a 'b\\'", "DELIMITER ")) {
            assertThat(split(cut)).singleElement().asString().endsWith(" CUT");
        }
    }

    @Test
    void refusesAnEndlessStatement() {
        InputStream endless = new InputStream() {
            @Override
            public int read() {
                return '\'';
            }

            @Override
            public int read(byte[] bytes, int start, int length) {
                bytes[start] = '\'';
                return 1;
            }
        };
        ScriptSplitter splitter = new ScriptSplitter(new ScriptWindow(endless, 1, 1 << 20), remark -> {});
        assertThatThrownBy(splitter::next).isInstanceOf(Failure.class).hasMessageContaining("line 1 is longer than 1");
    }

    @Property(seed = "8", tries = 300)
    void givesBackWhatWasJoined(
            @ForAll("statements") List<String> statements,
            @ForAll("delimiters") String delimiter,
            @ForAll @IntRange(min = 1, max = 40) int readSize) {
        StringBuilder script = new StringBuilder("DELIMITER " + delimiter + "\n");
        List<String> expected = new ArrayList<>();
        for (String statement : statements) {
            expected.add(script.chars().filter(c -> c == '\n').count() + 1 + " " + statement);
            script.append(statement).append(delimiter).append(" -- it's\n/* ; ' */");
        }
        assertThat(split(stream(script.toString(), readSize))).isEqualTo(expected);
    }

    @Property(seed = "8", tries = 1000)
    void splitsAnythingTheSameHoweverItArrives(@ForAll("soup") String script) {
        assertThat(outcome(stream(script, 1))).isEqualTo(outcome(stream(script, 1 << 20)));
    }

    @Provide
    Arbitrary<String> delimiters() {
        return Arbitraries.of(";", ";;", "$$", "//", "|");
    }

    @Provide
    Arbitrary<List<String>> statements() {
        Arbitrary<String> strings = Arbitraries.strings()
                .withChars(";'\"`\\\n\0$/*-#|\u00FFa")
                .ofMaxLength(30)
                .map(text -> "'" + text.replace("\\", "\\\\").replace("'", "''") + "'");
        Arbitrary<String> others = Arbitraries.of(
                "`a;``$$`", "\"//\"", "/* ;'| */", "-- ';\n", "#;;\"\n", "/*!50003 '*/' */", "1-2", "\n", "\u00E9x");
        return Arbitraries.oneOf(strings, others)
                .list()
                .ofMaxSize(8)
                .map(parts -> "SELECT " + String.join(" ", parts) + " END")
                .list()
                .ofMaxSize(10);
    }

    @Provide
    Arbitrary<String> soup() {
        return Arbitraries.of(
                        "'",
                        "\"",
                        "`",
                        "\\",
                        ";",
                        "\n",
                        "\r",
                        " ",
                        "-",
                        "#",
                        "/",
                        "*",
                        "!",
                        "M",
                        "40101",
                        "g",
                        "$",
                        "\u0095",
                        "DELIMITER ",
                        "use ",
                        "a")
                .list()
                .ofMaxSize(40)
                .map(parts -> String.join("", parts));
    }

    private static List<String> outcome(InputStream script) {
        try {
            return split(script);
        } catch (Failure refused) {
            return List.of(refused.problem());
        }
    }

    private static List<String> split(String script) {
        return split(stream(script, 3));
    }

    private static List<String> split(InputStream script) {
        ScriptSplitter splitter = new ScriptSplitter(script);
        List<String> found = new ArrayList<>();
        for (ScriptStatement next = splitter.next(); next != null; next = splitter.next()) {
            found.add(show(next));
        }
        return found;
    }

    private static String show(ScriptStatement statement) {
        return statement.line() + " " + (statement.command().isEmpty() ? "" : statement.command() + ":")
                + new String(statement.bytes(), ISO_8859_1)
                + (statement.ending() == ScriptStatement.Ending.DELIMITER ? "" : " " + statement.ending());
    }

    private static InputStream stream(String script, int readSize) {
        return new ByteArrayInputStream(script.getBytes(ISO_8859_1)) {
            @Override
            public synchronized int read(byte[] bytes, int start, int length) {
                return super.read(bytes, start, Math.min(length, readSize));
            }
        };
    }
}
