package dev.lifeboat.it.dump;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.sql.Sql;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Tuple;

/** Tables of arbitrary columns, with values that lean towards each type's edges. */
final class RandomTables {
    private static final int ROWS = 12;

    /** A column's type, and one SQL expression for each row. */
    record RandomColumn(String type, List<String> values) {}

    record RandomTable(String name, List<RandomColumn> columns, boolean keyed, String engine) {
        /** The statements that create and fill it, for a connection in a lax mode. */
        List<String> statements(String schema, int number) {
            String table = Sql.name(schema, number + name + "t");
            String definitions = IntStream.range(0, columns.size())
                    .mapToObj(i -> ", " + Sql.name(i + name + "c") + " "
                            + columns.get(i).type() + " NULL")
                    .collect(joining());
            String rows = IntStream.range(0, ROWS)
                    .mapToObj(row -> columns.stream()
                            .map(column -> column.values().get(row))
                            .collect(joining(", ", "(" + row + ", ", ")")))
                    .collect(joining(", "));
            return List.of(
                    "CREATE TABLE %s (id INT%s%s) ENGINE = %s"
                            .formatted(table, keyed ? " AUTO_INCREMENT PRIMARY KEY" : "", definitions, engine),
                    "INSERT IGNORE INTO %s VALUES %s".formatted(table, rows));
        }
    }

    private RandomTables() {}

    static Arbitrary<RandomTable> tables() {
        return Combinators.combine(
                        Arbitraries.strings().withChars("aZ .`'\"\\/%?*;é表\t-").ofMaxLength(6),
                        columns().list().ofMinSize(1).ofMaxSize(10),
                        Arbitraries.of(true, false),
                        Arbitraries.of("InnoDB", "InnoDB", "InnoDB", "MyISAM"))
                .as(RandomTable::new);
    }

    private static Arbitrary<RandomColumn> columns() {
        Arbitrary<String> integers = Arbitraries.oneOf(
                        Arbitraries.longs(), Arbitraries.longs().between(-3, 300))
                .flatMap(n -> Arbitraries.of(Long.toString(n), Long.toUnsignedString(n)));
        Arbitrary<String> doubles = Arbitraries.randomValue(random -> Double.longBitsToDouble(random.nextLong()))
                .filter(Double::isFinite)
                .map(value -> "'" + value + "'");
        Arbitrary<String> floats = Arbitraries.randomValue(random -> Float.intBitsToFloat(random.nextInt()))
                .filter(Float::isFinite)
                .map(value -> "'" + (double) value + "'");
        Arbitrary<String> decimals = Combinators.combine(Arbitraries.of("", "-"), digits(35), digits(30))
                .as((sign, whole, part) -> sign + whole + "." + part);
        Arbitrary<String> bytes = Arbitraries.oneOf(
                        Arbitraries.bytes(),
                        Arbitraries.of((byte) 0, (byte) 9, (byte) 10, (byte) 13, (byte) '\\', (byte) 'N'))
                .array(byte[].class)
                .ofMaxSize(40)
                .map(Sql::literal);
        Arbitrary<String> text = Arbitraries.of(
                        "a", "N", " ", "\0", "\t", "\n", "\r", "\\", "'", "é", "Ж", "表", "ソ", "😀")
                .list()
                .ofMaxSize(30)
                .map(parts -> "_utf8mb4 " + Sql.literal(String.join("", parts).getBytes(UTF_8)));
        Arbitrary<String> dates = Combinators.combine(
                        between(0, 9999), between(0, 12), between(0, 31), between(0, 86_399), digits(6))
                .as((year, month, day, second, fraction) -> "'%04d-%02d-%02d %02d:%02d:%02d.%s'"
                        .formatted(year, month, day, second / 3600, second / 60 % 60, second % 60, fraction));
        Arbitrary<String> characterSets = Arbitraries.of(
                "utf8mb4", "utf8mb3", "latin1", "ascii", "sjis", "gbk", "big5", "ujis", "koi8r", "ucs2", "utf16",
                "utf32");
        return Arbitraries.oneOf(List.of(
                column(
                        Arbitraries.of(
                                "TINYINT",
                                "SMALLINT UNSIGNED",
                                "MEDIUMINT",
                                "INT(11) ZEROFILL",
                                "BIGINT",
                                "BIGINT UNSIGNED",
                                "YEAR"),
                        integers),
                column(Arbitraries.of("DECIMAL(65,30)", "DECIMAL(10,0)", "DECIMAL(5,5)"), decimals),
                column(Arbitraries.just("FLOAT"), Arbitraries.oneOf(floats, decimals)),
                column(Arbitraries.just("DOUBLE"), doubles),
                column(
                        Combinators.combine(Arbitraries.of("FLOAT", "DOUBLE"), between(1, 40), between(0, 30))
                                .as((type, whole, scale) -> "%s(%d,%d)".formatted(type, whole + scale, scale)),
                        Arbitraries.oneOf(doubles, floats, decimals)),
                column(between(1, 64).map(width -> "BIT(" + width + ")"), integers),
                column(Arbitraries.of("BINARY(12)", "VARBINARY(40)", "BLOB"), bytes),
                column(
                        Combinators.combine(Arbitraries.of("CHAR(30)", "VARCHAR(30)", "TEXT"), characterSets)
                                .as((type, set) -> type + " CHARACTER SET " + set),
                        text),
                column(Arbitraries.of("DATE", "DATETIME", "DATETIME(6)"), dates),
                column(
                        Arbitraries.of("TIMESTAMP", "TIMESTAMP(3)"),
                        between(1, Integer.MAX_VALUE - 1).map(second -> "FROM_UNIXTIME(" + second + ".25)")),
                column(
                        Arbitraries.of("TIME", "TIME(6)"),
                        between(-3_020_398, 3_020_398).map(second -> "SEC_TO_TIME(" + second + ".000001)")),
                column(
                        Arbitraries.of("ENUM('2','','1','a,b')", "SET('4','2','1','é')"),
                        between(0, 15).map(Object::toString)),
                column(
                        Arbitraries.just("JSON"),
                        Combinators.combine(text, Arbitraries.integers())
                                .as((value, n) ->
                                        "CONCAT('{\"n\": " + n + ", \"s\": ', JSON_QUOTE(" + value + "), '}')")),
                column(
                        Arbitraries.just("GEOMETRY"),
                        Combinators.combine(doubles, floats).as((x, y) -> "POINT(" + x + ", " + y + ")"))));
    }

    private static Arbitrary<RandomColumn> column(Arbitrary<String> types, Arbitrary<String> values) {
        // A lax mode turns these into the ends of each type's range, or into its zero.
        Arbitrary<String> beyond = Arbitraries.of("1e300", "-1e300", "''");
        return types.flatMap(type -> column(
                type,
                type.matches("JSON|GEOMETRY")
                        ? values
                        : Arbitraries.frequencyOf(List.of(Tuple.of(6, values), Tuple.of(1, beyond)))));
    }

    private static Arbitrary<RandomColumn> column(String type, Arbitrary<String> values) {
        return Combinators.combine(
                        Arbitraries.just(type),
                        values.injectNull(0.1)
                                .map(value -> value == null ? "NULL" : value)
                                .list()
                                .ofSize(ROWS))
                .as(RandomColumn::new);
    }

    private static Arbitrary<Integer> between(int least, int most) {
        return Arbitraries.integers().between(least, most);
    }

    private static Arbitrary<String> digits(int most) {
        return Arbitraries.strings().numeric().ofMinLength(1).ofMaxLength(most);
    }
}
