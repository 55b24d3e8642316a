package dev.lifeboat.cli;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.source.csv.CsvOptions;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to read a CSV file, or the data files of a {@code mysqldump --tab} folder. */
final class CsvMixin {
    @Option(
            names = {"--delimiter", "--fields-terminated-by"},
            paramLabel = "TEXT",
            order = 250,
            description = "What separates fields, such as ';' or tab. Default: found from the header.")
    @Nullable
    String delimiter;

    @Option(
            names = {"--quote", "--fields-enclosed-by", "--fields-optionally-enclosed-by"},
            paramLabel = "CHAR",
            order = 251,
            description = "What encloses a field, or none. Default: \" in CSV.")
    @Nullable
    String quote;

    @Option(
            names = {"--escape", "--fields-escaped-by"},
            paramLabel = "CHAR",
            order = 252,
            description = "What escapes a character as in LOAD DATA, or none. Default: none in CSV.")
    @Nullable
    String escape;

    @Option(
            names = "--lines-terminated-by",
            paramLabel = "TEXT",
            order = 253,
            description = "What ends a row in a --tab folder. Default: \\n.")
    @Nullable
    String lineEnd;

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            order = 254,
            description = "The encoding of the rows. Default: found from a CSV file; binary in a --tab folder.")
    @Nullable
    String encoding;

    @Option(
            names = "--header",
            negatable = true,
            order = 255,
            description = "Whether a line names the columns. Default: found from the file.")
    @Nullable
    Boolean header;

    @Option(
            names = "--columns",
            paramLabel = "NAME",
            split = ",",
            order = 256,
            description = "The column of each field, or - to skip one.")
    List<String> columns = new ArrayList<>();

    @Option(
            names = "--skip-lines",
            paramLabel = "N",
            order = 257,
            description = "Lines above the header. Default: found from the file.")
    @Nullable
    Integer skipLines;

    @Option(
            names = "--footer-rows",
            paramLabel = "N",
            order = 258,
            description = "Rows at the end to leave out, such as totals.")
    @Nullable
    Integer footerRows;

    @Option(
            names = "--allow-short-rows",
            order = 259,
            description = "Take the fields that a row lacks at its end as empty.")
    boolean shortRows;

    @Option(
            names = "--null",
            paramLabel = "TEXT",
            order = 260,
            description = "The spelling of NULL. Default: \\N or NULL, or else an empty field.")
    @Nullable
    String nullText;

    @Option(
            names = "--decimal",
            paramLabel = "point|comma",
            order = 261,
            description = "The decimal mark. Default: found from the numbers.")
    CsvOptions.@Nullable DecimalMark decimalMark;

    @Option(
            names = "--date-order",
            paramLabel = "dmy|mdy|ymd",
            order = 262,
            description = "How to read 01/02/2024. Default: found from the dates.")
    CsvOptions.@Nullable DateOrder dateOrder;

    @Option(
            names = "--century-start",
            paramLabel = "YEAR",
            order = 263,
            description = "The earliest year that two digits may mean.")
    @Nullable
    Integer centuryStart;

    @Option(
            names = "--time-zone",
            paramLabel = "ZONE",
            order = 264,
            description =
                    "The zone of the file's times, such as Europe/Berlin. Required for a TIMESTAMP without an offset, unless the server is in UTC.")
    @Nullable
    String timeZone;

    @Option(
            names = "--no-foreign-key-checks",
            order = 265,
            description = "Load CSV rows whose parents are not there yet.")
    boolean noForeignKeyChecks;

    CsvOptions options() {
        return new CsvOptions(
                characters(delimiter),
                characters(quote),
                characters(escape),
                characters(lineEnd),
                encoding,
                header,
                columns,
                skipLines,
                footerRows,
                nullText,
                decimalMark,
                dateOrder,
                centuryStart,
                zone(),
                !noForeignKeyChecks,
                shortRows);
    }

    private @Nullable ZoneId zone() {
        try {
            return timeZone == null ? null : ZoneId.of(timeZone);
        } catch (DateTimeException e) {
            throw Failure.usage(
                            "'%s' is not a time zone.".formatted(timeZone),
                            "Write it like UTC, +02:00 or Europe/Berlin.")
                    .because(e);
        }
    }

    /** Takes names for what is hard to type, and the escapes that mysqldump takes. */
    private static @Nullable String characters(@Nullable String typed) {
        if (typed == null) {
            return null;
        }
        return switch (typed.toLowerCase(Locale.ROOT)) {
            case "none" -> "";
            case "tab" -> "\t";
            case "comma" -> ",";
            case "semicolon" -> ";";
            default ->
                typed.replace("\\t", "\t")
                        .replace("\\r", "\r")
                        .replace("\\n", "\n")
                        .replace("\\\\", "\\");
        };
    }
}
