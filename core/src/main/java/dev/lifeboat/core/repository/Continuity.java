package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Units;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Compares a backup with the one before it, by their manifests alone, to tell whether both are of the same data. */
final class Continuity {
    private static final Pattern SERVER_UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final double NEARLY_ALL = 0.9;
    private static final double ROWS_OF_A_REPLICA = 0.6;

    /** A logical backup without rows has one script and its directory. */
    private static final int OBJECTS_WITHOUT_ROWS = 2;

    private Continuity() {}

    /** Empty if {@code next} carries on from {@code previous}; else why not, as the rest of a sentence about it. */
    static Optional<String> breach(Manifest next, Manifest previous) {
        Coverage now = next.coverage();
        Coverage before = previous.coverage();
        boolean sameKind = next.kind() == previous.kind();
        if (!isSameServer(next, previous) && !hasSameData(next, previous)) {
            return Optional.of("is of another server, with other data");
        }
        if (now != null && !now.selection().isEmpty() && !selectsAllOf(next, now, previous)) {
            return Optional.of("is of another selection of tables");
        }
        if (now != null && before != null) {
            // The two kinds count and name tables differently.
            if (sameKind ? now.tables() * 2L < before.tables() : now.tables() == 0 && before.tables() > 0) {
                return Optional.of(
                        "has %s instead of %d".formatted(Units.count(now.tables(), "table"), before.tables()));
            }
            if (sameKind && before.names().shareIn(now.names()) < 0.5) {
                return Optional.of("lacks most of the earlier tables");
            }
        }
        return sameKind ? lostBytes(next, previous) : Optional.empty();
    }

    /** The part of {@link #breach} that goes by size. An increment has none to compare. */
    static Optional<String> lostBytes(Manifest next, Manifest previous) {
        if (next.isIncrement() || previous.isIncrement()) {
            return Optional.empty();
        }
        long now = bytes(next, previous);
        long before = bytes(previous, next);
        boolean emptied = hasNoRows(next) && !hasNoRows(previous);
        return emptied || (now * 2 < before && before - now > Units.KIB)
                ? Optional.of("holds %s of data instead of %s".formatted(Units.size(now), Units.size(before)))
                : Optional.empty();
    }

    /** A stream or a piped backup does not say whose it is, so there the series has to be believed. */
    private static boolean isSameServer(Manifest next, Manifest previous) {
        if (next.server().isEmpty() || previous.server().isEmpty()) {
            return true;
        }
        return (next.coverage() != null && previous.coverage() != null)
                ? next.coverage().instance().equals(previous.coverage().instance())
                : next.server().equals(previous.server());
    }

    /** As after a failover, or a restore onto a new machine. */
    private static boolean hasSameData(Manifest next, Manifest previous) {
        Set<String> origins = gtidOrigins(previous);
        if (!origins.isEmpty() && gtidOrigins(next).containsAll(origins)) {
            return true;
        }
        Coverage now = next.coverage();
        Coverage before = previous.coverage();
        if (now == null || before == null) {
            return false;
        }
        boolean sameRows = hasNoRows(previous)
                || (!before.rows().equals(Sketch.EMPTY) && before.rows().shareIn(now.rows()) > ROWS_OF_A_REPLICA);
        if (next.kind() != previous.kind()) {
            return sameRows;
        }
        return sameRows
                && before.names().shareIn(now.names()) >= NEARLY_ALL
                && (next.isIncrement()
                        || previous.isIncrement()
                        || bytes(next, previous) >= NEARLY_ALL * bytes(previous, next));
    }

    /** Without coverage nothing says what the earlier backup selected, so the new one has to be about as large. */
    private static boolean selectsAllOf(Manifest next, Coverage now, Manifest previous) {
        if (next.kind() != previous.kind()) {
            return false;
        }
        return previous.coverage() != null
                ? now.selectsAllOf(previous.coverage())
                : next.rawBytes() >= NEARLY_ALL * previous.rawBytes()
                        && next.objects() >= NEARLY_ALL * previous.objects();
    }

    private static boolean hasNoRows(Manifest backup) {
        Coverage coverage = backup.coverage();
        return coverage == null
                ? backup.kind() == Manifest.Kind.LOGICAL && backup.objects() <= OBJECTS_WITHOUT_ROWS
                : Objects.equals(coverage.bytes(), 0L);
    }

    /** By the best measure that both backups have. */
    private static long bytes(Manifest backup, Manifest other) {
        Long data = backup.coverage() == null || other.coverage() == null
                ? null
                : backup.coverage().bytes();
        return data == null ? backup.rawBytes() : data;
    }

    /** The MySQL servers whose transactions it holds. MariaDB's GTIDs have only small numbers, which many share. */
    private static Set<String> gtidOrigins(Manifest backup) {
        Manifest.Binlog binlog =
                backup.source() == null ? null : backup.source().binlog();
        return SERVER_UUID
                .matcher(binlog == null ? "" : binlog.gtids())
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toSet());
    }
}
