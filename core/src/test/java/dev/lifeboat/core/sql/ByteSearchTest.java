package dev.lifeboat.core.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;

class ByteSearchTest {
    /** The other bytes differ from the wanted ones by one bit, or are those at which a borrow could mislead. */
    @Property(seed = "1", tries = 3000)
    void findsTheFirstOfEither(
            @ForAll @StringLength(max = 40) @Chars({'\'', '\\', '&', ']', 0xA7, 0xDC, 0, 1, 0x80, 0xFF}) String text,
            @ForAll @IntRange(max = 12) int from,
            @ForAll @IntRange(max = 3) int cut) {
        int to = Math.max(text.length() - cut, 0);
        int expected = IntStream.range(from, to)
                .filter(i -> text.charAt(i) == '\'' || text.charAt(i) == '\\')
                .findFirst()
                .orElse(to);

        assertThat(ByteSearch.find(text.getBytes(ISO_8859_1), from, to, '\'', '\\'))
                .isEqualTo(expected);
    }
}
