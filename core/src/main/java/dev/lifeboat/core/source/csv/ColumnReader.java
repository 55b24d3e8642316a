package dev.lifeboat.core.source.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.rows.delimited.ColumnType;
import dev.lifeboat.core.source.csv.CsvOptions.DateOrder;
import dev.lifeboat.core.source.csv.CsvOptions.DecimalMark;
import dev.lifeboat.core.source.csv.TargetColumn.Family;
import dev.lifeboat.core.sql.SqlText;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the fields of one column into the text that the server stores unchanged, or says why it cannot. */
final class ColumnReader {
    private static final String CORRECT_IT =
            "Correct the value. If it stands for NULL, name it with %s.".formatted(Option.NULL);
    private static final Pattern YEAR = Pattern.compile("0000|19(?!00)\\d\\d|20\\d\\d|21[0-4]\\d|215[0-5]");
    private static final Map<String, String> TRUTHS =
            Map.of("true", "1", "false", "0", "yes", "1", "no", "0", "t", "1", "f", "0", "y", "1", "n", "0");

    private final TargetColumn column;
    private final Family family;
    private final List<String> members;
    private final int safeDigits;
    private final Dates dates;
    private final Nulls nulls;
    private final Convention<DecimalMark> decimalMark;
    private final Convention<DateOrder> dateOrder;
    private boolean doubtfulPoint;
    private boolean doubtfulComma;
    private boolean sawNull;

    ColumnReader(TargetColumn column, CsvOptions options, Nulls nulls) {
        this.column = column;
        this.family = column.family();
        this.members = family == Family.ENUM || family == Family.SET
                ? ColumnType.members(SqlText.of(column.declaration()))
                : List.of();
        this.safeDigits = Numbers.safeDigits(column);
        this.dates = new Dates(options);
        this.nulls = nulls;
        this.decimalMark = new Convention<>(
                options.decimalMark(),
                DecimalMark.POINT,
                DecimalMark.COMMA,
                "Say which is meant with %s point or %s comma.".formatted(Option.DECIMAL, Option.DECIMAL));
        this.dateOrder = new Convention<>(
                options.dateOrder(),
                DateOrder.DMY,
                DateOrder.MDY,
                "Say which is meant with %s dmy or %s mdy.".formatted(Option.DATE_ORDER, Option.DATE_ORDER));
    }

    TargetColumn column() {
        return column;
    }

    /** Whether the server numbers some of the rows, so that their order matters. */
    boolean leavesKeyToServer() {
        return column.autoIncrement() && sawNull;
    }

    boolean assumedUtc() {
        return dates.assumedUtc();
    }

    /** Null for NULL. Throws {@link Misfit}. */
    @Nullable
    String read(String field, boolean quoted, Convention.Place place) {
        String text = family == Family.TEXT || family == Family.BINARY || members.contains(field) ? field : trim(field);
        // In JSON, null is a value and the empty string is not.
        boolean couldBeValue =
                family.canBeEmpty() || members.contains(text) || (column.type().equals("json") && !text.isEmpty());
        if (couldBeValue ? nulls.isNullText(text, quoted, column.nullable()) : nulls.isNullNonText(text, quoted)) {
            if (!column.nullable() && !column.autoIncrement()) {
                throw Misfit.wrong(
                        "leaves a NOT NULL column without a value",
                        "Fill it in, let the column take NULL, or leave the column out with %s."
                                .formatted(Option.COLUMNS));
            }
            sawNull = true;
            return null;
        }
        return switch (family) {
            case INTEGER, DECIMAL, FLOATING, BIT -> number(text, place);
            case DATE -> date(text, place);
            case TIME -> Dates.time(text, column);
            case YEAR -> year(text);
            case ENUM -> member(text);
            case SET ->
                text.isEmpty()
                        ? text
                        : Arrays.stream(text.split(",", -1)).map(this::member).collect(joining(","));
            case BINARY, GEOMETRY -> binary(text);
            case TEXT -> text(text);
            case PARSED -> text;
        };
    }

    /** Decides what the values mean that could be read in two ways, now that the whole file has been seen. */
    void settle(List<ColumnReader> all, boolean semicolons) {
        Set<DateOrder> orders = new TreeSet<>();
        Set<DecimalMark> marks = new TreeSet<>();
        for (ColumnReader other : all) {
            orders.addAll(other.dateOrder.evidence());
            marks.addAll(other.decimalMark.evidence());
        }
        dateOrder.settle(orders);
        // Semicolons are what spreadsheets use where the decimal mark is a comma. Other files have points by default.
        if (marks.isEmpty() && !semicolons && (!doubtfulComma || family == Family.INTEGER)) {
            marks.add(DecimalMark.POINT);
        }
        // Another column's habit is too little to multiply a fraction by a thousand.
        if (family != Family.INTEGER && (marks.contains(DecimalMark.COMMA) ? doubtfulPoint : doubtfulComma)) {
            marks.clear();
        }
        decimalMark.settle(marks);
    }

