package dev.lifeboat.core.dump;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.sql.Sql;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A key column that rows can be split on, with comparisons that agree with the order of its index.
 *
 * @param highest for an ENUM or a SET, the highest number that it can hold
 */
record KeyPart(Column column, Kind kind, int highest) {
    private static final Pattern MEMBER = Pattern.compile(TableDefinition.STRING, Pattern.DOTALL);
    private static final int MOST_LISTED_VALUES = 1024;

    enum Kind {
        INTEGER,
        NUMBER,
        /** ENUM and SET, which sort by number but compare as text. */
        NUMBERED,
        DATE,
        /** Written as a plain quoted string: times, and MariaDB's UUIDs and addresses. */
        QUOTED,
        TEXT,
        BINARY
    }

    /** Empty for a type that has no exact literal, such as FLOAT. */
    static Optional<KeyPart> of(Column column, String fullType) {
        return switch (column.type()) {
            case "tinyint", "smallint", "mediumint", "int", "bigint" -> plain(column, Kind.INTEGER);
            case "decimal", "year", "bit" -> plain(column, Kind.NUMBER);
            case "date", "datetime", "timestamp" -> plain(column, Kind.DATE);
            case "time", "uuid", "inet4", "inet6" -> plain(column, Kind.QUOTED);
            case "char", "varchar" -> plain(column, Kind.TEXT);
            case "binary", "varbinary" -> plain(column, Kind.BINARY);
            case "enum", "set" -> {
                long members = MEMBER.matcher(fullType).results().count();
                long highest = column.type().equals("enum") ? members : (1L << Math.min(members, 32)) - 1;
                yield highest > MOST_LISTED_VALUES
                        ? Optional.empty()
                        : Optional.of(new KeyPart(column, Kind.NUMBERED, (int) highest));
            }
            default -> Optional.empty();
        };
    }

    String name() {
        return Sql.name(column.name());
    }

    /** The expression whose value {@link #literal} takes. */
    String select() {
        return kind == Kind.NUMBERED || column.type().equals("bit") ? "CAST(" + name() + " AS UNSIGNED)" : name();
    }

    /** Empty for a date that does not exist, with which comparisons are not dependable. */
    Optional<String> literal(byte[] value) {
        String text = new String(value, ISO_8859_1);
        return switch (kind) {
            case INTEGER, NUMBER, NUMBERED -> Optional.of(new BigDecimal(text).toPlainString());
            case DATE -> exists(text) ? Optional.of(Sql.quoted(text)) : Optional.empty();
            case QUOTED -> Optional.of(Sql.quoted(text));
            case TEXT ->
                Optional.of("_" + characterSet() + " " + Sql.literal(value) + " COLLATE " + column.collation());
            case BINARY -> Optional.of(Sql.literal(value));
        };
    }

    /** The condition {@code column OPERATOR literal}, where the operator is one of {@code < = > >=}. */
    String compare(String operator, String literal) {
        if (kind != Kind.NUMBERED || operator.equals("=")) {
            return name() + " " + operator + " " + literal;
        }
        // Only equality with a number goes through the index.
        int value = Integer.parseInt(literal);
        IntStream numbers = operator.equals("<")
                ? IntStream.range(0, value)
                : IntStream.rangeClosed(operator.equals(">") ? value + 1 : value, highest);
        String list = numbers.mapToObj(Integer::toString).collect(joining(","));
        return list.isEmpty() ? "FALSE" : name() + " IN (" + list + ")";
    }

    private String characterSet() {
        return column.characterSet().orElseThrow();
    }

    private static Optional<KeyPart> plain(Column column, Kind kind) {
        return Optional.of(new KeyPart(column, kind, 0));
    }

    private static boolean exists(String date) {
        try {
            return LocalDate.parse(date.substring(0, "2001-02-03".length())).getYear() > 0;
        } catch (DateTimeParseException e) {
            return false;
        }
    }
}
