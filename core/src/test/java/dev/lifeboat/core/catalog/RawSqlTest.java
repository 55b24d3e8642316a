package dev.lifeboat.core.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.repository.StoredJson;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RawSqlTest {
    @ParameterizedTest
    @ValueSource(strings = {"", "41", "f09f9880", "e9", "eda080", "efbfbd", "005c22", "6261736536343a4141"})
    void anyBytesSurviveJson(String hex) {
        RawSql sql = RawSql.of(HexFormat.of().parseHex(hex));

        assertThat(StoredJson.read(StoredJson.write(sql), RawSql.class, "test")).isEqualTo(sql);
    }

    @Test
    void textStaysReadable() {
        assertThat(new String(StoredJson.write(RawSql.of("SELECT 'é'")), UTF_8)).isEqualTo("\"SELECT 'é'\"\n");
    }
}
