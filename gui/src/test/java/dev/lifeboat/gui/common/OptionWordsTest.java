package dev.lifeboat.gui.common;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OptionWordsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            The server's up? Check --host and --port. | The server's up? Check “Host” and “Port”.
            Recover into a --datadir, and copy.       | Recover into a data directory, and copy.
            Name one with --database DB.              | Name one with your choice of schemas.
            It is not logged. --binlog on logs it.    | It is not logged. The command line's --binlog on logs it.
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
}
