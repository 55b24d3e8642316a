package dev.lifeboat.core.source.csv;

import com.google.common.base.Strings;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.source.csv.CsvOptions.DateOrder;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Dates and times as people write them, and whether a column holds them without loss. */
final class Dates {
    private static final int MAX_LENGTH = 80;
    private static final String CLOCK =
            "(?<hour>\\d{1,3})(?::(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?|(?= ?[ap]))(?: ?(?<half>[ap])\\.?m\\.?)?";
    private static final Pattern TIME = Pattern.compile("(?<sign>-?)" + CLOCK);
    private static final Pattern DATE_AND_TIME = Pattern.compile("(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\\.?,? )?"
            + "(?:(?<compact>\\d{8})|(?<a>\\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?<separator>[-/]|\\.? |\\.)(?<b>\\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?(?:[-/.]|[.,]? )(?<c>\\d{1,4})\\.?)"
            + "(?:(?:t|,? | at )" + CLOCK + "(?: ?(?<zone>z|utc|gmt|[-+]\\d\\d(?::?\\d\\d)?))?)?");
    private static final Pattern WITH_ZEROS = Pattern.compile(
            "(?:\\d{4}-00-[0-3]\\d|\\d{4}-(?:0\\d|1[0-2])-00)(?: \\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,6})?)?");
    private static final Pattern EAST_ASIAN_DATE = Pattern.compile(
            "^(\\d{4}) ?[年년] ?(\\d{1,2}) ?[月월] ?(\\d{1,2}) ?[日号일](?: ?(?:\\(.\\)|.曜日|.요일|(?:星期|周).))? ?");
    private static final Pattern EAST_ASIAN_CLOCK =
            Pattern.compile("(\\d{1,2}) ?[時时点시](?: ?(\\d{1,2}) ?[分분](?: ?(\\d{1,2}) ?[秒초])?)?$");
    private static final Pattern HALF_BEFORE_CLOCK =
            Pattern.compile("(?:(午前|上午|오전|de\\.)|午後|下午|오후|du\\.) ?([\\d:.]+)$");
    private static final String SERVER_SHAPE = "0000-00-00 00:00:00";
    private static final Pattern SPACES = Pattern.compile("\\h+");
    private static final DateTimeFormatter SERVER = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);
    private static final LocalDateTime FIRST_TIMESTAMP = LocalDateTime.of(1970, 1, 1, 0, 0, 1);

    /** A date as written, with its time and offset if it has them. */
    record Moment(LocalDateTime local, @Nullable ZoneOffset offset) {}

    private final CsvOptions options;
    private boolean assumedUtc;

    Dates(CsvOptions options) {
        this.options = options;
    }

    /** Whether some TIMESTAMP had no offset, and no zone was given for it. */
    boolean assumedUtc() {
        return assumedUtc;
    }

    /** Whether it is one of the server's own dates with a zero month or day, which no calendar has. */
    static boolean hasZeros(String text) {
        return text.length() >= 10
                && (text.startsWith("00", 5) || text.startsWith("00", 8))
                && WITH_ZEROS.matcher(text).matches();
    }

    /** Whether it is a real date, spelt just as the server spells this column's values, that needs no zone. */
    static boolean fitsAsItIs(String text, TargetColumn column) {
        boolean sameShape = text.length() == SERVER_SHAPE.length()
                ? column.type().equals("datetime") && column.scale() <= 0
                : column.type().equals("date");
        return sameShape && inServerSpelling(text) != null;
    }

    /** What the text means in this order; null if nothing. Where the spelling shows the order, any order will do. */
    @Nullable
    Moment read(String text, DateOrder order) {
        if (text.length() > MAX_LENGTH) {
            return null;
        }
        LocalDateTime plain = inServerSpelling(text);
        if (plain != null) {
            return new Moment(plain, null);
        }
        Matcher parts = DATE_AND_TIME.matcher(tidy(text));
        if (!parts.matches()) {
            return null;
        }
        try {
            LocalTime time = parts.group("hour") == null
                    ? LocalTime.MIDNIGHT
                    : LocalTime.of(hour(parts), number(parts, "minute"), number(parts, "second"), nanos(parts));
            String zone = parts.group("zone");
            ZoneOffset offset =
                    zone == null ? null : Character.isLetter(zone.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(zone);
            return new Moment(date(parts, order).atTime(time), offset);
        } catch (DateTimeException | NumberFormatException impossible) {
            return null;
        }
    }

    /** The moment as the server should get it, on a connection in UTC. */
    String fit(Moment moment, TargetColumn column) {
        LocalDateTime time = moment.local();
        ZoneOffset offset = moment.offset();
        if (column.type().equals("date")) {
            if (!time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
                throw Misfit.wrong(
                        "has a time of day, which a date column does not keep",
                        "Remove the time, or make the column a DATETIME.");
            }
            return time.toLocalDate().toString();
        }
        requirePrecision(time.get(ChronoField.NANO_OF_SECOND), column);
        if (column.type().equals("timestamp")) {
            assumedUtc |= offset == null && options.timeZone() == null;
            time = time.minusSeconds((offset == null ? onlyOffset(time) : offset).getTotalSeconds());
            if (time.isBefore(FIRST_TIMESTAMP)) {
                throw Misfit.wrong(
                        "is before 1970, where a timestamp starts",
                        "Correct the value, or make the column a DATETIME.");
            }
        } else if (offset != null) {
            if (options.timeZone() == null && !offset.equals(ZoneOffset.UTC)) {
                throw Misfit.ambiguous(
                        "has an offset from UTC, which a datetime column does not keep",
                        "Give the %s that the column is in, such as UTC or Europe/Berlin.".formatted(Option.TIME_ZONE));
            }
            time = LocalDateTime.ofInstant(time.toInstant(offset), options.zone());
        }
        return SERVER.format(time) + fraction(time.get(ChronoField.NANO_OF_SECOND), column);
    }

    /** A time of day or a duration, as the server should get it. */
    static String time(String text, TargetColumn column) {
        Matcher parts = TIME.matcher(text.length() > MAX_LENGTH ? "" : tidy(text));
        if (!parts.matches()
                || hour(parts) < 0
                || hour(parts) > 838
                || number(parts, "minute") > 59
                || number(parts, "second") > 59) {
            throw Misfit.wrong("is not a time", "Write it like 14:30, 14:30:05 or 2:30 PM.");
        }
        requirePrecision(nanos(parts), column);
        return parts.group("sign") + hour(parts) + ":" + number(parts, "minute") + ":" + number(parts, "second")
                + fraction(nanos(parts), column);
    }

    private static String fraction(int nanos, TargetColumn column) {
        return column.scale() > 0
                ? "." + Integer.toString(1_000_000_000 + nanos).substring(1, 1 + column.scale())
                : "";
    }

    /** Most large files have only such dates, and the general pattern takes several times as long. */
    private static @Nullable LocalDateTime inServerSpelling(String text) {
        boolean hasTime = text.length() == SERVER_SHAPE.length();
        if (!hasTime && text.length() != SERVER_SHAPE.indexOf(' ')) {
            return null;
        }
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if ((c >= '0' && c <= '9' ? '0' : c) != SERVER_SHAPE.charAt(i)) {
                return null;
            }
        }
        try {
            LocalDate date = LocalDate.of(Integer.parseInt(text, 0, 4, 10), twoDigits(text, 5), twoDigits(text, 8));
            return hasTime
                    ? date.atTime(twoDigits(text, 11), twoDigits(text, 14), twoDigits(text, 17))
                    : date.atStartOfDay();
        } catch (DateTimeException impossible) {
            return null;
        }
    }

    private static int twoDigits(String text, int from) {
        return Integer.parseInt(text, from, from + 2, 10);
    }

    private LocalDate date(Matcher parts, DateOrder order) {
        String compact = parts.group("compact");
        if (compact != null) {
            return LocalDate.parse(compact, DateTimeFormatter.BASIC_ISO_DATE);
        }
        String a = parts.group("a");
        String b = parts.group("b");
        String c = parts.group("c");
        if (Character.isLetter(a.charAt(0))) {
            return date(c, a, b);
        }
        if (a.length() == 4 || (order == DateOrder.YMD && c.length() <= 2)) {
            return date(a, b, c);
        }
        // Nobody puts the month first between dots.
        boolean dayFirst = order == DateOrder.DMY
                || Character.isLetter(b.charAt(0))
                || (options.dateOrder() == null && parts.group("separator").startsWith("."));
        if (!dayFirst && order == DateOrder.YMD) {
            throw new DateTimeException("The year is last");
        }
        return dayFirst ? date(c, b, a) : date(c, a, b);
    }

    private LocalDate date(String year, String month, String day) {
        return LocalDate.of(year(year), month(month), Integer.parseInt(day));
    }

    private int year(String digits) {
        Integer start = options.centuryStart();
        if (digits.length() == 4) {
            return Integer.parseInt(digits);
        }
        if (digits.length() != 2) {
            throw new DateTimeException("Not a year");
        }
        if (start == null) {
            throw Misfit.ambiguous(
                    "has a year of two digits",
                    "Give the earliest year that is meant, such as %s 1950. If the year comes first, add %s ymd."
                            .formatted(Option.CENTURY_START, Option.DATE_ORDER));
        }
        return start + Math.floorMod(Integer.parseInt(digits) - start, 100);
    }

    private static int month(String text) {
        for (Month month : Month.values()) {
            if (month.name().regionMatches(true, 0, text, 0, text.length())) {
                return month.getValue();
            }
        }
        return Integer.parseInt(text);
    }

    private ZoneOffset onlyOffset(LocalDateTime time) {
        List<ZoneOffset> offsets = options.zone().getRules().getValidOffsets(time);
        if (offsets.size() != 1) {
            throw Misfit.ambiguous(
                    "falls in the hour when the clocks change in " + options.zone(),
                    "Write its offset after it, like +01:00.");
        }
        return offsets.get(0);
    }

    private static void requirePrecision(int nanos, TargetColumn column) {
        if (nanos != 0 && BigDecimal.valueOf(nanos, 9).stripTrailingZeros().scale() > column.scale()) {
            throw Misfit.wrong(
                    "has finer fractions of a second than %s keeps".formatted(column.declaration()),
                    "Round it in the file, or give the column more digits.");
        }
    }

    /** -1 if there is no such hour. */
    private static int hour(Matcher parts) {
        int hour = number(parts, "hour");
        String half = parts.group("half");
        if (half == null) {
            return hour;
        }
        return hour > 12 ? -1 : hour % 12 + (half.equals("p") ? 12 : 0);
    }

    private static int nanos(Matcher parts) {
        String fraction = parts.group("fraction");
        return fraction == null ? 0 : Integer.parseInt(fraction + "0".repeat(9 - fraction.length()));
    }

    private static int number(Matcher parts, String group) {
        String digits = parts.group(group);
        return digits == null ? 0 : Integer.parseInt(digits);
    }

    /** In lower case, with single spaces, and with the words of Chinese, Japanese, Korean and Hungarian programs replaced. */
    private static String tidy(String text) {
        String tidy = SPACES.matcher(Normalizer.normalize(text, Normalizer.Form.NFKC))
                .replaceAll(" ")
                .toLowerCase(Locale.ROOT);
        tidy = EAST_ASIAN_DATE.matcher(tidy).replaceFirst("$1-$2-$3 ").strip();
        tidy = EAST_ASIAN_CLOCK
                .matcher(tidy)
                .replaceFirst(clock -> clock.group(1) + ":" + padded(clock.group(2)) + ":" + padded(clock.group(3)));
        return HALF_BEFORE_CLOCK.matcher(tidy).replaceFirst(half -> half.group(1) == null ? "$2 pm" : "$2 am");
    }

    private static String padded(@Nullable String digits) {
        return Strings.padStart(Strings.nullToEmpty(digits), 2, '0');
    }
}
