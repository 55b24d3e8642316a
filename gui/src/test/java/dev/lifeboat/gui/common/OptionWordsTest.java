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
    void aNoteGivesNoAdviceThatTheAppCannotFollow() {
        assertThat(OptionWords.ofNote("Accounts are left out. --users restores them. --overwrite replaces it."))
                .isEqualTo("Accounts are left out. “In place of what is there” replaces it.");
    }

    @Test
    void adviceOfSeveralOptionsIsRewordedAsAWhole() {
        assertThat(OptionWords.in("To go on without it, restore again with --exclude shop.`a $1` --overwrite."))
                .isEqualTo("To go on without it, restore the others again, with shop.`a $1` unticked.");
        assertThat(OptionWords.in(
                        "`lifeboat restore latest --table DB.T --until 0-1-7 --rename DB.T=DB.COPY` brings it back."))
                .isEqualTo("“Restore as it was just before” brings it back.");
    }

    @Test
    void anOldTimeHasItsYear() {
        assertThat(OptionWords.in("Until 2019-06-15T12:00:00Z.")).contains("Jun 2019");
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
