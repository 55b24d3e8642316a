package dev.lifeboat.core.physical.tool;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.io.IoErrors;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.physical.Intake;
import dev.lifeboat.core.physical.SourceServer;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.xbstream.DdlTrace;
import dev.lifeboat.core.xbstream.IndexHeader;
import dev.lifeboat.core.xbstream.StreamContents;
import dev.lifeboat.core.xbstream.StreamFile;
import dev.lifeboat.core.xbstream.TablePaths;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/**
 * The tables that a server has before a backup, against which the backup is held afterwards. It goes by the data
 * directory, because the account of a physical backup need not be allowed to see any table.
 */
final class SourceTables implements Intake.Source {
    private static final Set<String> DATA = Set.of("ibd", "MYD", "MYI", "MAD", "MAI", "MRG", "CSV", "CSM", "ARZ");
    private static final Set<String> DEFINITION = Set.of("frm", "par", "TRG", "TRN", "opt");
    private static final Set<String> COPIED_AS_FILES = Set.of("MyISAM", "Aria", "MRG_MyISAM", "ARCHIVE", "CSV");
    /** What an export of a tablespace leaves. */
    private static final Set<String> NOT_NEEDED = Set.of("cfg", "cfp");

    private final ServerSettings settings;
    private final Path datadir;
    private final Map<String, List<String>> before;
    private final InnoDbTables innoDb;
    private final DdlLog ddlLog;
    private final Job job;

    SourceTables(SourceServer server, ServerSettings settings, Job job) {
        this.settings = settings;
        this.datadir = server.datadir();
        this.job = job;
        this.before = list();
        this.innoDb = server.version().has(Capability.MARIADB_BACKUP)
                ? InnoDbTables.read(settings, datadir, job)
                : InnoDbTables.NONE;
        this.ddlLog = new DdlLog(datadir);
    }

    /** What a later increment needs to know; null if this server has no use for it. */
    Manifest.@Nullable Marks marks() {
        return innoDb.marks(ddlLog.written().orElse(null));
    }

    /** Why an increment on {@code parent} would miss changes although the LSNs join up, if it would. */
    Optional<String> obstacleToIncrement(Manifest parent) {
        Manifest.Marks then = requireNonNull(parent.physical()).marks();
        if (then != null
                && then.ddlLog() != null
                && ddlLog.written().orElse(Instant.MIN).isBefore(then.ddlLog())) {
            return Optional.of("the data directory seems to have been rolled back to before " + parent.name());
        }
        return innoDb.importedSince(then).stream()
                .findFirst()
                .map(table -> "an increment on %s would miss the imported tablespace of %s"
                        .formatted(parent.name(), TablePaths.display(table)));
    }

