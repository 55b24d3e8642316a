package dev.lifeboat.core.server;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.sql.Words;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which server this is.
 *
 * @param text as {@code VERSION()} gives it, such as {@code 10.11.6-MariaDB-log}
 */
public record ServerVersion(Flavour flavour, int major, int minor, int patch, String text) implements Words.Version {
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

        public static Flavour ofVersion(String text) {
            return text.toLowerCase(Locale.ROOT).contains("mariadb") ? MARIADB : MYSQL;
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
                Flavour.ofVersion(text),
                Integer.parseInt(numbers.group(1)),
                Integer.parseInt(numbers.group(2)),
                numbers.group(3) == null ? 0 : Integer.parseInt(numbers.group(3)),
                text);
    }

    public boolean has(Capability capability) {
        return capability.isIn(this);
    }

    /** Such as {@code 8.4}. */
    public String series() {
        return major + "." + minor;
    }

    /** Whether the make, the major and the minor version are the same. */
    public boolean isSameSeries(ServerVersion other) {
        return flavour == other.flavour && major == other.major && minor == other.minor;
    }

    /** Whether this server is of the same make as {@code origin}, and of its series or a later one. */
    public boolean canUpgradeFrom(ServerVersion origin) {
        return flavour == origin.flavour && number(major, minor, 0) >= number(origin.major, origin.minor, 0);
    }

    /**
     * Whether the server runs what a versioned comment holds.
     *
     * @param mariaDbOnly whether the comment opens with {@code M!}
     * @param number the comment's version, or 0 if it has none
     */
    @Override
    public boolean runsComment(boolean mariaDbOnly, int number) {
        // MariaDB ignores comments for MySQL 5.7 and later, although its own number is higher.
        boolean forOthers = flavour == Flavour.MARIADB
                ? !mariaDbOnly && number >= number(5, 7, 0) && number < number(10, 0, 0)
                : mariaDbOnly;
        return !forOthers && number <= number();
    }

    /** The status of an event that has arrived by replication. */
    public String disableOnReplica() {
        return has(Capability.DISABLE_ON_REPLICA) ? "DISABLE ON REPLICA" : "DISABLE ON SLAVE";
    }

    /** The statement that gives the position of the binary log. */
    public String showBinlogStatus() {
        return has(Capability.BINARY_LOG_KEYWORDS) ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS";
    }

    /** The statement that lists the sources from which the server replicates. */
    public String showReplicaStatus() {
        return has(Capability.NAMED_REPLICATION_CONNECTIONS)
                ? "SHOW ALL SLAVES STATUS"
                : has(Capability.REPLICA_KEYWORDS) ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS";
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

    static int number(int major, int minor, int patch) {
        return major * 10_000 + minor * 100 + Math.min(patch, 99);
    }
}
