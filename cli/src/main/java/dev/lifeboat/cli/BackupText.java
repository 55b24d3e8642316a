package dev.lifeboat.cli;

import dev.lifeboat.cli.output.Text;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.core.recovery.PrepareResult;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.Manifest;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a backup is put into words. */
final class BackupText {
    private BackupText() {}

    static String stored(BackupSummary backup) {
        return "Stored %s (%s): %s in %s%s."
                .formatted(
                        backup.name(),
                        String.join(", ", traits(backup)),
                        Units.size(backup.rawBytes()),
                        Units.size(backup.storedBytes()),
                        backup.method() == null
                                ? ""
                                : backup.method().equals("clone")
                                        ? ", copied by CLONE"
                                        : ", copied by the vendor's program");
    }

    static void restored(PrepareResult result, PrintWriter out) {
        String chain = String.join(" + ", result.chain());
        if (result.dryRun()) {
            out.printf(
                    "Would restore %s into %s, which needs %s.%n",
                    chain, result.datadir(), Units.size(result.neededBytes()));
            return;
        }
        out.printf("Restored %s into %s.%n", chain, result.datadir());
        if (result.verifiedTables() > 0) {
            out.printf("Checked %s and found no fault.%n", Units.count(result.verifiedTables(), "table"));
        }
        out.printf(
                "Start %s on it, as the user who owns it, with: %s%n",
                result.serverVersion(), String.join(" ", result.serverOptions()));
        if (result.binlog() != null) {
            out.printf("The source's binary log stood at %s.%n", binlog(result.binlog()));
        }
    }

    static String binlog(Manifest.Binlog binlog) {
        return binlog.file() + ":" + binlog.position() + (binlog.gtids().isEmpty() ? "" : ", GTID " + binlog.gtids());
    }

    /** What a reader should know before relying on it. */
    static List<String> notes(BackupSummary backup) {
        List<String> notes = new ArrayList<>();
        if (backup.incremental()) {
            notes.add(backup.parent() == null ? "increment" : "increment of " + backup.parent());
        }
        if (backup.filtered()) {
            notes.add("filtered");
        }
        backup.holds().forEach(hold -> notes.add(hold.toString()));
        if (backup.encrypted()) {
            notes.add("encrypted");
        }
        if (backup.unchecked()) {
            notes.add("unchecked");
        }
        if (backup.skipped() > 0) {
            notes.add(backup.skipped() + " skipped");
        }
        if (backup.layout().equals("xbcloud")) {
            notes.add("xbcloud layout");
        }
        if (backup.differsFrom() != null) {
            notes.add("other data than " + backup.differsFrom());
        }
        if (backup.problem() != null) {
            notes.add(backup.problem());
        }
        return notes;
    }

    static @Nullable String time(@Nullable Instant instant) {
        return instant == null ? null : Text.time(instant);
    }

    static @Nullable String proven(BackupSummary backup) {
        Instant proven = backup.lastProven();
        return proven == null ? null : Text.time(proven) + (backup.replayProven() ? ", with replay" : ", no replay");
    }

    static @Nullable String window(BackupSummary backup) {
        if (backup.recoverableUntil() != null) {
            String asOf = backup.recoverableAsOf() == null ? "" : ", as of " + time(backup.recoverableAsOf());
            return time(backup.recoverableFrom()) + " to " + time(backup.recoverableUntil()) + asOf;
        }
        return backup.state() == BackupEntry.State.COMPLETE && backup.problem() == null ? "backup time only" : null;
    }

    static List<String> traits(BackupSummary backup) {
        return Stream.concat(Stream.of(backup.kind().toString()), notes(backup).stream())
                .toList();
    }
}
