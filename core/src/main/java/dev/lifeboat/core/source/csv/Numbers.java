package dev.lifeboat.core.source.csv;

import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.source.csv.CsvOptions.DecimalMark;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.text.Normalizer;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers as people write them, and whether a column holds them without loss. */
final class Numbers {
    private static final int MAX_LENGTH = 400;
    /** A spreadsheet shows numbers from this many digits on with an exponent, and saves only what it shows. */
    private static final int SPREADSHEET_DIGITS = 12;

    private static final Pattern DECORATED =
            Pattern.compile("([-+]?) ?\\p{Sc}? ?([-+]?)([\\d.,][\\d.,' ]*?)([eE][-+]?\\d{1,3})? ?\\p{Sc}?(-?)");
    private static final Pattern WITH_POINT = digits("\\.", ",");
    private static final Pattern WITH_COMMA = digits(",", "\\.");

    private Numbers() {}

    /** Whether it is at most a minus and digits, which every reading agrees on. */
    static boolean isWhole(String text) {
        int start = text.startsWith("-") ? 1 : 0;
        return isDigits(text, start, text.length()) && text.length() < MAX_LENGTH;
    }

    /** The number with a point and nothing else but a sign and an exponent; null if this mark makes no sense of it. */
    static @Nullable String read(String text, DecimalMark mark) {
        if (text.length() > MAX_LENGTH) {
            return null;
        }
        int start = text.startsWith("-") ? 1 : 0;
        int point = text.indexOf('.');
        if (point > start && isDigits(text, start, point) && isDigits(text, point + 1, text.length())) {
            if (mark == DecimalMark.POINT) {
                return text;
            }
            if (text.length() - point != 4) {
                return null;
            }
        }
        String plain = Normalizer.normalize(text, Normalizer.Form.NFKC)
                .replace('\u2212', '-')
                .replace('\u2019', '\'');
        if (plain.startsWith("(") && plain.endsWith(")")) {
            plain = "-" + plain.substring(1, plain.length() - 1);
        }
        Matcher parts = DECORATED.matcher(plain);
        if (!parts.matches() || text.chars().anyMatch(c -> Character.getType(c) == Character.OTHER_NUMBER)) {
            return null;
        }
        String sign = parts.group(1) + parts.group(2) + parts.group(5);
        Matcher digits = (mark == DecimalMark.POINT ? WITH_POINT : WITH_COMMA).matcher(parts.group(3));
        if (sign.length() > 1 || !digits.matches()) {
            return null;
        }
        String whole = digits.group("whole").replaceAll("\\D", "");
        String fraction = Objects.requireNonNullElse(digits.group("fraction"), "");
        if (whole.isEmpty() && fraction.isEmpty()) {
            return null;
        }
        return (sign.equals("-") ? "-" : "")
                + (whole.isEmpty() ? "0" : whole)
                + (fraction.isEmpty() ? "" : "." + fraction)
                + Objects.requireNonNullElse(parts.group(4), "");
    }

    /** Any positive whole number of up to this many digits is in the column's range. 0 unless it holds integers. */
    static int safeDigits(TargetColumn column) {
        return column.family() == TargetColumn.Family.INTEGER ? (int) (bits(column) * Math.log10(2)) : 0;
    }

    /** What {@link #read} gave, as the server should get it. */
    static String fit(String number, TargetColumn column) {
        BigDecimal value = new BigDecimal(number);
        if (column.scale() >= 0
                && value.scale() > column.scale()
                && value.stripTrailingZeros().scale() > column.scale()) {
            throw Misfit.wrong(
                    "has more decimal places than %s keeps".formatted(column.declaration()),
                    "Round it in the file, or change the column. If the mark separates thousands, give %s comma or %s point."
                            .formatted(Option.DECIMAL, Option.DECIMAL));
        }
        if (!inRange(value, column)) {
            throw Misfit.wrong(
                    "is out of range for " + column.declaration(), "Correct the value, or change the column.");
        }
        if (column.family() == TargetColumn.Family.FLOATING) {
            return number;
        }
        if (value.scale() < 0 && value.precision() > 1 && value.precision() - value.scale() >= SPREADSHEET_DIGITS) {
            throw Misfit.wrong(
                    "is a long number whose last digits a spreadsheet has dropped",
                    "Format the column as text or as a plain number, and save the file again.");
        }
        return value.setScale(Math.max(column.scale(), 0), RoundingMode.UNNECESSARY)
                .toPlainString();
    }

    private static boolean inRange(BigDecimal value, TargetColumn column) {
        if (value.signum() == 0) {
            return true;
        }
        if (value.signum() < 0 && (column.unsigned() || column.family() == TargetColumn.Family.BIT)) {
            return false;
        }
        boolean digitsFit =
                column.scale() < 0 || value.precision() - value.scale() <= column.precision() - column.scale();
        return switch (column.family()) {
            case DECIMAL -> digitsFit;
            case FLOATING -> {
                double nearest = column.type().equals("float") ? (float) value.doubleValue() : value.doubleValue();
                yield digitsFit && nearest != 0 && Double.isFinite(nearest);
            }
            default -> value.toBigInteger().bitLength() <= bits(column);
        };
    }

    private static int bits(TargetColumn column) {
        int sign = column.unsigned() ? 0 : 1;
        return switch (column.type()) {
            case "tinyint" -> 8 - sign;
            case "smallint" -> 16 - sign;
            case "mediumint" -> 24 - sign;
            case "int" -> 32 - sign;
            case "bigint" -> 64 - sign;
            default -> column.precision();
        };
    }

    private static boolean isDigits(String text, int from, int to) {
        for (int i = from; i < to; i++) {
            if (text.charAt(i) < '0' || text.charAt(i) > '9') {
                return false;
            }
        }
        return from < to;
    }

    /** Groups are of three, or of two before the last three as in India. */
    private static Pattern digits(String mark, String grouping) {
        return Pattern.compile("(?<whole>\\d*|[1-9]\\d{0,2}(?<g>[" + grouping
                + "' ])(?:(?:\\d{3}\\k<g>)*|(?:\\d\\d\\k<g>)+)\\d{3})(?:" + mark + "(?<fraction>\\d*))?");
    }
}
