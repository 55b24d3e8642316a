package dev.lifeboat.core.source.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Units;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class CsvReaderTest {
    private static final CsvReader.Syntax COMMAS = new CsvReader.Syntax(',', '"', CsvReader.NONE);

    @Provide
    Arbitrary<List<List<String>>> tables() {
        return Arbitraries.strings()
                .withChars("ab \",;\t\r\n\\é漢")
                .ofMaxLength(6)
                .list()
                .ofMinSize(1)
                .ofMaxSize(4)
                .list()
                .ofMaxSize(6);
    }

    @Provide
    Arbitrary<String> noise() {
        return Arbitraries.strings().withChars("aN \",\r\n\\\u001A").ofMaxLength(30);
    }

    @Provide
    Arbitrary<String> lineEnds() {
        return Arbitraries.of("\n", "\r\n", "\r");
    }

    @Property(seed = "4180", tries = 500)
    void readsBackWhatRfc4180Writes(
            @ForAll("tables") List<List<String>> rows,
            @ForAll("lineEnds") String lineEnd,
            @ForAll boolean quoteAll,
            @ForAll boolean tabs)
            throws IOException {
        String delimiter = tabs ? "\t" : ",";
        String text = rows.stream()
                .map(row -> row.stream()
                        .map(field -> quoteAll || field.matches("(?s).*[\"\r\n" + delimiter + "].*")
                                ? '"' + field.replace("\"", "\"\"") + '"'
                                : field)
                        .collect(joining(delimiter, "", lineEnd)))
                .collect(joining());

        assertThat(read(text, new CsvReader.Syntax(delimiter.charAt(0), '"', CsvReader.NONE)))
                .isEqualTo(rows);
    }

    @Property(seed = "7", tries = 2000)
    void readsOrNamesTheLineWhateverComes(@ForAll("noise") String text, @ForAll boolean escapes) throws IOException {
        try {
            long letters = read(text, new CsvReader.Syntax(',', '"', escapes ? '\\' : CsvReader.NONE))
                    .toString()
                    .chars()
                    .filter(c -> c == 'a')
                    .count();
            assertThat(letters).isEqualTo(text.chars().filter(c -> c == 'a').count());
        } catch (Failure failure) {
            assertThat(failure.kind()).isEqualTo(Failure.Kind.DAMAGED);
            assertThat(failure.problem()).matches("Line \\d+ of f .*quote.*");
        }
    }

    @Test
    void countsTheLinesInsideQuotes() {
        assertThatThrownBy(() -> read("a,\"b\r\nc\nd\"\r\n\"e\"f", COMMAS))
                .hasMessageStartingWith("Line 4 of f has text after the closing quote of field 1");
    }

    @Test
    void refusesAnEndlessRowAtItsLimit() {
        InputStream endless = new InputStream() {
            @Override
            public int read() {
                return 'x';
            }

            @Override
            public int read(byte[] bytes, int offset, int length) {
                Arrays.fill(bytes, offset, offset + length, (byte) 'x');
                return length;
            }
        };

        assertThatThrownBy(() -> new CsvReader(endless, "f", COMMAS, Units.MIB).next())
                .hasMessageContaining("a row of more than 1.0 MiB");
    }

    @Test
    void takesFieldsUpToItsLimit() throws IOException {
        assertThat(read(",".repeat(CsvReader.MAX_FIELDS - 1), COMMAS).get(0)).hasSize(CsvReader.MAX_FIELDS);
        assertThatThrownBy(() -> read(",".repeat(CsvReader.MAX_FIELDS), COMMAS))
                .hasMessageContaining("more than 16,384 fields");
    }

    /** One byte at a time, so that every place is also the end of the reader's buffer. */
    private static List<List<String>> read(String text, CsvReader.Syntax syntax) throws IOException {
        InputStream trickle = new ByteArrayInputStream(text.getBytes(UTF_8)) {
            @Override
            public synchronized int read(byte[] bytes, int offset, int length) {
                return super.read(bytes, offset, 1);
            }
        };
        CsvReader reader = new CsvReader(trickle, "f", syntax);
        List<List<String>> rows = new ArrayList<>();
        for (CsvRow row = reader.next(); row != null; row = reader.next()) {
            rows.add(row.cells().stream()
                    .map(cell -> new String(cell.bytes(), UTF_8))
                    .toList());
        }
        return rows;
    }
}
