package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.server.ServerVersion;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StatementTest {
    private static final TableTraits.Counter ID = new TableTraits.Counter("id", 0);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            /*!40000 ALTER TABLE `t` DISABLE KEYS */                    | NOTHING       |
            /*M!100616 SET NOTE_VERBOSITY=0 */                          | NOTHING       |
            /*!90000 DROP TABLE t */                                    | NOTHING       |
            /*!40000 DROP DATABASE IF EXISTS `a.b`*/                    | DROP_SCHEMA   | schema a.b
            DROP TABLE IF EXISTS a, other.b CASCADE                     | DROP          | table db.a; table other.b
            /*!50003 CREATE*/ /*!50003 TRIGGER x AFTER DELETE ON t FOR EACH ROW DO 1 */ | CREATE_CODE | trigger db.x
            RENAME TABLE a TO b, c TO d                                 | ALTER         | table db.a; table db.b; table db.c; table db.d
            ALTER TABLE a RENAME KEY i TO j, RENAME other.b             | ALTER         | table db.a; table other.b
            ALTER TABLE a EXCHANGE PARTITION p WITH TABLE b             | ALTER         | table db.a; table db.b
            ALTER DEFINER = user@event VIEW v AS SELECT 1               | ALTER         | view db.v
            CREATE UNIQUE INDEX i ON t (a)                              | ALTER         | table db.t
            INSERT t VALUES ('duplicate key')                           | INSERT        | table db.t
            INSERT t VALUES (1) on duplicate key update a = 1           | WRITE         | table db.t
            SET @a = IFNULL(@b, 1), sql_mode = CONCAT(@@sql_mode, 'x')  | SET           |
            SET @a = (SELECT 1)                                         | QUERY         |
            SET @a = f(1)                                               | QUERY         |
            SET @a = 1, @@GLOBAL.x = 2                                  | SET_GLOBAL    |
            ROLLBACK WORK TO s                                          | SAVEPOINT     |
            BEGIN NOT ATOMIC END                                        | UNKNOWN       |
            """)
    void tellsWhatAStatementDoes(String sql, Verb verb, String touchedObjects) {
        Statement statement = statement(sql);
        assertThat(statement.verb()).isEqualTo(verb);
        assertThat(TouchedObject.of(statement).stream()
                        .map(TouchedObject::toString)
                        .collect(Collectors.joining("; ")))
                .isEqualTo(Objects.toString(touchedObjects, ""));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t VALUES (1,'a),(',NULL),(-2,_binary 'b',0x00)",
                "insert db.t (a, ID) value (b'1', '7')",
                "INSERT INTO t VALUES (1, ST_GeomFromText('POINT(1 2)'), CONVERT('{}' USING utf8mb4), -1.5e-3)"
            })
    void constantRowsWithTheirOwnKeysMayLoadInAnyOrder(String sql) {
        assertThat(Insert.parse(statement(sql), ID).filter(Insert::isOrderFree)).isPresent();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t VALUES (1),(NULL)",
                "INSERT INTO t VALUES (0)",
                "INSERT INTO t VALUES (DEFAULT)",
                "INSERT INTO t VALUES ('')",
                "INSERT INTO t VALUES ()",
                "INSERT INTO t (a) VALUES (1)",
                "INSERT INTO t VALUES (1, @a)",
                "INSERT INTO t VALUES (1, LAST_INSERT_ID())",
                "INSERT INTO t VALUES (1, (SELECT 1))",
                "INSERT INTO t VALUES (1, x(1))",
                "INSERT INTO t VALUES (1, 2fast(1))",
                "INSERT INTO t VALUES (1, e.unhex('00'))",
                "INSERT /*! IGNORE */ INTO t VALUES (1)",
                "INSERT INTO t VALUES (1) /*!40101 ON DUPLICATE KEY UPDATE a = 1 */",
                "INSERT INTO t SELECT 1",
                "REPLACE INTO t VALUES (1)"
            })
    void otherRowsMayNot(String sql) {
        assertThat(Insert.parse(statement(sql), ID).filter(Insert::isOrderFree)).isEmpty();
    }

    /** A space after its parenthesis sends a row through the lexer. */
    @Property(seed = "9", tries = 3000)
    void plainRowsAreReadAsTheLexerReadsThem(@ForAll("values") String values) {
        Function<String, Optional<String>> reading = row -> Insert.parse(statement("INSERT t VALUES " + row), ID)
                .map(insert -> insert.isConstant() + " " + insert.isOrderFree() + " " + insert.rows());
        assertThat(reading.apply("(" + values + "),(1)")).isEqualTo(reading.apply("( " + values + "),( 1)"));
    }

    @Provide
    Arbitrary<String> values() {
        return Arbitraries.of("0", "7", "-", ".", ",", ",", "NULL", "'7'", "'a,)'", "'", "\\", " ", "(", ")", "e", "@")
                .list()
                .ofMaxSize(7)
                .map(pieces -> String.join("", pieces));
    }

    @Test
    void slicesCoverEveryRowOnce() {
        String sql = IntStream.rangeClosed(1, 25)
                .mapToObj(id -> "(" + id + ")")
                .collect(Collectors.joining(",", "INSERT t VALUES ", ""));
        RowRange whole = RowRange.whole(Insert.parse(statement(sql), ID).orElseThrow());
        for (int size : List.of(1, 10, 25, 1000)) {
            List<RowRange> parts = whole.cut(size);
            assertThat(parts.stream()
                            .map(part -> sql.substring(part.start(), part.end()))
                            .collect(Collectors.joining(",", "INSERT t VALUES ", "")))
                    .isEqualTo(sql);
            assertThat(parts.stream().mapToInt(RowRange::share).sum()).isEqualTo(sql.length());
        }
    }

    /** A statement that is nonsense must reach the server, which says what is wrong with it. */
    @Property(seed = "8", tries = 3000)
    void anyWordsHaveAMeaning(@ForAll("soup") String sql) {
        Statement statement = statement(sql);
        assertThat(TouchedObject.of(statement))
                .allSatisfy(touched -> assertThat(touched.kind()).isNotNull());
        Insert.parse(statement, ID)
                .ifPresent(insert -> assertThat(insert.rows()).isPositive());
    }

    @Provide
    Arbitrary<String> soup() {
        return Arbitraries.of(
                        "CREATE DROP ALTER INSERT UPDATE DELETE SET TABLE VIEW INDEX SCHEMA PACKAGE BODY ON IF VALUES ( ) , . @ t ' /*!40101 */"
                                .split(" "))
                .list()
                .ofMaxSize(8)
                .map(words -> String.join(" ", words));
    }

    private static Statement statement(String sql) {
        SessionSettings settings = new SessionSettings(Map.of("character_set_client", "utf8mb4"), true);
        return new Statement(
                new SourcePosition("test", 1),
                sql.getBytes(UTF_8),
                settings,
                ServerVersion.parse("8.4.2"),
                "db",
                Map.of());
    }
}
