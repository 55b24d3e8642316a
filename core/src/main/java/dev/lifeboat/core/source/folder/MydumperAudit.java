package dev.lifeboat.core.source.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.source.input.DumpFile;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Holds the files of a mydumper folder to what its metadata says that there must be. */
final class MydumperAudit {
    private final Map<String, DumpFile> files;
    private final Definitions definitions;
    private final Map<String, String> schemas;
    private final Map<String, DumpedTable> chosen;
    private final boolean viewsAsTables;
    private final Map<String, String> schemaStems = new HashMap<>();
    private final Map<ObjectName, String> tableStems = new HashMap<>();
    private final Set<ObjectName> viewsAndSequences = new HashSet<>();
    private final Map<String, Long> statedRows = new HashMap<>();

    /** Both {@code schemas} and the {@code chosen} tables, which have been scanned, are by the stems of their files. */
    MydumperAudit(
            Map<String, DumpFile> files,
            Definitions definitions,
            Map<String, String> schemas,
            Map<String, DumpedTable> chosen,
            boolean viewsAsTables) {
        this.viewsAsTables = viewsAsTables;
        this.files = files;
        this.definitions = definitions;
        this.schemas = schemas;
        this.chosen = chosen;
        schemas.forEach((stem, name) -> schemaStems.put(name, stem));
        chosen.forEach((stem, table) -> tableStems.put(table.name(), stem));
        Catalog catalog = definitions.catalog();
        catalog.views().forEach(view -> viewsAndSequences.add(view.name()));
        catalog.sequences().forEach(sequence -> viewsAndSequences.add(sequence.name()));
    }

    void check(List<MydumperMetadata.Entry> entries, Selection selection, boolean rowsAlone) {
        for (MydumperMetadata.Entry entry : entries) {
            // Some versions name things here as their files do, and others as the server does.
            String schemaStem = schemas.containsKey(entry.schema())
                    ? entry.schema()
                    : schemaStems.getOrDefault(entry.schema(), entry.schema());
            String schema = schemas.getOrDefault(schemaStem, schemaStem);
            ObjectName name = new ObjectName(schema, entry.name());
            if (entry.stem().isEmpty()) {
                if (selection.includesSchema(schema)) {
                    requireCode(entry, schemaStem);
                }
            } else if (!viewsAndSequences.contains(name)) {
                String stem = tableStems.getOrDefault(name, schemaStem + "." + entry.stem());
                if (chosen.containsKey(stem) || selection.includes(name)) {
                    checkTable(entry, name, stem, rowsAlone);
                }
            }
        }
        chosen.forEach(this::checkRows);
    }

    private void checkTable(MydumperMetadata.Entry entry, ObjectName name, String stem, boolean rowsAlone) {
        String definition = stem
                + (entry.is("view") && !viewsAsTables
                        ? MydumperFolder.VIEW
                        : entry.is("sequence") ? MydumperFolder.SEQUENCE : MydumperFolder.TABLE);
        if (!rowsAlone && !files.containsKey(definition) && !files.containsKey(stem + MydumperFolder.VIEW)) {
            throw Incomplete.missing(definition);
        }
        requireCode(entry, stem);
        entry.rows().ifPresent(rows -> {
            if (chosen.containsKey(stem)) {
                statedRows.merge(stem, rows, Math::max);
            } else {
                requireRows(name, 0, rows);
            }
        });
    }

    /** A checksum is the only trace of a file of stored code. */
    private void requireCode(MydumperMetadata.Entry entry, String stem) {
        Map.of("triggers", "-schema-triggers.sql", "post", "-schema-post.sql", "events", "-schema-post.sql")
                .forEach((kind, suffix) -> {
                    if (entry.hasChecksumOf(kind) && !files.containsKey(stem + suffix)) {
                        throw Incomplete.missing(stem + suffix);
                    }
                });
    }

    private void checkRows(String stem, DumpedTable table) {
        // From 0.10.7 to 0.12, each table's count is in a file of its own.
        Stream.of(".metadata", "-metadata")
                .map(suffix -> files.get(stem + suffix))
                .filter(Objects::nonNull)
                .map(file -> new String(file.head(), ISO_8859_1).strip())
                .filter(count -> count.matches("\\d{1,18}"))
                .forEach(count -> statedRows.put(stem, Long.parseLong(count)));
        Long stated = statedRows.get(stem);
        if (stated == null) {
            refuseEmptyFiles(table);
            return;
        }
        requireRows(table.name(), table.rows(), stated);
        if (stated > 0 && table.rows() > stated) {
            definitions.omit(
                    "table " + table.name(),
                    "its files hold %s and the metadata gives %,d, so some files may be left from another dump"
                            .formatted(Units.count(table.rows(), "row"), stated));
        }
    }

    /** A key range without rows may leave an empty file, but only a count tells that from a file that was lost. */
    private static void refuseEmptyFiles(DumpedTable table) {
        for (DataFile data : table.files()) {
            if (data instanceof InsertFile
                    && table.bytes(data) == 0
                    && data.file().head(1).length == 0) {
                throw Incomplete.file(
                        data.file(), "it is empty (if --build-empty-files made it so, delete the empty files)");
            }
        }
    }

    private static void requireRows(ObjectName name, long found, long stated) {
        if (found < stated) {
            throw Incomplete.dump("its metadata gives %s %s, and the files hold %d"
                    .formatted(name, Units.count(stated, "row"), found));
        }
    }
}
