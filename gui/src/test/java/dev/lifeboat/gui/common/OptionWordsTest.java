package dev.lifeboat.gui.common;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class OptionWordsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            The server's up? Check --host and --port. | The server's up? Check “Host” and “Port”.
            Recover into a --datadir, and copy.       | Recover into a data directory, and copy.
            Name one with --database DB.              | Name one with your choice of schemas.
            It is not logged. --binlog on logs it.    | It is not logged. The command line's “binlog” option on logs it.
            Run `lifeboat verify`, then run the command again. | Run “Verify”, then try again.
            """)
    void anOptionBecomesItsControlOrSaysWhereItIs(String message, String shown) {
        assertThat(OptionWords.in(message)).isEqualTo(shown);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Use `lifeboat restore --datadir`.",
                "Duplicate entry 'a --table $1' in shop.a--table.",
                "Start the server with --log-bin.",
                "mysqld --datadir=/srv/data"
            })
    void commandsQuotedTextAndOtherProgramsFlagsStay(String message) {
        assertThat(OptionWords.in(message)).isEqualTo(message);
    }

    @ParameterizedTest
    @EnumSource(Option.class)
    void noOptionIsShownAsAFlag(Option option) {
        assertThat(OptionWords.in("Give " + option + ".")).doesNotContain("--");
    }

    @Test
    void timesAreLocalButNamesAndValuesStay() {
        String time = "2026-03-01T14:30:00Z";

        assertThat(OptionWords.in("Until %1$s, in b-%1$s: '%1$s'.".formatted(time)))
                .isEqualTo("Until %s, in b-%2$s: '%2$s'.".formatted(Times.second(Instant.parse(time)), time));
    }

    @Test
    void theOptionsOfARefusalAreFoundInOrderAndNotInTheUsersText() {
        Failure failure = Failure.usage("--table '--null' matches nothing.", "Use --rename or --overwrite.");

        assertThat(OptionWords.named(failure)).containsExactly(Option.TABLE, Option.RENAME, Option.OVERWRITE);
    }
}
