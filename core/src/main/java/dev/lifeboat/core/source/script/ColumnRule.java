package dev.lifeboat.core.source.script;

import dev.lifeboat.core.server.Row;
import java.util.Locale;
import java.util.regex.Pattern;

/** Which literals a column takes from LOAD DATA, in the binary character set, exactly as it would from INSERT. */
enum ColumnRule {
    INTEGER,
    DECIMAL,
    FLOATING,
    /** A date, a time, or text in another character set than the script's: only ASCII means the same. */
    ASCII_TEXT,
    TEXT,
    BYTES,
    /** Such as JSON, which refuses a binary string, or UUID, which would take it for raw bytes. */
    NULL_ONLY;

    private static final Pattern ASCII_SUPERSET = Pattern.compile("utf8.*|latin\\d|ascii|cp125\\d");

    /** From a row of SHOW FULL COLUMNS. */
    static ColumnRule of(Row column, String scriptCharacterSet) {
        String collation = column.text("Collation");
        return switch (column.text("Type").split("[( ]", 2)[0].toLowerCase(Locale.ROOT)) {
            case "tinyint", "smallint", "mediumint", "int", "bigint" -> INTEGER;
            case "decimal" -> DECIMAL;
            case "float", "double" -> FLOATING;
            case "date", "time", "datetime", "timestamp" -> ASCII_TEXT;
            case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> BYTES;
            case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum", "set" -> {
                String characterSet = collation.split("_", 2)[0];
                yield characterSet.equals(scriptCharacterSet)
                        ? TEXT
                        : ASCII_SUPERSET.matcher(characterSet).matches() ? ASCII_TEXT : NULL_ONLY;
            }
            default -> NULL_ONLY;
        };
    }
}
