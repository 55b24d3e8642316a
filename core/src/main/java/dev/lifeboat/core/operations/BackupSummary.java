package dev.lifeboat.core.operations;

import dev.lifeboat.core.binlog.archive.RecoveryWindow;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.physical.XbcloudManifest;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.Holds;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.xbstream.Members;
import dev.lifeboat.core.xbstream.xbcloud.XbcloudBackup;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A backup as {@code list} shows it.
 *
 * @param layout {@code lifeboat} or {@code xbcloud}
 * @param finished null unless it is complete
 * @param storedBytes 0 unless it is complete, like {@code rawBytes}
 * @param unchecked whether it came through a pipe, with nothing to show that its producer succeeded
 * @param parent the name of the backup that this increment builds on
 * @param lastProven when it last passed a drill, unless it has failed one since
 * @param replayProven whether that drill also replayed its binary logs
 * @param recoverableUntil the last moment that archived binary logs can bring it to
 * @param recoverableAsOf null if all those logs have just been seen; otherwise since when they have not been looked for
 * @param problem why it is unreadable, which backup an increment lacks or, if it is complete, what {@code verify} or a drill has found
 * @param differsFrom a backup of its series that is of other data, and that it does not stand in for
 * @param method how a complete physical backup was taken: {@code vendor} or {@code clone}
 * @param filtered whether rows were left out on purpose
 * @param holds those in force
 */
public record BackupSummary(
        String name,
        Manifest.Kind kind,
        BackupEntry.State state,
        String series,
        String layout,
        Instant started,
        @Nullable Instant finished,
        long rawBytes,
        long storedBytes,
        boolean encrypted,
        int skipped,
        boolean unchecked,
        boolean incremental,
        @Nullable String parent,
        @Nullable Instant lastProven,
        boolean replayProven,
        @Nullable Instant recoverableFrom,
        @Nullable Instant recoverableUntil,
        @Nullable Instant recoverableAsOf,
        @Nullable String problem,
        @Nullable String differsFrom,
        @Nullable String method,
        boolean filtered,
        List<Holds.Hold> holds) {

    static final String OWN_LAYOUT = "lifeboat";
    static final String XBCLOUD_LAYOUT = "xbcloud";

    static BackupSummary of(Manifest backup) {
        return of(backup, null, false, null, null, null, null, List.of());
    }

    static BackupSummary of(
            Manifest backup,
            @Nullable Instant lastProven,
            boolean replayProven,
            @Nullable RecoveryWindow window,
            @Nullable Failure missingLink,
            @Nullable String objection,
            @Nullable String differsFrom,
            List<Holds.Hold> holds) {
        return new BackupSummary(
                backup.name(),
                backup.kind(),
                missingLink == null ? BackupEntry.State.COMPLETE : BackupEntry.State.INCOMPLETE,
                backup.series(),
                backup.inXbcloudLayout() ? XBCLOUD_LAYOUT : OWN_LAYOUT,
                backup.started(),
                backup.finished(),
                backup.rawBytes(),
                backup.storedBytes(),
                backup.encrypted(),
                backup.skipped(),
                backup.isUnchecked(),
                backup.isIncrement(),
                backup.parent().map(Manifest.Parent::name).orElse(null),
                lastProven,
                replayProven,
                window == null ? null : window.from(),
                window == null ? null : window.until(),
                window == null ? null : window.asOf(),
                missingLink != null ? missingLink.problem() : objection != null ? "It %s.".formatted(objection) : null,
                differsFrom,
                backup.physical() == null ? null : backup.takenByClone() ? "clone" : "vendor",
                backup.isFiltered(),
                holds);
    }

    static BackupSummary of(XbcloudBackup backup) {
        boolean complete = backup.isComplete();
        long size = complete ? backup.storedBytes(List.of()) : 0;
        return new BackupSummary(
                backup.name(),
                backup.isPhysical() ? Manifest.Kind.PHYSICAL : Manifest.Kind.STREAM,
                complete ? BackupEntry.State.COMPLETE : BackupEntry.State.INCOMPLETE,
                XbcloudManifest.SERIES,
                XBCLOUD_LAYOUT,
                backup.started(),
                complete ? backup.finished() : null,
                size,
                size,
                false,
                0,
                false,
                backup.paths().stream().anyMatch(path -> Members.plainName(path).endsWith(".delta")),
                null,
                null,
                false,
                null,
                null,
                null,
                null,
                null,
                null,
                false,
                List.of());
    }

    static BackupSummary unfinished(BackupEntry entry, String layout) {
        String problem = entry.problem() == null ? null : entry.problem().problem();
        return new BackupSummary(
                entry.name(),
                entry.kind(),
                entry.state(),
                entry.series(),
                layout,
                entry.started(),
                null,
                0,
                0,
                false,
                0,
                false,
                false,
                null,
                null,
                false,
                null,
                null,
                null,
                problem,
                null,
                null,
                false,
                List.of());
    }
}
