package dev.lifeboat.core.xbstream;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What xtrabackup or mariabackup wrote about a backup. Empty for a stream that is not one. */
public final class BackupInfo {
    /** The LSNs that a backup spans. A full one starts at 0. */
    public record Lsns(long from, long to) {}

    /** Where the binary log stood. {@code gtids} is empty if the server has none. */
    public record Binlog(String file, long position, String gtids) {}

    private static final Pattern SOURCE = Pattern.compile(
            "((xtrabackup|mariadb_backup)_(checkpoints|info|binlog_info|slave_info)|backup-my\\.cnf)(\\.zst|\\.lz4|\\.qp)?");
    private static final Pattern BINLOG = Pattern.compile("([^\\t]+)\\t(\\d{1,18})(.*)", Pattern.DOTALL);

    private static final Pattern APPLIED_GTIDS = Pattern.compile("gtid_slave_pos = '([^']*)'");
    private static final Pattern APPLIED_POSITION =
            Pattern.compile("MASTER_LOG_FILE='([^']+)', MASTER_LOG_POS=(\\d{1,18})");

    private final Map<String, String> checkpoints;
    private final Map<String, String> info;
    private final Map<String, String> serverOptions;
    private final String binlog;
    private final String replica;

    private BackupInfo(Map<String, String> texts) {
        checkpoints = settings(text(texts, "checkpoints"));
        info = settings(text(texts, "info"));
        serverOptions = settings(texts.getOrDefault("backup-my.cnf", ""));
        binlog = text(texts, "binlog_info");
        replica = text(texts, "slave_info");
    }

    /** Whether {@link #parse} has a use for the file at this path of a stream. */
    public static boolean isSource(String path) {
        return SOURCE.matcher(path).matches();
    }

    /** Reads the texts of metadata files, given by their plain names. */
    public static BackupInfo parse(Map<String, String> texts) {
        return new BackupInfo(texts);
    }

    public Optional<Lsns> lsns() {
        String from = checkpoints.getOrDefault("from_lsn", "");
        String to = checkpoints.getOrDefault("to_lsn", "");
        return from.matches("\\d{1,18}") && to.matches("\\d{1,18}")
                ? Optional.of(new Lsns(Long.parseLong(from), Long.parseLong(to)))
                : Optional.empty();
    }

    public Optional<Binlog> binlog() {
        Matcher fields = BINLOG.matcher(binlog);
        if (!fields.matches()) {
            return Optional.empty();
        }
        // MySQL breaks a GTID set into lines.
        String gtids = fields.group(3).replaceAll("\\s", "");
        return Optional.of(new Binlog(fields.group(1), Long.parseLong(fields.group(2)), gtids));
    }

    /** What a MariaDB replica had applied, if it follows its source by GTID and {@code --slave-info} was given. */
    public Optional<String> appliedGtids() {
        return APPLIED_GTIDS
                .matcher(replica)
                .results()
                .map(found -> found.group(1))
                .findFirst();
    }

    /** The same for one that follows by position: a place in the log of each source. */
    public List<Binlog> appliedPositions() {
        return APPLIED_POSITION
                .matcher(replica)
                .results()
                .map(found -> new Binlog(found.group(1), Long.parseLong(found.group(2)), ""))
                .toList();
    }

    /** A line of the info file, such as {@code tool_version} or {@code server_version}; empty if there is none. */
    public String value(String key) {
        return info.getOrDefault(key, "");
    }

    /** The options that a server needs to open these files. */
    public Map<String, String> serverOptions() {
        return Map.copyOf(serverOptions);
    }

    private static String text(Map<String, String> texts, String ending) {
        return texts.getOrDefault("xtrabackup_" + ending, texts.getOrDefault("mariadb_backup_" + ending, ""));
    }

    private static Map<String, String> settings(String text) {
        Map<String, String> settings = new HashMap<>();
        text.lines().filter(line -> !line.startsWith("#")).forEach(line -> {
            int equals = line.indexOf('=');
            if (equals > 0) {
                settings.put(
                        line.substring(0, equals).strip(),
                        line.substring(equals + 1).strip());
            }
        });
        return settings;
    }
}
