package dev.lifeboat.core.binlog.replay;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the times that users give for a place in the binary logs. */
public final class TimeText {
    private static final Pattern TIME =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[Tt ](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?) ?(.*))?");
    private static final Pattern AGO = Pattern.compile("(?i)(\\d{1,9} ?(min|s|m|h|d|w) ?)+");
    private static final String REMEDY =
            "Write a time like 2026-03-01T14:30:00Z, '2026-03-01 15:30:00+01:00' or '2026-03-01 15:30:00 Europe/Berlin', or 2h for two hours ago.";

    private TimeText() {}

    /** For looking, where a wrong guess does no harm: a time without a zone is taken as local, with a note. */
    public static Instant parseLeniently(String text, ZoneId local, Job job) {
        return parse(text.strip(), job.clock(), () -> {
                    job.note("'%s' is read as local time, in %s.".formatted(text, local));
                    return local;
                })
                .orElseThrow(() -> Failure.usage("'%s' is not a time.".formatted(text), REMEDY));
    }

    /** Empty if it does not look like a time. Refuses one without a zone. */
    static Optional<Instant> parse(String text, Clock clock) {
        return parse(text, clock, () -> {
            throw Failure.usage("'%s' has no time zone, and a guess could be hours off.".formatted(text), REMEDY);
        });
    }

    private static Optional<Instant> parse(String text, Clock clock, Supplier<ZoneId> unstated) {
        if (AGO.matcher(text).matches()) {
            return Optional.of(clock.instant().minus(Units.parseDuration(text)).truncatedTo(ChronoUnit.SECONDS));
        }
        Matcher parts = TIME.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        try {
            LocalDateTime local =
                    LocalDateTime.parse(parts.group(1) + "T" + Objects.requireNonNullElse(parts.group(2), "00:00"));
            String stated = Objects.requireNonNullElse(parts.group(3), "").replaceFirst("(?<=.)\\[.*]$", "");
            ZoneId zone = stated.isEmpty() ? unstated.get() : ZoneId.of(stated.equals("z") ? "Z" : stated);
            List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
            if (offsets.size() != 1) {
                throw Failure.usage(
                        "'%s' %s, because the clocks change then."
                                .formatted(text, offsets.isEmpty() ? "does not exist" : "happens twice"),
                        "Give the time with its offset, such as +01:00.");
            }
            return Optional.of(local.toInstant(offsets.get(0)));
        } catch (DateTimeException e) {
            throw Failure.usage("'%s' is not a time in a known zone.".formatted(text), REMEDY)
                    .because(e);
        }
    }
}
