package dev.lifeboat.core.job;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes, durations and counts as people write them. */
public final class Units {
    public static final int KIB = 1 << 10;
    public static final int MIB = 1 << 20;
    public static final long GIB = 1L << 30;

    private static final String PREFIXES = "KMGTP";
    private static final Pattern SIZE = Pattern.compile("(\\d{1,19}(?:\\.\\d{1,9})?) ?(?:([KMGTP])I?)?B?(?:/S)?");
    private static final Pattern DURATION_PART = Pattern.compile("\\G ?(\\d{1,9}) ?(ms|min|s|m|h|d|w)");

    private Units() {}

    /** Reads {@code 512}, {@code 64k}, {@code 10MB} or {@code 1.5GiB}. Every prefix is a power of 1,024. */
    public static long parseSize(String text) {
        Matcher size = SIZE.matcher(text.strip().toUpperCase(Locale.ROOT));
        if (size.matches()) {
            int power = size.group(2) == null ? 0 : PREFIXES.indexOf(size.group(2)) + 1;
            BigDecimal bytes = new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(1L << (10 * power)));
            if (bytes.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) <= 0) {
                return bytes.longValue();
            }
        }
        throw Failure.usage("'%s' is not a size.".formatted(text), "Write it like 512K, 10M or 1.5G.");
    }

    /** Reads {@code 90s}, {@code 26h}, {@code 7d} or {@code 1h30m}. A bare number could mean anything: it is refused. */
    public static Duration parseDuration(String text) {
        String spelling = text.strip().toLowerCase(Locale.ROOT);
        Matcher part = DURATION_PART.matcher(spelling);
        Duration sum = Duration.ZERO;
        int end = 0;
        while (part.find()) {
            sum = sum.plus(unit(part.group(2)).multipliedBy(Long.parseLong(part.group(1))));
            end = part.end();
        }
        if (end == 0 || end < spelling.length()) {
            throw Failure.usage("'%s' is not a duration.".formatted(text), "Write it like 90s, 1h30m, 26h or 7d.");
        }
        return sum;
    }

    public static String size(long bytes) {
        if (bytes < KIB) {
            return bytes + " B";
        }
        int power = Math.min((63 - Long.numberOfLeadingZeros(bytes)) / 10, PREFIXES.length());
        double scaled = bytes / (double) (1L << (10 * power));
        return String.format(Locale.ROOT, "%.1f %siB", scaled, PREFIXES.charAt(power - 1));
    }

    /** The two largest units, such as {@code 3m 20s}; tenths below ten seconds. */
    public static String duration(Duration time) {
        if (time.toDays() > 0) {
            return time.toDays() + "d " + time.toHoursPart() + "h";
        }
        if (time.toHours() > 0) {
            return time.toHours() + "h " + time.toMinutesPart() + "m";
        }
        if (time.toMinutes() > 0) {
            return time.toMinutes() + "m " + time.toSecondsPart() + "s";
        }
        return time.toSeconds() >= 10
                ? time.toSeconds() + "s"
                : String.format(Locale.ROOT, "%.1fs", time.toMillis() / 1000.0);
    }

    /** {@code 1 table} or {@code 1,200 tables}, for nouns whose plural adds an s. */
    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    private static Duration unit(String name) {
        return switch (name) {
            case "ms" -> Duration.ofMillis(1);
            case "s" -> Duration.ofSeconds(1);
            case "m", "min" -> Duration.ofMinutes(1);
            case "h" -> Duration.ofHours(1);
            case "d" -> Duration.ofDays(1);
            default -> Duration.ofDays(7);
        };
    }
}
