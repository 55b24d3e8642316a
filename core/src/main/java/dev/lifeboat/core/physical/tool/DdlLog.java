package dev.lifeboat.core.physical.tool;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** MariaDB's {@code ddl.log}: the DDL that ran from the start of a backup until the backup blocked it. */
final class DdlLog {
    /** {@code tables} are spelled as in paths: one, or the old name and the new. */
    record Entry(String verb, Set<String> engines, List<String> tables) {
        boolean renames() {
            return tables.size() > 1;
        }
    }

    private static final int VERB = 1;
    private static final int ENGINE = 2;
    private static final int SCHEMA = 4;
    private static final int TABLE = 5;
    /** A line has the same fields a second time, for what the table has become. */
    private static final int TO_NEW = 5;

    private final Path file;
    private String text = "";

    DdlLog(Path datadir) {
        this.file = datadir.resolve("ddl.log");
    }

    /** Call it often: the next backup, which may be waiting already, starts the file afresh. */
    synchronized void refresh() throws IOException {
        if (Files.exists(file) && Files.size(file) > text.length()) {
            String now = Files.readString(file, ISO_8859_1);
            if (now.startsWith(text)) {
                text = now;
            }
        }
    }

    /** Every backup writes the file, so this goes back only when the data directory does. */
    Optional<Instant> written() {
        long millis = file.toFile().lastModified();
        return millis == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(millis));
    }

    /** The entries that name each table. */
    synchronized Map<String, List<Entry>> histories() {
        Map<String, List<Entry>> histories = new HashMap<>();
        text.lines()
                .map(line -> line.split("\t", -1))
                .filter(fields -> fields.length > TABLE + TO_NEW)
                .map(DdlLog::entry)
                .forEach(entry -> entry.tables()
                        .forEach(table -> histories
                                .computeIfAbsent(table, first -> new ArrayList<>())
                                .add(entry)));
        return histories;
    }

    private static Entry entry(String[] fields) {
        return new Entry(
                fields[VERB],
                Stream.of(fields[ENGINE], fields[ENGINE + TO_NEW])
                        .filter(engine -> !engine.isEmpty())
                        .collect(Collectors.toSet()),
                Stream.of(0, TO_NEW)
                        .filter(shift -> !fields[TABLE + shift].isEmpty())
                        .map(shift -> fields[SCHEMA + shift] + "/" + fields[TABLE + shift])
                        .distinct()
                        .toList());
    }
}
