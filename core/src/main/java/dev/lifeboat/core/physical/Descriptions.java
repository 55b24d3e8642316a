package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.logical.DataSample;
import dev.lifeboat.core.repository.Coverage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.ServerVersion.Flavour;
import dev.lifeboat.core.xbstream.BackupInfo;
import dev.lifeboat.core.xbstream.StreamContents;
import dev.lifeboat.core.xbstream.StreamFile;
import dev.lifeboat.core.xbstream.TablePaths;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns what the vendor wrote about a backup into the parts of a manifest. */
public final class Descriptions {
    /** The server's own tables, and files that only look like a table's: of schemas, full-text indexes and MySQL's SDI. */
    private static final Pattern NO_USER_TABLE = Pattern.compile(
            "(mysql|sys|performance_schema|#[^/]*)/.*|[^/]*/((?i:fts)_\\p{XDigit}{16}.*|.*\\.(opt|sdi|TRN)(\\..*)?)");

    private static final Pattern CONNECTION_OPTION =
            Pattern.compile("(?<=^| )(--(host|port|socket|datadir)[= ]|-[HPSh] ?)\\S+");

    private Descriptions() {}

    static Coverage coverage(List<StreamFile> files, boolean increment, DataSample sample) {
        return coverage(
                files.stream().collect(Collectors.toMap(StreamFile::path, StreamFile::size, Long::sum)),
                increment,
                sample);
    }

    /** {@code files} has the size of each. */
    static Coverage coverage(Map<String, Long> files, boolean increment, DataSample sample) {
        Set<String> tables = new HashSet<>();
        long bytes = 0;
        for (Map.Entry<String, Long> file : files.entrySet()) {
            Optional<String> table = TablePaths.table(file.getKey());
            if (table.isPresent() && !NO_USER_TABLE.matcher(file.getKey()).matches()) {
                tables.add(table.get());
                bytes += file.getValue();
            }
        }
        return Coverage.of(sample.server(), tables, increment ? null : bytes, sample.rows());
    }

    /** The options by which the vendor's program found its server, which is all that a piped backup says about it. */
    public static DataSample sampleOfPiped(BackupInfo info) {
        return DataSample.unseen(CONNECTION_OPTION
                .matcher(info.value("tool_command"))
                .results()
                .map(MatchResult::group)
                .sorted()
                .collect(Collectors.joining()));
    }

    /** {@code server} is the identity of its binary logs, or empty; {@code ended} is when the stream did. */
    public static Manifest.Source source(BackupInfo info, String server, Instant ended, DataSample sample) {
        return new Manifest.Source(
                (isMariaDb(info) ? Flavour.MARIADB : Flavour.MYSQL).key(),
                info.value("server_version"),
                server,
                "redo log",
                ended,
                binlog(info),
                sample.serverTime(ended));
    }

    public static Manifest.@Nullable Binlog binlog(BackupInfo info) {
        return info.binlog()
                .map(at -> new Manifest.Binlog(at.file(), at.position(), at.gtids()))
                .orElse(null);
    }

    public static Manifest.Physical physical(
            BackupInfo info, String lineage, @Nullable Manifest parent, Manifest.@Nullable Marks marks) {
        BackupInfo.Lsns lsns = lsns(info);
        return new Manifest.Physical(
                info.value("tool_name"),
                info.value("tool_version"),
                lineage,
                lsns.from(),
                lsns.to(),
                parent == null ? null : new Manifest.Parent(parent.name(), parent.id()),
                marks);
    }

    /** mariabackup reports success when it is given an LSN that the server has not reached. */
    public static BackupInfo.Lsns lsns(BackupInfo info) {
        BackupInfo.Lsns lsns = info.lsns()
                .orElseThrow(() -> Failure.damaged(
                        Subject.INPUT,
                        "The stream has no checkpoints file with LSNs, so it is not a physical backup.",
                        "Use a stream from `xtrabackup --backup` or `mariabackup --backup`."));
        if (lsns.from() > lsns.to()) {
            throw Failure.damaged(
                    Subject.INPUT,
                    "The increment starts at LSN %d, but its server had only reached %d."
                            .formatted(lsns.from(), lsns.to()),
                    "Its parent is from another server, or from before a restore. Take a full backup.");
        }
        return lsns;
    }

    static Optional<Event.Omission> partial(String backup, BackupInfo info) {
        return info.value("partial").equals("Y")
                ? Optional.of(new Event.Omission(backup, "the backup program was told to copy only some tables"))
                : Optional.empty();
    }

    /** What a stream itself shows to be missing or in doubt, together with the tables that {@code others} names. */
    static List<Event.Omission> omissions(String backup, StreamContents stream, Map<String, String> others) {
        List<Event.Omission> omissions = new ArrayList<>();
        partial(backup, stream.info()).ifPresent(omissions::add);
        if (stream.preparedFiles().contains("innodb_corrupted_pages")) {
            omissions.add(new Event.Omission(
                    backup, "the backup program found corrupt pages, which its file innodb_corrupted_pages lists"));
        }
        Map<String, String> tables = new TreeMap<>(others);
        tables.putAll(stream.unsoundTables());
        tables.forEach((table, reason) -> omissions.add(new Event.Omission(TablePaths.display(table), reason)));
        return omissions;
    }

    static boolean isMariaDb(BackupInfo info) {
        return (info.value("server_version") + info.value("tool_name"))
                .toLowerCase(Locale.ROOT)
                .contains("maria");
    }
}
