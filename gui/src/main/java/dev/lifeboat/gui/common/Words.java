package dev.lifeboat.gui.common;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Units;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Figures and lists as the app writes them. */
public final class Words {
    private static final int NAMED = 3;

    private Words() {}

    public static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    /** Such as {@code a, b, c and 12 more}. */
    public static String some(Collection<?> all) {
        List<String> parts =
                all.stream().limit(NAMED).map(Object::toString).collect(Collectors.toCollection(ArrayList::new));
        if (all.size() > NAMED) {
            parts.add(number(all.size() - NAMED) + " more");
        }
        return and(parts);
    }

    public static String and(List<String> parts) {
        return parts.size() < 2
                ? String.join("", parts)
                : String.join(", ", parts.subList(0, parts.size() - 1)) + " and " + parts.get(parts.size() - 1);
    }

    /** At most {@code most} of them, a line each. */
    public static String bullets(List<String> lines, int most) {
        if (lines.size() == 1) {
            return lines.get(0);
        }
        String shown = lines.stream().limit(most).map(line -> "•  " + line).collect(Collectors.joining("\n"));
        return lines.size() > most ? shown + "\nAnd %s more.".formatted(number(lines.size() - most)) : shown;
    }

    public static String omission(Event.Omission omission) {
        return "Left out or inexact: %s: %s".formatted(omission.object(), omission.reason());
    }

    /** A server setting's value, with a number of bytes made readable. */
    public static String settingValue(String name, String value) {
        boolean bytes = name.matches(".*(_size|log_capacity|_packet)") && value.matches("[0-9]{1,18}");
        return bytes ? Units.size(Long.parseLong(value)) : value;
    }
}
