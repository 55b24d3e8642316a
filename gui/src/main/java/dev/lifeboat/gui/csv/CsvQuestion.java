package dev.lifeboat.gui.csv;

import com.google.common.collect.ImmutableList;
import dev.lifeboat.core.job.Option;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a CSV file may leave open, with the answers to choose from. The first answer leaves it to the import. */
public enum CsvQuestion {
    SEPARATOR("Separator", Option.DELIMITER),
    FIRST_ROW("First row", Option.HEADER, Option.NO_HEADER),
    ENCODING("Encoding", Option.ENCODING),
    DECIMAL_MARK("Decimal mark", Option.DECIMAL),
    DATES("Dates", Option.DATE_ORDER),
    TIME_ZONE("Time zone", Option.TIME_ZONE),
    CENTURY("Two-digit years", Option.CENTURY_START),
    NULL("NULL is", Option.NULL),
    QUOTES("Quotes", Option.QUOTE),
    BACKSLASH("Backslash", Option.ESCAPE),
    LINES_ABOVE("Lines above", Option.SKIP_LINES),
    ROWS_BELOW("Rows below", Option.FOOTER_ROWS),
    SHORT_ROWS("Short rows", Option.ALLOW_SHORT_ROWS),
    FOREIGN_KEYS("Foreign keys", Option.NO_FOREIGN_KEY_CHECKS);

    /** {@code value} is as {@link CsvAnswers} keeps it. */
    record Answer(String label, Optional<String> value) {
        @Override
        public String toString() {
            return label;
        }
    }

    private static final int MOST_LINES = 100;

    private final String title;
    private final ImmutableList<Option> options;

    CsvQuestion(String title, Option... options) {
        this.title = title;
        this.options = ImmutableList.copyOf(options);
    }

    String title() {
        return title;
    }

    List<Option> options() {
        return options;
    }

    List<Answer> answers() {
        return switch (this) {
            case SEPARATOR -> pairs("Detect", "Comma", ",", "Semicolon", ";", "Tab", "\t", "Bar", "|");
            case FIRST_ROW -> pairs("Detect", "A header", "true", "Data", "false");
            case ENCODING ->
                plain(Stream.of(
                        "UTF-8",
                        "UTF-16",
                        "windows-1250",
                        "windows-1251",
                        "windows-1252",
                        "windows-1253",
                        "windows-1254",
                        "windows-1255",
                        "windows-1256",
                        "windows-1257",
                        "ISO-8859-2",
                        "ISO-8859-15",
                        "KOI8-R",
                        "x-MacRoman",
                        "GB18030",
                        "Big5",
                        "Shift_JIS",
                        "EUC-JP",
                        "EUC-KR"));
            case DECIMAL_MARK -> pairs("Detect", "Point: 1,234.5", "point", "Comma: 1.234,5", "comma");
            case DATES -> pairs("Detect", "Day first", "dmy", "Month first", "mdy", "Year first", "ymd");
            case TIME_ZONE ->
                plain(Stream.concat(
                                Stream.of("UTC", ZoneId.systemDefault().getId()),
                                ZoneId.getAvailableZoneIds().stream().sorted())
                        .distinct());
            case CENTURY ->
                pairs(
                        "Detect",
                        "1900 to 1999",
                        "1900",
                        "1930 to 2029",
                        "1930",
                        "1950 to 2049",
                        "1950",
                        "2000 to 2099",
                        "2000");
            case NULL -> pairs("Detect", "\\N", "\\N", "NULL", "NULL", "NA", "NA", "An empty field", "");
            case QUOTES -> pairs("Double", "Single", "'", "Plain text", "");
            case BACKSLASH -> pairs("Detect", "An escape", "\\", "Plain text", "");
            case LINES_ABOVE, ROWS_BELOW ->
                plain(IntStream.rangeClosed(0, MOST_LINES).mapToObj(Integer::toString));
            case SHORT_ROWS -> pairs("Refuse", "Fill with empty", "true");
            case FOREIGN_KEYS -> pairs("Check", "Do not check", "true");
        };
    }

    private static List<Answer> plain(Stream<String> values) {
        return pairs("Detect", values.flatMap(value -> Stream.of(value, value)).toArray(String[]::new));
    }

    private static List<Answer> pairs(String unanswered, String... labelsAndValues) {
        List<Answer> answers = new ArrayList<>(List.of(new Answer(unanswered, Optional.empty())));
        for (int i = 0; i < labelsAndValues.length; i += 2) {
            answers.add(new Answer(labelsAndValues[i], Optional.of(labelsAndValues[i + 1])));
        }
        return answers;
    }
}
