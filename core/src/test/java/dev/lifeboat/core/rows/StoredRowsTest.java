package dev.lifeboat.core.rows;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.repository.StoredJson;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoredRowsTest {
    /** The vectors of docs/format.md, computed with the reference implementation of XXH64. */
    private static final Map<String, String> VECTORS = Map.of(
            "", "ef46db3751d8e999",
            "1\tabc", "6bd5f39ab9b88921",
            "2\t\\N", "6c2611d7a4de7479",
            "3\ta\\tb\\nc\\\\d\\0 and enough text for a stripe", "12bb4841018c9264");

    @Test
    void theDigestIsAsTheFormatSpecifies() {
        VECTORS.forEach((line, hash) ->
                assertThat(digest(line + "\n")).isEqualTo(new RowDigest(1, HexFormat.fromHexDigitsToLong(hash))));
        RowDigest all = digest(String.join("\n", VECTORS.keySet()) + "\n");

        assertThat(new String(StoredJson.write(all), UTF_8)).isEqualTo("{\"rows\":4,\"sum\":\"d9fe28eab1fc7997\"}\n");
        assertThat(StoredJson.read(StoredJson.write(all), RowDigest.class, "test"))
                .isEqualTo(all);
    }

    @Test
    void equalRowsDoNotCancel() {
        assertThat(digest("a\na\n"))
                .isNotEqualTo(digest("b\nb\n"))
                .isEqualTo(digest("a\n").plus(digest("a\n")));
    }

    @Test
    void theDecoderTellsNullFromItsLookalikes() throws IOException {
        RowDecoder decoder = decoder("\\N\t\\\\N\t\tN\ta\\t\\n\\0\\\\\n\n");

        assertThat(decoder.next()).containsExactly(null, bytes("\\N"), bytes(""), bytes("N"), bytes("a\t\n\0\\"));
        assertThat(decoder.next()).containsExactly(bytes(""));
        assertThat(decoder.next()).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"1\t2", "1\\"})
    void aRowThatIsCutOffIsDamage(String text) {
        assertThatThrownBy(decoder(text)::next)
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.DAMAGED));
    }

    @Test
    void aFieldNeverBecomesCodeInALiteral() {
        Column number = new Column("n", "int", null, true, false, false);

        assertThat(RowFormat.literal(number, bytes("-12"))).isEqualTo("-12");
        assertThat(RowFormat.literal(number, bytes("1)--"))).isEqualTo("_binary X'31292d2d'");
        assertThat(RowFormat.literal(number, bytes("1--"))).isEqualTo("_binary X'312d2d'");
    }

    private static RowDigest digest(String text) {
        return RowDigest.of(bytes(text), 0, text.length());
    }

    private static RowDecoder decoder(String text) {
        return new RowDecoder(new ByteArrayInputStream(bytes(text)));
    }

    private static byte[] bytes(String text) {
        return text.getBytes(US_ASCII);
    }
}
