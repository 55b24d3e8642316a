package dev.lifeboat.core.xbstream;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * What a stream shows of DDL that ran during the backup.
 *
 * <p>mariabackup sends every {@code .frm} file while DDL is blocked, so those are the server's tables. Then it repeats
 * each RENAME and DROP of a table outside InnoDB as frames, whether it had copied that table before the statement or
 * after. Where a name was used twice, that moves or deletes the wrong file.
 */
public final class DdlTrace implements FrameHandler {
    private record Rename(String from, String to) {}

    /** The rows or the index of a table outside InnoDB, as they would be extracted. */
    public static final class Copy {
        private final CRC32 crc = new CRC32();
        private @Nullable ByteArrayOutputStream header = new ByteArrayOutputStream();
        private String creation = "";
        private long size;

        public long size() {
            return size;
        }

        public long checksum() {
            return crc.getValue();
        }

        /** For an index, see {@link IndexHeader#creation}. */
        public String creation() {
            return creation;
        }

        private void add(ByteBuffer piece) {
            if (header != null) {
                byte[] start = new byte[Math.min(piece.remaining(), IndexHeader.BYTES - header.size())];
                piece.get(piece.position(), start);
                header.writeBytes(start);
            }
            size += piece.remaining();
            crc.update(piece);
        }

        private void end(String path) {
            if (header != null && IndexHeader.isIndex(path)) {
                creation = IndexHeader.creation(path, header.toByteArray());
            }
            header = null;
        }
    }

    private final Set<String> tables = new HashSet<>();
    private final List<Rename> renames = new ArrayList<>();
    private final Map<String, Integer> mentions = new HashMap<>();
    private final SortedMap<String, Copy> copies = new TreeMap<>();
    private @Nullable Copy current;

    @Override
    public void begin(Frame frame) {
        String path = frame.path();
        current = null;
        switch (frame.type()) {
            case DATA, END -> {
                if (Members.plainName(path).endsWith(".frm")) {
                    TablePaths.table(path).ifPresent(tables::add);
                } else if (TablePaths.holdsPlainRows(path) || IndexHeader.isIndex(path)) {
                    // A file that has ended starts afresh.
                    current = copies.compute(
                            path, (same, copy) -> copy == null || copy.header == null ? new Copy() : copy);
                    if (frame.type() == Frame.Type.END) {
                        current.end(path);
                    }
                }
            }
            case RENAME -> {
                renames.add(new Rename(path, frame.newPath()));
                mentions.merge(path, 1, Integer::sum);
                mentions.merge(frame.newPath(), 1, Integer::sum);
                Optional.ofNullable(copies.remove(path)).ifPresent(moved -> copies.put(frame.newPath(), moved));
            }
            case DELETE -> {
                mentions.merge(path, 1, Integer::sum);
                copies.remove(path);
            }
            default -> {}
        }
    }

    @Override
    public void payload(ByteBuffer piece) {
        if (current != null) {
            current.add(piece);
        }
    }

    /** The tables whose definitions were sent, as {@link TablePaths#table} names them. None for MySQL 8. */
    public Set<String> tables() {
        return Collections.unmodifiableSet(tables);
    }

    /** The files of a table outside InnoDB, by path. Compressed members are not among them. */
    public Map<String, Copy> copies(String table) {
        // A table's name is followed by the # of a partition or by a dot, and both sort before the slash.
        return Collections.unmodifiableMap(copies.subMap(table + "#", table + "/"));
    }

    /** The tables that a stream which leaves these files has lost or may have mixed up, each with the reason. */
    Map<String, String> unsoundTables(Set<String> files) {
        Map<String, String> reasons = new TreeMap<>();
        for (Rename rename : renames) {
            String table = TablePaths.table(rename.to()).orElse("");
            if (!files.contains(rename.to())) {
                reasons.put(table, "it was renamed during the backup, and the backup program did not copy it");
            } else if (mentions.getOrDefault(rename.from(), 0) + mentions.getOrDefault(rename.to(), 0) > 2
                    || TablePaths.table(rename.from()).filter(tables::contains).isPresent()) {
                reasons.put(table, "tables exchanged names during the backup, so it may hold another's rows, or none");
            }
        }
        tables.stream()
                .filter(table -> !files.contains(table + ".frm"))
                .forEach(table -> reasons.put(
                        table, "it was dropped and made again during the backup, and the backup program left it out"));
        reasons.keySet().retainAll(tables);
        return reasons;
    }
}
