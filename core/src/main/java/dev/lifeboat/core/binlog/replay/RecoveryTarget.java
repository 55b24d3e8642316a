package dev.lifeboat.core.binlog.replay;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.binlog.archive.Route;
import dev.lifeboat.core.binlog.event.Opening;
import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.logical.AppliedPosition;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Gtid;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Where a replay stops: before a time, before a transaction, after some transactions, or at the end of the archive. */
public final class RecoveryTarget {
    private final String text;
    private final @Nullable Instant time;
    private final List<Name> names;
    private final boolean inclusive;
    private final boolean goesOn;

    /** A transaction, by one of the two. A position is in the first log that follows the backup. */
    record Name(String text, @Nullable Gtid gtid, @Nullable Position position) {
        private static Optional<Name> parse(String text) {
            // A bare date has the shape of a MariaDB GTID.
            boolean date = text.matches("20\\d\\d-(0\\d|1[0-2])-[0-3]\\d");
            return Gtid.parse(text)
                    .filter(gtid -> !date)
                    .map(gtid -> new Name(gtid.toString(), gtid, null))
                    .or(() -> Position.parse(text).map(position -> new Name(text, null, position)));
        }

        boolean isOf(Opening opening, @Nullable Position start) {
            return gtid != null ? gtid.equals(opening.gtid()) : Objects.equals(position, start);
        }
    }

    private RecoveryTarget(String text, @Nullable Instant time, List<Name> names, boolean inclusive) {
        this(text, time, names, inclusive, false);
    }

    private RecoveryTarget(String text, @Nullable Instant time, List<Name> names, boolean inclusive, boolean goesOn) {
        this.goesOn = goesOn;
        this.text = text;
        this.time = time;
        this.names = names;
        this.inclusive = inclusive;
    }

    /** Reads a time with its zone, a time ago, one GTID of either vendor, {@code FILE:POSITION} or {@code end}. */
    public static RecoveryTarget parse(String text) {
        String spelling = text.strip();
        if (spelling.equalsIgnoreCase("end")) {
            return new RecoveryTarget("the end of the archive", null, List.of(), false);
        }
        return Name.parse(spelling)
                .map(name -> new RecoveryTarget(name.text(), null, List.of(name), false))
                .or(() -> TimeText.parse(spelling, Clock.systemUTC())
                        .map(time -> new RecoveryTarget(time.toString(), time, List.of(), false)))
                .orElseThrow(
                        () -> Failure.usage(
                                "'%s' is neither a time nor a transaction.".formatted(text),
                                "Give a time like 2026-03-01T14:30:00Z or '2026-03-01 15:30:00 Europe/Berlin'; one GTID or FILE:POSITION, as `lifeboat binlog search` prints them; or end."));
    }

    /** Just after the last of these transactions, which a backup must hold none of. */
    public static RecoveryTarget through(List<String> transactions) {
        List<Name> names = transactions.stream()
                .map(text -> Name.parse(text.strip())
                        .orElseThrow(() -> Failure.usage(
                                "'%s' is not a transaction.".formatted(text),
                                "Give one GTID or FILE:POSITION, as `lifeboat binlog search` prints them.")))
                .distinct()
                .toList();
        return new RecoveryTarget(names.stream().map(Name::text).collect(Collectors.joining(", ")), null, names, true);
    }

    /** The end of the archive, with stops around the same transactions. */
    public RecoveryTarget andOnToTheEnd() {
        return new RecoveryTarget("the end of the archive", null, names, true, true);
    }

    /**
     * Whether the backup stands before the target, so that a replay can lead from one to the other.
     *
     * @param route the backup's, which is asked for only to place a position
     */
    public boolean follows(Manifest backup, Supplier<Route> route) {
        if (time != null) {
            return !time.isBefore(BinlogArchive.snapshot(backup));
        }
        return names.stream()
                .allMatch(name -> name.gtid() != null
                        ? !AppliedPosition.of(backup).gtids().contains(name.gtid())
                        : route.get().legs().stream()
                                .limit(1)
                                .anyMatch(leg -> leg.start().compareTo(requireNonNull(name.position())) <= 0));
    }

    @Nullable
    Instant time() {
        return time;
    }

    List<Name> names() {
        return names;
    }

    /** Whether the named transactions are replayed too. */
    boolean isInclusive() {
        return inclusive;
    }

    /** Whether all that follows the named transactions is replayed too. */
    boolean goesOn() {
        return goesOn;
    }

    @Override
    public String toString() {
        return text;
    }
}
