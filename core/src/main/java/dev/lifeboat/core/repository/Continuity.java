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
    static final String OTHER_SELECTION = "is of another selection of tables, or its account cannot see them all";

    private static final Pattern SERVER_UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final double NEARLY_ALL = 0.9;
    private static final double MOST = 0.8;
    private static final double HARDLY_ANY = 0.25;

    /** A loss of fewer sampled rows is everyday traffic in a small table. */
    private static final int FEW_ROWS = 100;

    /** A logical backup without rows has one script and its directory. */
    private static final int OBJECTS_WITHOUT_ROWS = 2;

    private Continuity() {}

    /** Empty if {@code next} carries on from {@code previous}; else why not, as the rest of a sentence about it. */
    static Optional<String> breach(Manifest next, Manifest previous) {
        Coverage now = next.coverage();
        Coverage before = previous.coverage();
        boolean sameKind = next.kind() == previous.kind();
        if (next.isFiltered() && !previous.isFiltered()) {
            return Optional.of("is filtered");
        }
        if (!isSameServer(next, previous) && !hasSameData(next, previous)) {
            return Optional.of("is of another server, with other data");
        }
        if (now != null && !now.selection().isEmpty() && (!sameKind || (before != null && !now.selectsAllOf(before)))) {
            return Optional.of(OTHER_SELECTION);
        }
        if (now != null && before != null) {
            // The two kinds count and name tables differently.
            if (sameKind ? now.tables() * 2L < before.tables() : now.tables() == 0 && before.tables() > 0) {
                return Optional.of(
                        "has %s instead of %d".formatted(Units.count(now.tables(), "table"), before.tables()));
            }
            if (sameKind && before.names().shareIn(now.names()).orElse(1) < HARDLY_ANY) {
                return Optional.of("lacks most of the earlier tables");
            }
            // The files of a table do not shrink when its rows are deleted.
            int rows = now.rows().members();
            int rowsBefore = before.rows().members();
            if (next.kind() == Manifest.Kind.PHYSICAL
                    && rows >= 0
                    && rows * 2L < rowsBefore
                    && (rows == 0 || rowsBefore - rows > FEW_ROWS)) {
                return Optional.of("has lost most of its rows");
            }
        }
        return sameKind ? lostBytes(next, previous) : Optional.empty();
    }

    /** The part of {@link #breach} that goes by size. A physical increment has none to compare. */
    static Optional<String> lostBytes(Manifest next, Manifest previous) {
        if (next.holdsOnlyChanges() || previous.holdsOnlyChanges()) {
            return Optional.empty();
        }
        long now = bytes(next, previous);
        long before = bytes(previous, next);
        if (hasNoRows(next) && !hasNoRows(previous)) {
            return Optional.of("holds no rows");
        }
        long slack = Units.KIB;
        Long data = next.coverage() == null ? null : next.coverage().bytes();
        if (next.kind() == Manifest.Kind.PHYSICAL && data != null && previous.coverage() == null) {
            // The server's own files and its log take about as much in both.
            before -= now - data;
            now = data;
            slack = Units.MIB;
        }
        return (now * 2 < before && before - now > slack)
                ? Optional.of("holds %s of data instead of %s".formatted(Units.size(now), Units.size(before)))
                : Optional.empty();
    }

    private static boolean isSameServer(Manifest next, Manifest previous) {
        Coverage now = next.coverage();
        Coverage before = previous.coverage();
        if (next.server().isEmpty() || previous.server().isEmpty()) {
            // A piped backup does not say whose it is. All that can show is a contradiction.
            boolean otherOptions = next.server().equals(previous.server())
                    && now != null
                    && before != null
                    && !now.server().equals(before.server());
            boolean behind = next.physical() != null
                    && previous.physical() != null
                    && !next.holdsOnlyChanges()
                    && next.physical().toLsn() < previous.physical().toLsn();
            return !otherOptions && !behind;
        }
        if (now == null || before == null) {
            return next.server().equals(previous.server());
        }
        return now.server()
                .isSameAs(before.server())
                .orElseGet(() -> before.rows().shareIn(now.rows()).orElse(0) > HARDLY_ANY);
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
        boolean sameRows =
                hasNoRows(previous) || before.rows().shareIn(now.rows()).orElse(0) >= MOST;
        if (next.kind() != previous.kind()) {
            return sameRows;
        }
        return sameRows
                && now.tables() >= NEARLY_ALL * before.tables()
                && (next.holdsOnlyChanges()
                        || previous.holdsOnlyChanges()
                        || bytes(next, previous) >= NEARLY_ALL * bytes(previous, next));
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
