package dev.lifeboat.core.binlog;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A transaction's name.
 *
 * @param source MySQL's {@code uuid} or {@code uuid:tag}; MariaDB's {@code domain-server}
 */
record Gtid(String source, long number, boolean mariaDb) {
    private static final Pattern MYSQL =
            Pattern.compile("([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?::[a-z_]\\w{0,31})?):(\\d{1,18})");
    private static final Pattern MARIADB = Pattern.compile("(\\d{1,10}-\\d{1,10})-(\\d{1,18})");

    static Optional<Gtid> parse(String text) {
        String spelling = text.strip().toLowerCase(Locale.ROOT);
        boolean mariaDb = !spelling.contains(":");
        Matcher found = (mariaDb ? MARIADB : MYSQL).matcher(spelling);
        return found.matches()
                ? Optional.of(new Gtid(found.group(1), Long.parseLong(found.group(2)), mariaDb))
                : Optional.empty();
    }

    /** Whether a server that reports this GTID set or, for MariaDB, this position has executed it. */
    boolean isIn(String executed) {
        for (String part : executed.toLowerCase(Locale.ROOT).split("\\s*,\\s*", -1)) {
            if (mariaDb ? parse(part).filter(this::isNoLaterThan).isPresent() : isInRanges(part.strip())) {
                return true;
            }
        }
        return false;
    }

    @Override
    public String toString() {
        return source + (mariaDb ? "-" : ":") + number;
    }

    private boolean isNoLaterThan(Gtid other) {
        return other.source.startsWith(source.substring(0, source.indexOf('-') + 1)) && number <= other.number;
    }

    /** In {@code uuid:1-5:9:tag:1-3}, a tag applies to the ranges after it. */
    private boolean isInRanges(String ranges) {
        String[] items = ranges.split(":", -1);
        String current = items[0];
        for (int i = 1; i < items.length; i++) {
            if (!items[i].matches("\\d{1,18}(-\\d{1,18})?")) {
                current = items[0] + ":" + items[i];
            } else if (current.equals(source)) {
                String[] ends = items[i].split("-", -1);
                if (Long.parseLong(ends[0]) <= number && number <= Long.parseLong(ends[ends.length - 1])) {
                    return true;
                }
            }
        }
        return false;
    }
}
