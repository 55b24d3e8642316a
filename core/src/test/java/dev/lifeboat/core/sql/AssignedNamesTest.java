package dev.lifeboat.core.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AssignedNamesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            UPDATE t SET a = IF(x, y, z), t.`B` = 'c = 1, d = 2' WHERE e = 1 ORDER BY f, g | a b
            UPDATE t JOIN u ON t.x = u.x SET shop.t.a = REPLACE(b, 'x', 'y'), c = (SELECT 1) | a c
            INSERT INTO t SET a = 1, b = 2 ON DUPLICATE KEY UPDATE c = VALUES(a), d = 1 | c d
            REPLACE t SET a = 1 | ""
            CREATE TRIGGER x BEFORE INSERT ON t FOR EACH ROW SET NEW.a = 1, @v = 2 | a
            BEGIN INSERT INTO log SET a = 1; UPDATE t SET b = 1; SELECT c, d INTO e, f; END | b
            """)
    void findsTheColumnsThatAStatementSetsInRowsThatExist(String sql, String names) {
        assertThat(String.join(" ", new TreeSet<>(SqlText.of(sql).assignedNames())))
                .isEqualTo(names);
    }
}
