package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.logical.DataSample;
import dev.lifeboat.core.repository.EventLog;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.xbstream.BackupInfo;
import dev.lifeboat.core.xbstream.xbcloud.XbcloudBackup;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;

/** Describes a backup in xbcloud's layout with a manifest, which is never stored, so that the usual rules apply to it. */
public final class XbcloudManifest {
    public static final String SERIES = "xbcloud";
    /** The type of event that gives a copy the times of its original. */
    public static final String COPIED = "copied";

    /** The vendor's times are local, and name no zone. None is further behind UTC than this. */
    private static final ZoneOffset LATEST_ZONE = ZoneOffset.ofHours(-12);

    /** The record of a {@link #COPIED} event. */
    public record Times(Instant started, Instant finished) {}

    private XbcloudManifest() {}

    /** Fails if the backup lacks an object, or its metadata files cannot be read. */
    public static Manifest of(XbcloudBackup backup, EventLog events) {
        String fingerprint = backup.fingerprint();
        XbcloudStream stream = new XbcloudStream(backup, Job.silent());
        BackupInfo info = backup.isPhysical() ? stream.info() : BackupInfo.parse(Map.of());
        String id = Layout.sha256((fingerprint
                                + info.value("uuid")
                                + info.lsns()
                                        .map(lsns -> lsns.from() + "-" + lsns.to())
                                        .orElse(""))
                        .getBytes(StandardCharsets.UTF_8))
                .substring(0, 32);
        Times times = events.list(backup.name(), id, COPIED).stream()
                .findFirst()
                .map(event -> events.read(event, Times.class))
                .orElseGet(() -> times(backup, info));
        Manifest.Physical physical = backup.isPhysical() ? Descriptions.physical(info, "", null, null) : null;
        // Only MySQL's backups say whose they are.
        String server = info.serverOptions().getOrDefault("server_uuid", "");
        DataSample sample = server.isEmpty() ? Descriptions.sampleOfPiped(info) : DataSample.unseen(server);
        long bytes = stream.size();
        return new Manifest(
                Manifest.FORMAT,
                List.of(Manifest.FEATURE_XBCLOUD),
                id,
                backup.name(),
                SERIES,
                physical == null ? Manifest.Kind.STREAM : Manifest.Kind.PHYSICAL,
                times.started(),
                times.finished(),
                (backup.hasSidecar() ? 0 : 1)
                        + (Descriptions.partial(backup.name(), info).isPresent() ? 1 : 0),
                "none",
                List.of(),
                backup.objects().size(),
                bytes,
                bytes,
                0,
                physical == null ? null : Descriptions.source(info, server, times.finished(), sample),
                physical == null ? null : Descriptions.coverage(stream.files(), physical.incremental(), sample),
                null,
                physical,
                null,
                null,
                "",
                List.of());
    }

    /** The storage's, unless the backup's own end shows that its objects were moved here later. */
    private static Times times(XbcloudBackup backup, BackupInfo info) {
        Times stored = new Times(backup.started(), backup.finished());
        try {
            Instant latest = LocalDateTime.parse(info.value("end_time").replace(' ', 'T'))
                    .toInstant(LATEST_ZONE);
            return latest.isBefore(stored.started()) ? new Times(latest, latest) : stored;
        } catch (DateTimeParseException encryptedOrAbsent) {
            return stored;
        }
    }
}
