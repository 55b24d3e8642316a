package dev.lifeboat.core.binlog.event;

import dev.lifeboat.core.sql.Words;
import java.util.Optional;

/** What a statement's text shows that it does to many rows at once. */
public enum Destruction {
    /** Of anything but a temporary table, also of a column or a partition, or by CREATE OR REPLACE TABLE. */
    DROP,
    TRUNCATE,
    /** An UPDATE or a DELETE without WHERE or LIMIT. */
    NO_WHERE;

    public static Optional<Destruction> of(Words words) {
        return switch (words.keyword()) {
            case "DROP" -> words.is("TEMPORARY") ? Optional.empty() : Optional.of(DROP);
            case "TRUNCATE" -> Optional.of(TRUNCATE);
            case "CREATE" ->
                words.accept("OR") && words.accept("REPLACE") && words.is("TABLE", "DATABASE", "SCHEMA")
                        ? Optional.of(DROP)
                        : Optional.empty();
            case "ALTER" -> ofAlter(words);
            case "UPDATE", "DELETE" -> words.seek("WHERE", "LIMIT") ? Optional.empty() : Optional.of(NO_WHERE);
            default -> Optional.empty();
        };
    }

    private static Optional<Destruction> ofAlter(Words words) {
        words.skip("ONLINE", "IGNORE");
        if (words.accept("TABLE")) {
            while (!words.atEnd()) {
                String word = words.keyword();
                if (word.equals("TRUNCATE") && words.is("PARTITION")) {
                    return Optional.of(TRUNCATE);
                }
                if (word.equals("DROP") && !words.is("DEFAULT")) {
                    return Optional.of(DROP);
                }
            }
        }
        return Optional.empty();
    }
}
