package dev.lifeboat.cli.output;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.lifeboat.core.job.Failure;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Small pieces of text that many commands print. */
public final class Text {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    private Text() {}

    /** In UTC, so that it means the same in every log and runbook. */
    public static String time(Instant instant) {
        return TIME.format(instant);
    }

    /** A cell of a row, cut short. */
    public static String cell(@Nullable String value) {
        return value == null ? "NULL" : "'" + Ascii.truncate(value, 40, "...") + "'";
    }

    public static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    /** The cause and the remedy, a line each, then any clean-up that failed too. */
    public static String failure(Failure failure, boolean stackTrace) {
        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text);
        out.println("Error: " + failure.problem());
        if (!failure.remedy().isEmpty()) {
            out.println(failure.remedy());
        }
        failure.aftermath().forEach(also -> out.println("Also: " + also.problem() + " " + also.remedy()));
        if (stackTrace) {
            failure.printStackTrace(out);
        }
        return printable(text.toString());
    }

    /** Spells out control characters but tab and newline: names come from a database, and must not steer a terminal. */
    public static String printable(String text) {
        StringBuilder safe = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isISOControl(c) && c != '\n' && c != '\t') {
                safe.append("\\x%02x".formatted((int) c));
            } else {
                safe.append(c);
            }
        }
        return safe.toString();
    }

    public static String oneLine(String text) {
        return CharMatcher.javaIsoControl().matchesNoneOf(text)
                ? text
                : printable(text).replace("\n", "\\n").replace("\t", "\\t");
    }
}
