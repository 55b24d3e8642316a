package dev.lifeboat.core.source.csv;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.source.RowLayout;

/**
 * A column that a file's values must fit.
 *
 * @param type the bare type in lower case
 * @param declaration the type with its size and members, such as {@code decimal(5,2) unsigned}
 * @param characters the most characters that a value may have
 * @param bytes the most bytes that a value may have
 * @param utf8 whether {@code bytes} counts those of UTF-8
 * @param scale the digits after the point, of a number or of seconds; -1 where they are not fixed
 * @param optional whether the server has a value for it when the file has none
 */
record TargetColumn(
        String name,
        String type,
        String declaration,
        long characters,
        long bytes,
        boolean utf8,
        int precision,
        int scale,
        boolean nullable,
        boolean optional,
        boolean autoIncrement,
        boolean generated) {
    /** The types that read their values alike. */
    enum Family {
        INTEGER,
        DECIMAL,
        FLOATING,
        BIT,
        YEAR,
        DATE,
        TIME,
        ENUM,
        SET,
        BINARY,
        GEOMETRY,
        /** Text that the server parses, such as JSON or a UUID. */
        PARSED,
        TEXT;

        /** Whether the empty string is a value. */
        boolean canBeEmpty() {
            return this == TEXT || this == BINARY || this == SET;
        }
    }

    Family family() {
        return switch (type) {
            case "tinyint", "smallint", "mediumint", "int", "bigint" -> Family.INTEGER;
            case "decimal" -> Family.DECIMAL;
            case "float", "double" -> Family.FLOATING;
            case "bit" -> Family.BIT;
            case "year" -> Family.YEAR;
            case "date", "datetime", "timestamp" -> Family.DATE;
            case "time" -> Family.TIME;
            case "enum" -> Family.ENUM;
            case "set" -> Family.SET;
            case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob", "vector" -> Family.BINARY;
            case "char", "varchar", "tinytext", "text", "mediumtext", "longtext" -> Family.TEXT;
            default -> Column.isGeometry(type) ? Family.GEOMETRY : Family.PARSED;
        };
    }

    boolean unsigned() {
        return declaration.contains(" unsigned");
    }

    RowLayout.Field field() {
        String expression = switch (family()) {
            case BINARY, GEOMETRY -> "UNHEX(" + RowLayout.VALUE + ")";
            case BIT -> "CAST(" + RowLayout.VALUE + " AS UNSIGNED)";
            default -> RowLayout.VALUE;
        };
        return new RowLayout.Field(name, expression, autoIncrement);
    }
}
