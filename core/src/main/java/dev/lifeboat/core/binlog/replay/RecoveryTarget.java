package dev.lifeboat.core.binlog.replay;

import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.logical.AppliedPosition;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Gtid;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a replay stops: before a time, before a GTID, or at the end of the archive. */
public final class RecoveryTarget {
    private static final Pattern TIME =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)[Tt ](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?) ?(.*)");

    private final @Nullable Instant time;
    private final @Nullable Gtid gtid;

    private RecoveryTarget(@Nullable Instant time, @Nullable Gtid gtid) {
        this.time = time;
        this.gtid = gtid;
    }

    /** Reads a time with its zone, one GTID of either vendor, or {@code end}. */
    public static RecoveryTarget parse(String text) {
        String spelling = text.strip();
        if (spelling.equalsIgnoreCase("end")) {
            return new RecoveryTarget(null, null);
        }
        // A bare date has the shape of a MariaDB GTID.
        boolean date = spelling.matches("20\\d\\d-(0\\d|1[0-2])-[0-3]\\d");
        Optional<Gtid> gtid = date ? Optional.empty() : Gtid.parse(spelling);
        return gtid.isPresent() ? new RecoveryTarget(null, gtid.get()) : new RecoveryTarget(parseTime(spelling), null);
    }

    /** Whether the backup stands before the target, so that a replay can lead from one to the other. */
    public boolean follows(Manifest backup) {

        if (time != null) {
            return !time.isBefore(BinlogArchive.snapshot(backup));
        }
        return gtid == null || !AppliedPosition.of(backup).gtids().contains(gtid);
    }

    @Nullable
    Instant time() {
        return time;
    }

    @Nullable
    Gtid gtid() {
        return gtid;
    }

    @Override
    public String toString() {
        return time != null ? time.toString() : gtid != null ? gtid.toString() : "the end of the archive";
    }

    private static Instant parseTime(String text) {
        String remedy =
                "Write a time like 2026-03-01T14:30:00Z, '2026-03-01 15:30:00+01:00' or '2026-03-01 15:30:00 Europe/Berlin';"
                        + " one GTID; or end.";
        Matcher parts = TIME.matcher(text);
        if (!parts.matches()) {
            throw Failure.usage("'%s' is neither a time nor a GTID.".formatted(text), remedy);
        }
        if (parts.group(3).isEmpty()) {
            throw Failure.usage("'%s' has no time zone, and a guess could be hours off.".formatted(text), remedy);
        }
        try {
            LocalDateTime local = LocalDateTime.parse(parts.group(1) + "T" + parts.group(2));
            String zone =
                    parts.group(3).equalsIgnoreCase("z") ? "Z" : parts.group(3).replaceFirst("(?<=.)\\[.*]$", "");
            List<ZoneOffset> offsets = ZoneId.of(zone).getRules().getValidOffsets(local);
            if (offsets.size() != 1) {
                throw Failure.usage(
                        "'%s' %s, because the clocks change then."
                                .formatted(text, offsets.isEmpty() ? "does not exist" : "happens twice"),
                        "Give the time with its offset, such as +01:00.");
            }
            return local.toInstant(offsets.get(0));
        } catch (DateTimeException e) {
            throw Failure.usage("'%s' is not a time in a known zone.".formatted(text), remedy)
                    .because(e);
        }
    }
}
