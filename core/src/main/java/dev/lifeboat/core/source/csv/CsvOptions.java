package dev.lifeboat.core.source.csv;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user says about delimited text. Whatever is null is worked out from the file.
 *
 * @param quote empty if fields are never quoted
 * @param escape empty if nothing is escaped
 * @param lineEnd only for a dump folder; a CSV file may end its lines in any usual way
 * @param columns the column that each field goes to, or {@link #SKIP}; empty to go by the header
 * @param skipLines how many lines stand above the header or the first row
 * @param footerRows how many rows at the end are not data
 * @param nullText the one spelling of NULL
 * @param centuryStart the first of the hundred years that a year of two digits may mean
 * @param timeZone the zone of times that name none
 * @param shortRows whether the fields that a row lacks at its end count as empty
 */
public record CsvOptions(
        @Nullable String delimiter,
        @Nullable String quote,
        @Nullable String escape,
        @Nullable String lineEnd,
        @Nullable String encoding,
        @Nullable Boolean header,
        List<String> columns,
        @Nullable Integer skipLines,
        @Nullable Integer footerRows,
        @Nullable String nullText,
        @Nullable DecimalMark decimalMark,
        @Nullable DateOrder dateOrder,
        @Nullable Integer centuryStart,
        @Nullable ZoneId timeZone,
        boolean foreignKeyChecks,
        boolean shortRows) {
    /** In {@link #columns()}, a field that is left out. */
    public static final String SKIP = "-";

    public static final CsvOptions DEFAULTS = new CsvOptions(
            null, null, null, null, null, null, List.of(), null, null, null, null, null, null, null, true, false);

    /** What stands between a number's whole part and its fraction. */
    public enum DecimalMark {
        POINT,
        COMMA
    }

    /** The order of day, month and year in a date of numbers that does not start with a full year. */
    public enum DateOrder {
        DMY,
        MDY,
        YMD
    }

    public CsvOptions {
        columns = List.copyOf(columns);
        if ("".equals(delimiter) || "".equals(lineEnd)) {
            throw Failure.usage(
                    "Fields and lines cannot be separated by nothing.",
                    "Give a character, such as %s ';' or %s tab.".formatted(Option.DELIMITER, Option.DELIMITER));
        }
        requireOneCharacter(Option.QUOTE.toString(), quote);
        requireOneCharacter(Option.ESCAPE.toString(), escape);
        if ((skipLines != null && skipLines < 0) || (footerRows != null && (footerRows < 0 || footerRows > 1000))) {
            throw Failure.usage(
                    "Cannot skip that many lines.",
                    "Give %s from 0 up, and %s from 0 to 1000.".formatted(Option.SKIP_LINES, Option.FOOTER_ROWS));
        }
        if (centuryStart != null && (centuryStart < 1000 || centuryStart > 9900)) {
            throw Failure.usage(
                    "%d cannot start a century.".formatted(centuryStart),
                    "Give a full year, such as %s 1950.".formatted(Option.CENTURY_START));
        }
    }

    ZoneId zone() {
        return timeZone == null ? ZoneOffset.UTC : timeZone;
    }

    static void requireOneCharacter(String option, @Nullable String value) {
        if (value != null && !value.matches("[\\x01-\\x7F&&[^\\r\\n]]?")) {
            throw Failure.usage("%s cannot be '%s'.".formatted(option, value), "Give one ASCII character.");
        }
    }
}
