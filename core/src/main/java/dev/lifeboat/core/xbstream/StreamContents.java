package dev.lifeboat.core.xbstream;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The files of a stream, and what its metadata files say. */
public record StreamContents(List<StreamFile> files, BackupInfo info, DdlTrace ddl) {
    /** Only a backup holds one of these. A stream of other files need not be one. */
    private static final Pattern SERVER_FILE = Pattern.compile(
            "(ibdata\\d+|mysql(/[^/]+)?\\.ibd|undo_?\\d+|aria_log_control|ib_logfile0|xtrabackup_logfile)(\\.delta|\\.meta)?");

    /** Parallel threads start with any of these, so a backup that is cut early may hold nothing else. */
    private static final Pattern TABLESPACE = Pattern.compile("(?s).*\\.(ibd(\\.delta|\\.meta)?|isl)");

    /** The closing files that a backup with these paths lacks; none if it is whole, or is no backup at all. */
    public static List<String> missingClosingFiles(List<String> paths) {
        Set<String> names = paths.stream().map(Members::plainName).collect(Collectors.toSet());
        boolean onlyTablespaces = !names.isEmpty() && names.stream().allMatch(TABLESPACE.asMatchPredicate());
        List<String> missing = new ArrayList<>();
        if (onlyTablespaces || names.stream().anyMatch(SERVER_FILE.asMatchPredicate())) {
            for (String ending : List.of("checkpoints", "info")) {
                if (!names.contains("xtrabackup_" + ending) && !names.contains("mariadb_backup_" + ending)) {
                    missing.add("xtrabackup_" + ending);
                }
            }
            // Only MySQL 8 has mysql.ibd, and its xtrabackup writes the list of tablespaces last.
            if ((names.contains("mysql.ibd") || names.contains("mysql.ibd.delta"))
                    && !names.contains("xtrabackup_tablespaces")) {
                missing.add("xtrabackup_tablespaces");
            }
        }
        return missing;
    }

    /** The files that preparing this stream should leave. */
    public Set<String> preparedFiles() {
        return files.stream().map(file -> TablePaths.prepared(file.path())).collect(Collectors.toSet());
    }

    /** The tables that the stream itself shows to be missing or in doubt, each with the reason. */
    public Map<String, String> unsoundTables() {
        return ddl.unsoundTables(preparedFiles());
    }

    List<String> missingClosingFiles() {
        return missingClosingFiles(files.stream().map(StreamFile::path).toList());
    }
}
