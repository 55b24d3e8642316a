package dev.lifeboat.core.server;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which server this is.
 *
 * @param text as {@code VERSION()} gives it, such as {@code 10.11.6-MariaDB-log}
 */
public record ServerVersion(Flavour flavour, int major, int minor, int patch, String text) {
    private static final Pattern NUMBERS =
            Pattern.compile("(?:5\\.5\\.5-(?=\\d+\\.))?(\\d{1,4})\\.(\\d{1,4})(?:\\.(\\d{1,4}))?");

    /** Percona Server, RDS, Aurora and Cloud SQL count as the product that they are built on. */
    public enum Flavour {
        MYSQL("MySQL"),
        MARIADB("MariaDB");

        private final String title;

        Flavour(String title) {
            this.title = title;
        }

        public String title() {
            return title;
        }

        /** As a repository spells it. */
        public String key() {
            return name().toLowerCase(Locale.ROOT);
        }

        public static Flavour ofKey(String key) {
            return key.equals(MARIADB.key()) ? MARIADB : MYSQL;
        }
    }

    public static ServerVersion parse(String text) {
        Matcher numbers = NUMBERS.matcher(text);
        if (!numbers.lookingAt()) {
            throw Failure.failed(
                    Subject.SERVER,
                    "'%s' is not the version of a MySQL or MariaDB server.".formatted(text),
                    "Use MySQL 5.7 or later, or MariaDB 10.5 or later.");
        }
        return new ServerVersion(
                text.toLowerCase(Locale.ROOT).contains("mariadb") ? Flavour.MARIADB : Flavour.MYSQL,
                Integer.parseInt(numbers.group(1)),
                Integer.parseInt(numbers.group(2)),
                numbers.group(3) == null ? 0 : Integer.parseInt(numbers.group(3)),
                text);
    }

    public boolean mariaDb() {
        return flavour == Flavour.MARIADB;
    }

    public boolean mysql() {
        return flavour == Flavour.MYSQL;
    }

    public boolean mysqlAtLeast(int major, int minor, int patch) {
        return mysql() && number() >= number(major, minor, patch);
    }

    public boolean mariaDbAtLeast(int major, int minor, int patch) {
        return mariaDb() && number() >= number(major, minor, patch);
    }

    /** The statement that lists the sources from which the server replicates. */
    public String showReplicaStatus() {
        return mariaDb()
                ? "SHOW ALL SLAVES STATUS"
                : mysqlAtLeast(8, 0, 22) ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS";
    }

    /** As a versioned comment spells it: 80402 for 8.4.2. */
    public int number() {
        return number(major, minor, patch);
    }

    /** Such as {@code MySQL 8.4.2}. */
    @Override
    public String toString() {
        return flavour.title() + " " + major + "." + minor + "." + patch;
    }

    private static int number(int major, int minor, int patch) {
        return major * 10_000 + minor * 100 + Math.min(patch, 99);
    }
}
