package dev.lifeboat.core.repository;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.catalog.Selection;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The names that version 1.0.0 gives. Another name would split a user's series, so that the old part is never pruned. */
class DefaultSeriesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PHYSICAL | ''            | ''                | ''                 | physical-db_1.example-3306
            LOGICAL  | ''            | ''                | ''                 | logical-db_1.example-3306
            LOGICAL  | shop          | ''                | ''                 | logical-db_1.example-3306-561c6be3
            LOGICAL  | crm shop      | ''                | ''                 | logical-db_1.example-3306-d019b649
            LOGICAL  | shop crm shop | ''                | ''                 | logical-db_1.example-3306-d019b649
            LOGICAL  | ''            | shop.orders       | ''                 | logical-db_1.example-3306-267b10bf
            LOGICAL  | ''            | ''                | shop.log*          | logical-db_1.example-3306-cf652574
            LOGICAL  | sh*           | crm.`a.b` crm.Zoë | shop.tmp scratch.* | logical-db_1.example-3306-42f14522
            """)
    void aSeriesKeepsItsName(Manifest.Kind kind, String databases, String tables, String excludes, String series) {
        Selection selection = Selection.of(words(databases), words(tables), words(excludes));

        assertThat(Layout.defaultSeries(kind, "db_1.example:3306", selection.toString()))
                .isEqualTo(series);
    }

    private static List<String> words(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split(" "));
    }
}
