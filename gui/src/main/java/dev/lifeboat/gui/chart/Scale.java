package dev.lifeboat.gui.chart;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The range of an axis, with ticks at round values. */
public record Scale(double lower, double upper, List<Tick> ticks) {
    public record Tick(double value, String label) {}

    private static final int MOST_STEPS = 3;
    private static final long DAY = 86_400;
    private static final List<Long> TIME_STEPS = List.of(
            1L, 2L, 5L, 10L, 15L, 30L, 60L, 120L, 300L, 600L, 900L, 1800L, 3600L, 7200L, 10_800L, 21_600L, 43_200L);

    /** From 0 to a round number that is at least {@code most}. */
    public static Scale ofCount(long most) {
        return fromZero(most, 1, 1, "");
    }

    /** The same in the unit that suits the size, followed by {@code suffix}. */
    public static Scale ofBytes(long most, String suffix) {
        List<String> units = List.of(" B", " KiB", " MiB", " GiB", " TiB");
        int power = Math.min(units.size() - 1, (63 - Long.numberOfLeadingZeros(Math.max(most, 1))) / 10);
        return fromZero(most, Math.pow(1024, power), power == 0 ? 1 : 0.5, units.get(power) + suffix);
    }

    /** In seconds since the epoch, with at most {@code mostTicks} at round times of the zone's clocks. */
    public static Scale ofTime(Instant from, Instant until, int mostTicks, ZoneId zone) {
        long lower = from.getEpochSecond();
        long upper = Math.max(until.getEpochSecond(), lower + 1);
        long least = (upper - lower) / mostTicks + 1;
        long step =
                TIME_STEPS.stream().filter(each -> each >= least).findFirst().orElse((least / DAY + 1) * DAY);
        List<Tick> ticks = new ArrayList<>();
        for (LocalDateTime time = LocalDate.ofInstant(from, zone).atStartOfDay();
                time.atZone(zone).toEpochSecond() <= upper;
                time = time.plusSeconds(step)) {
            long second = time.atZone(zone).toEpochSecond();
            if (second >= lower) {
                String pattern = time.toLocalTime().toSecondOfDay() == 0 ? "d MMM" : step < 60 ? "HH:mm:ss" : "HH:mm";
                ticks.add(new Tick(
                        (double) second,
                        DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH).format(time)));
            }
        }
        return new Scale((double) lower, (double) upper, ticks);
    }

    /** 0 at the lower end, and 1 at the upper. */
    public double fraction(double value) {
        return Math.max(0, Math.min(1, (value - lower) / (upper - lower)));
    }

    private static Scale fromZero(long most, double unit, double finest, String suffix) {
        double least = Math.max(finest, most / unit / MOST_STEPS);
        double magnitude = Math.pow(10, Math.floor(Math.log10(least)));
        double step = Stream.of(1, 2, 5, 10)
                .map(factor -> factor * magnitude)
                .filter(each -> each >= least)
                .findFirst()
                .orElseThrow();
        int steps = (int) Math.max(1, Math.ceil(most / unit / step));
        List<Tick> ticks = IntStream.rangeClosed(0, steps)
                .mapToObj(i -> new Tick(
                        i * step * unit,
                        i == 0 ? "0" : String.format(Locale.ROOT, step < 1 ? "%.1f%s" : "%,.0f%s", i * step, suffix)))
                .toList();
        return new Scale(0, steps * step * unit, ticks);
    }
}
