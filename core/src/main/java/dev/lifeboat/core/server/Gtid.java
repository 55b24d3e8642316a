package dev.lifeboat.core.server;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A transaction's name.
 *
 * @param source MySQL's {@code uuid} or {@code uuid:tag}; MariaDB's {@code domain-server}
 */
public record Gtid(String source, long number, boolean mariaDb) {
    private static final Pattern MYSQL =
            Pattern.compile("([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?::[a-z_]\\w{0,31})?):(\\d{1,18})");
    private static final Pattern MARIADB = Pattern.compile("(\\d{1,10}-\\d{1,10})-(\\d{1,18})");

    public static Optional<Gtid> parse(String text) {
        String spelling = text.strip().toLowerCase(Locale.ROOT);
        boolean mariaDb = !spelling.contains(":");
        Matcher found = (mariaDb ? MARIADB : MYSQL).matcher(spelling);
        return found.matches()
                ? Optional.of(new Gtid(found.group(1), Long.parseLong(found.group(2)), mariaDb))
                : Optional.empty();
    }

    /** MariaDB's {@code domain}, or the whole of MySQL's source: the scope within which numbers count up. */
    public String sequence() {
        return mariaDb ? source.substring(0, source.indexOf('-')) : source;
    }

    /** The server that first committed it: MariaDB's {@code server_id}, or MySQL's UUID. */
    public String origin() {
        return mariaDb ? source.substring(source.indexOf('-') + 1) : source.split(":", -1)[0];
    }

    public boolean isTagged() {
        return source.contains(":");
    }

    @Override
    public String toString() {
        return source + (mariaDb ? "-" : ":") + number;
    }
}