    /** To be called every so often while the backup runs. */
    void follow() {
        try {
            ddlLog.refresh();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    @Override
    public Map<String, String> unsoundIn(StreamContents stream) {
        follow();
        Map<String, List<DdlLog.Entry>> histories = ddlLog.histories();
        Set<String> stored = stream.preparedFiles();
        Map<String, String> reasons = new TreeMap<>();
        list().forEach((table, files) -> {
            List<DdlLog.Entry> history = histories.getOrDefault(table, List.of());
            if (!history.isEmpty() && !stream.ddl().tables().contains(table)) {
                return; // It did not exist at the moment of the backup.
            }
            if (lacksDataFiles(files) && namesItsOwnFile(table)) {
                reasons.put(table, "the backup program does not copy the file that this CONNECT table names");
            }
            expected(table, files, history).stream()
                    .filter(file -> !stored.contains(file))
                    .findFirst()
                    .ifPresent(file -> reasons.put(table, whyMissing(file)));
        });
        for (String table : stream.ddl().tables()) {
            if (!isCopiedRightly(table, histories, stream)) {
                reasons.putIfAbsent(
                        table,
                        "DDL such as TRUNCATE or RENAME ran on it during the backup, and the stored rows may not be the right ones. Back up when no DDL runs on tables outside InnoDB");
            }
        }
        importedMeanwhile()
                .forEach(table -> reasons.putIfAbsent(table, "its tablespace was imported during the backup"));
        return reasons;
    }

    @Override
    public Map<String, Long> tablespaceBytes(StreamContents stream) {
        Map<String, Long> sizes = new HashMap<>();
        for (StreamFile file : stream.files()) {
            long size = TablePaths.isDelta(file.path())
                    ? datadir.resolve(TablePaths.prepared(file.path())).toFile().length()
                    : 0;
            if (size > 0) {
                sizes.put(file.path(), size);
            }
        }
        return sizes;
    }

    /** Of the files that a table has now, those that it must have had at the moment of the backup. */
    private List<String> expected(String table, List<String> files, List<DdlLog.Entry> history) {
        if (history.stream()
                .anyMatch(entry -> entry.renames() && entry.engines().contains("InnoDB"))) {
            return List.of(); // The stream has them under their old names, and preparing renames them.
        }
        Set<String> earlier = Set.copyOf(before.getOrDefault(table, List.of()));
        // Other files count only as the rows of an engine that the backup program does not know, such as CONNECT.
        boolean unknownEngine = earlier.contains(table + ".frm") && lacksDataFiles(files);
        return files.stream()
                .filter(file -> FilenameUtils.isExtension(file, DATA)
                        || FilenameUtils.isExtension(file, DEFINITION)
                        || (unknownEngine && !FilenameUtils.isExtension(file, NOT_NEEDED)))
                .filter(file -> earlier.contains(file) || (!history.isEmpty() && TablePaths.holdsPlainRows(file)))
                .toList();
    }

    private static boolean lacksDataFiles(List<String> files) {
        return files.stream().noneMatch(file -> FilenameUtils.isExtension(file, DATA));
    }

    private boolean namesItsOwnFile(String table) {
        try {
            // A definition holds its engine's name after the length of it, and the table's options as they were typed.
            String definition = Files.readString(datadir.resolve(table + ".frm"), ISO_8859_1)
                    .toUpperCase(Locale.ROOT);
            return definition.contains("\7\0CONNECT") && definition.contains("FILE_NAME");
        } catch (NoSuchFileException notATable) {
            return false;
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** mariabackup makes up for DDL on InnoDB tables. For others it does not always, so their rows are compared. */
    private boolean isCopiedRightly(String table, Map<String, List<DdlLog.Entry>> histories, StreamContents stream) {
        List<DdlLog.Entry> history = histories.getOrDefault(table, List.of());
        Map<String, DdlTrace.Copy> copies = stream.ddl().copies(table);
        if (isHarmless(table, history)
                && copies.entrySet().stream().noneMatch(file -> looksTruncated(file.getKey(), file.getValue()))) {
            return true;
        }
        // Preparing repeats Aria's renames from its log, on top of those that the stream has made.
        if (history.stream()
                .filter(entry -> entry.renames() && entry.engines().contains("Aria"))
                .flatMap(entry -> entry.tables().stream())
                .anyMatch(name -> histories.getOrDefault(name, List.of()).size() > 1)) {
            return false;
        }
        // The rows of a compressed member cannot be compared.
        return !copies.isEmpty()
                && copies.entrySet().stream()
                        .filter(file -> TablePaths.holdsPlainRows(file.getKey()))
                        .allMatch(file ->
                                hasChecksum(file.getKey(), file.getValue().checksum()));
    }

    private static boolean isHarmless(String table, List<DdlLog.Entry> history) {
        List<DdlLog.Entry> ofFiles = history.stream()
                .filter(entry -> !Collections.disjoint(entry.engines(), COPIED_AS_FILES))
                .toList();
        if (ofFiles.size() != 1) {
            return ofFiles.isEmpty();
        }
        // These give the table a new version, by which mariabackup knows to copy again. It misspells a name with
        // escapes.
        DdlLog.Entry only = ofFiles.get(0);
        return only.verb().equals("CREATE") || (only.verb().equals("ALTER") && !only.renames() && !table.contains("@"));
    }

    /** The server leaves a TRUNCATE that makes the files anew out of its log. */
    private boolean looksTruncated(String path, DdlTrace.Copy copy) {
        Path file = datadir.resolve(path);
        try (InputStream now = Files.newInputStream(file)) {
            return IndexHeader.isIndex(path)
                    ? !IndexHeader.creation(path, now.readNBytes(IndexHeader.BYTES))
                            .equals(copy.creation())
                    : Files.size(file) < copy.size();
        } catch (NoSuchFileException droppedSince) {
            return false;
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private boolean hasChecksum(String path, long checksum) {
        job.checkCancelled();
        try {
            return FileUtils.checksumCRC32(datadir.resolve(path).toFile()) == checksum;
        } catch (IOException | IllegalArgumentException gone) {
            return false;
        }
    }

    private List<String> importedMeanwhile() {
        Manifest.Marks atStart = innoDb.marks(null);
        if (atStart == null) {
            return List.of();
        }
        try {
            return InnoDbTables.read(settings, datadir, job).importedSince(atStart);
        } catch (Failure failure) {
            job.checkCancelled();
            job.omit(settings.address(), "the backup could not be compared with its tables: " + failure.problem());
            return List.of();
        }
    }

    private static String whyMissing(String file) {
        return "the backup program did not copy " + file
                + (file.endsWith(".ibd")
                        ? ", as happens between an IMPORT TABLESPACE and InnoDB's next checkpoint. Run SET GLOBAL innodb_log_checkpoint_now = ON or restart the server, and back up again"
                        : "");
    }

    /** The files of each table, under the names that they would have in a restored directory. */
    private Map<String, List<String>> list() {
        Map<String, List<String>> tables = new HashMap<>();
        for (Path schema : children(datadir)) {
            String name = schema.getFileName().toString();
            if (Files.isDirectory(schema) && !name.matches("(?s)[.#].*|lost\\+found")) {
                for (Path file : children(schema)) {
                    String path = name + "/" + file.getFileName().toString().replaceFirst("\\.isl$", ".ibd");
                    TablePaths.table(path)
                            .ifPresent(table -> tables.computeIfAbsent(table, first -> new ArrayList<>())
                                    .add(path));
                }
            }
        }
        return tables;
    }

    private List<Path> children(Path folder) {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        } catch (NoSuchFileException dropped) {
            return List.of();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    private Failure unreadable(IOException cause) {
        return Failure.failed(
                        Subject.DISK,
                        "Cannot read %s: %s."
                                .formatted(
                                        cause instanceof FileSystemException named ? named.getFile() : datadir,
                                        IoErrors.reason(cause)),
                        "Run a physical backup as a user who can read all of the data directory.")
                .because(cause);
    }
}
