package dev.lifeboat.core.repository;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What tells one installation of a server from another. Each part is a hash, or empty if it is unknown.
 *
 * @param address of MySQL's UUID; of MariaDB's name, port, id and data directory; for a pipe, of the options that led to it
 * @param installed of when its system tables were created, which an account may not be allowed to see
 * @param oldestTable of when the oldest of the sampled tables was created
 */
public record Installation(String address, String installed, String oldestTable) {
    public Installation {
        Stream.of(address, installed, oldestTable).forEach(Objects::requireNonNull);
    }

    public static Installation of(String address, String installed, String oldestTable) {
        return new Installation(hash(address), hash(installed), hash(oldestTable));
    }

    /** Empty if both have one address, as twin containers do, and nothing else says whether they are the same. */
    Optional<Boolean> isSameAs(Installation other) {
        if (!address.equals(other.address)) {
            return Optional.of(false);
        }
        if (!installed.isEmpty() && !other.installed.isEmpty()) {
            return Optional.of(installed.equals(other.installed));
        }
        return oldestTable.equals(other.oldestTable) ? Optional.of(true) : Optional.empty();
    }

    private static String hash(String text) {
        return text.isEmpty() ? "" : Layout.sha256(text.getBytes(UTF_8)).substring(0, 16);
    }
}