    private String number(String text, Convention.Place place) {
        if (Numbers.isWhole(text)) {
            boolean plain = text.length() <= safeDigits && text.charAt(0) > '0';
            return plain ? text : Numbers.fit(text, column);
        }
        String number = decimalMark.convert(
                mark -> Numbers.read(text, mark), read -> Numbers.fit(read, column), read -> read, place);
        if (number == null && (column.type().equals("tinyint") || family == Family.BIT)) {
            number = TRUTHS.get(text.toLowerCase(Locale.ROOT));
        }
        if (number == null) {
            throw Misfit.wrong("is not a number", CORRECT_IT);
        }
        if (number.isEmpty()) {
            doubtfulPoint |= text.contains(".");
            doubtfulComma |= text.contains(",");
        }
        return number;
    }

    private String date(String text, Convention.Place place) {
        if (Dates.hasZeros(text) || Dates.fitsAsItIs(text, column)) {
            return text;
        }
        String date = dateOrder.convert(
                order -> dates.read(text, order),
                moment -> dates.fit(moment, column),
                moment -> moment.local().toLocalDate().toString(),
                place);
        if (date == null) {
            throw text.matches("\\d{5}([.,]\\d+)?")
                    ? Misfit.wrong(
                            "is not a date, but may be a spreadsheet's count of days",
                            "Format the column as dates, and save the file again.")
                    : Misfit.wrong(
                            "is not a date",
                            "Write it like 2024-01-31 or 31 Jan 2024. If it stands for NULL, name it with %s."
                                    .formatted(Option.NULL));
        }
        return date;
    }

    private static String year(String text) {
        if (!YEAR.matcher(text).matches()) {
            throw Misfit.wrong("is not a year from 1901 to 2155", CORRECT_IT);
        }
        return text;
    }

    private String member(String text) {
        if (members.contains(text)) {
            return text;
        }
        String trimmed = trim(text);
        List<String> alike = members.stream().filter(trimmed::equalsIgnoreCase).toList();
        if (alike.size() == 1) {
            return alike.get(0);
        }
        // The server lists a member's four-byte characters as question marks, so it must judge these itself.
        if (trimmed.codePoints().anyMatch(Character::isSupplementaryCodePoint)) {
            return trimmed;
        }
        throw Misfit.wrong("is not a member of " + Misfit.show(column.declaration()), CORRECT_IT);
    }

    private String binary(String text) {
        boolean hex = text.length() % 2 == 0 && isHexadecimal(text);
        if (!hex && family == Family.GEOMETRY) {
            throw Misfit.wrong(
                    "is not a geometry in the server's own form",
                    "Write 0x and the hexadecimal of the SRID and the WKB, as HEX(column) gives it.");
        }
        String digits = hex ? text.substring(2) : HexFormat.of().formatHex(text.getBytes(UTF_8));
        if (family == Family.BINARY && digits.length() / 2 > column.bytes()) {
            throw Misfit.wrong(
                    "is longer than %s holds".formatted(column.declaration()),
                    "Shorten it, or widen the column. Hexadecimal needs 0x in front.");
        }
        return digits;
    }

    private static boolean isHexadecimal(String text) {
        boolean hex = text.regionMatches(true, 0, "0x", 0, 2);
        for (int i = 2; hex && i < text.length(); i++) {
            hex = HexFormat.isHexDigit(text.charAt(i));
        }
        return hex;
    }

    private String text(String text) {
        boolean tooLong =
                (text.length() > column.characters() && text.codePointCount(0, text.length()) > column.characters())
                        || (column.utf8()
                                && 3L * text.length() > column.bytes()
                                && text.getBytes(UTF_8).length > column.bytes());
        if (tooLong) {
            throw Misfit.wrong(
                    "is longer than %s holds".formatted(column.declaration()), "Shorten it, or widen the column.");
        }
        return text;
    }

    /** Without spaces at its ends, the no-break kinds included. */
    private static String trim(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isSpace(text.charAt(start))) {
            start++;
        }
        while (start < end && isSpace(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean isSpace(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c);
    }
}
