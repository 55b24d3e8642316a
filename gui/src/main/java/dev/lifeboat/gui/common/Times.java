package dev.lifeboat.gui.common;

import dev.lifeboat.core.job.Units;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Times as the app shows them: always in this machine's zone. */
public final class Times {
    private Times() {}

    /** With the year where it could be taken for another. */
    public static String second(Instant time) {
        boolean recent = Duration.between(time, Instant.now()).abs().toDays() < 180;
        return format(recent ? "EEE d MMM, HH:mm:ss" : "d MMM yyyy, HH:mm:ss", time);
    }

    public static String minute(Instant time) {
        return format("d MMM yyyy, HH:mm", time);
    }

    public static String format(String pattern, Instant time) {
        return DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH).format(time.atZone(ZoneId.systemDefault()));
    }

    /** Such as {@code 5 hours ago}. */
    public static String ago(Instant time, Instant now) {
        Duration age = Duration.between(time, now);
        return age.toMinutes() < 1 ? "just now" : span(age) + " ago";
    }

    /** In the one unit that says most. */
    public static String span(Duration length) {
        if (length.toDays() >= 2) {
            return Units.count(length.toDays(), "day");
        }
        if (length.toHours() >= 1) {
            return Units.count(length.toHours(), "hour");
        }
        return length.toMinutes() >= 1
                ? Units.count(length.toMinutes(), "minute")
                : Units.count(length.toSeconds(), "second");
    }
}
