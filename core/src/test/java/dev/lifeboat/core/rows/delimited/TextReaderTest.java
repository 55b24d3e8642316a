package dev.lifeboat.core.rows.delimited;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lifeboat.core.rows.delimited.TextReader.Unescaped;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class TextReaderTest {
    private static final List<Unescaped> TWO_FIELDS = List.of(Unescaped.NOTHING, Unescaped.NOTHING);

    @Provide
    Arbitrary<List<List<String>>> tables() {
        return Arbitraries.oneOf(
                        Arbitraries.strings().withChars("aN0\t\r\n\\\",\0").ofMaxLength(5),
                        Arbitraries.of("NULL", "\\N"))
                .injectNull(0.1)
                .list()
                .ofSize(2)
                .list()
                .ofMaxSize(5);
    }

    @Provide
    Arbitrary<TextFormat> formats() {
        return Arbitraries.of(
                TextFormat.DEFAULT,
                new TextFormat(",", "\"", "\\", "", "\r\n"),
                new TextFormat("\t", "\"", "\\", ">>", "\n"));
    }

    @Property(seed = "1", tries = 500)
    void readsBackWhatTheServerWrites(@ForAll("tables") List<List<String>> rows, @ForAll("formats") TextFormat format)
            throws IOException {
        assertThat(read(write(rows, format), format, TWO_FIELDS)).isEqualTo(rows);
    }

    @Property(seed = "2", tries = 200)
    void noticesACutAnywhereButAtTheEndOfARow(@ForAll("tables") List<List<String>> rows) throws IOException {
        String text = write(rows, TextFormat.DEFAULT);
        Set<Integer> rowEnds = IntStream.rangeClosed(0, rows.size())
                .mapToObj(count ->
                        write(rows.subList(0, count), TextFormat.DEFAULT).length())
                .collect(Collectors.toSet());
        for (int length = 0; length < text.length(); length++) {
            String start = text.substring(0, length);
            if (!rowEnds.contains(length)) {
                assertThat(catchThrowableOfType(
                                        TextReader.Malformed.class, () -> read(start, TextFormat.DEFAULT, TWO_FIELDS))
                                .cut())
                        .isTrue();
            }
        }
    }

    @Test
    void readsWhatTheServerFailsToEscape() throws IOException {
        List<Unescaped> fields = List.of(Unescaped.bits(8, true), Unescaped.text("sjis"), Unescaped.text("utf16"));

        assertThat(read("\n\t\u0095\\\t\\\t\0\n\n\\N\t\\\\\t\\N\n", TextFormat.DEFAULT, fields))
                .containsExactly(List.of("\n", "\u0095\\", "\\\t\0\n"), Arrays.asList(null, "\\", null));
    }

    private static String write(List<List<String>> rows, TextFormat format) {
        String special = "[\\\\" + (format.quote().isEmpty() ? "\t\n" : format.quote()) + "]";
        return rows.stream()
                .map(row -> row.stream()
                        .map(field -> field == null
                                ? "\\N"
                                : format.quote()
                                        + field.replaceAll(special, "\\\\$0").replace("\0", "\\0")
                                        + format.quote())
                        .collect(joining(format.fieldEnd(), format.lineStart(), format.lineEnd())))
                .collect(joining());
    }

    private static List<List<String>> read(String text, TextFormat format, List<Unescaped> fields) throws IOException {
        TextReader reader = new TextReader(new ByteArrayInputStream(text.getBytes(ISO_8859_1)), format, fields);
        List<List<String>> rows = new ArrayList<>();
        for (List<byte[]> row = reader.next(); row != null; row = reader.next()) {
            rows.add(row.stream()
                    .map(field -> field == null ? null : new String(field, ISO_8859_1))
                    .toList());
        }
        return rows;
    }
}
