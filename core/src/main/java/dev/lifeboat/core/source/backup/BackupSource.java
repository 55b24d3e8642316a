package dev.lifeboat.core.source.backup;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.dump.Chunk;
import dev.lifeboat.core.dump.RowsElsewhere;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.load.Batch;
import dev.lifeboat.core.load.Outline;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.load.plan.RenameRules;
import dev.lifeboat.core.load.policy.LoadWarnings;
import dev.lifeboat.core.logical.AppliedPosition;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The selected part of a logical backup, as something to restore. */
public final class BackupSource implements RestoreSource {
    private static final List<RawSql> WITH_HISTORY =
            List.of(RawSql.of("SET sql_notes = 0 /*M!101100 , system_versioning_insert_history = 1 */"));

    private static final Pattern OMITTED = Pattern.compile(
            "(?s)(?<noun>\\w+ of|schema|table|view|sequence|account|trigger|event|function|procedure|library|package body|package) (?<name>.+)");

    private final Manifest manifest;
    private final LogicalBackup backup;
    private final Selection selection;
    private final List<StoredTable> tables;
    private final LogicalBackup.Contents contents;
    private final Outline outline;

    /** Reads the pieces of the index that the selection needs, and no rows. */
    public BackupSource(Repository repository, Manifest manifest, Selection selection) {
        this.manifest = manifest;
        this.backup = LogicalBackup.open(repository, manifest);
        this.selection = selection;
        this.contents = backup.select(selection);
        this.tables = contents.tables();
        Manifest.Source origin = manifest.source();

        this.outline = new Outline(
                contents.catalog(),
                tables.stream().map(this::table).toList(),
                tables.stream().mapToLong(StoredTable::bytes).sum(),
                origin == null ? null : origin.version(),
                AppliedPosition.of(backup).seed(),
                omissions());
    }

    @Override
    public String description() {
        return "backup " + manifest.name()
                + (manifest.isFiltered() ? ", filtered by " + backup.selection().filter() : "");
    }

    /** The id is the same in a copy of the backup, so a restore that met damage can resume from another repository. */
    @Override
    public String identity() {
        return manifest.id() + " " + selection;
    }

    @Override
    public Selection selection() {
        return selection;
    }

    @Override
    public Outline outline() {
        return outline;
    }

    @Override
    public Optional<ServerEnvironment> environment() {
        return Optional.of(backup.environment());
    }

    @Override
    public void checkPresent(Job job) {
        backup.require(contents);
    }

    @Override
    public void verify(Job job) {
        job.phase("Verifying " + description(), outline.bytes());
        List<Chunk> chunks =
                tables.stream().flatMap(table -> table.chunks().stream()).toList();
        try (Workers workers = new Workers("verify", job)) {
            workers.startEach(chunks, 4, chunk -> {
                try (InputStream text =
                        backup.objects().fetch(LogicalBackup.object(chunk)).get()) {
                    job.advance(text.transferTo(OutputStream.nullOutputStream()));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            workers.join();
        }
    }

    /** What the backup named of the selection, and the MERGE tables whose stored members the selection leaves out. */
    private List<Event.Omission> omissions() {
        Predicate<ObjectName> leftOut = member -> backup.selection().includes(member) && !selection.includes(member);
        return Stream.concat(
                        backup.omissions().stream()
                                .filter(omission -> selection.isEverything() || isSelected(omission))
                                .map(omission ->
                                        new Event.Omission(omission.object(), "the backup says: " + omission.reason())),
                        tables.stream()
                                .flatMap(stored ->
                                        RowsElsewhere.missingMembers(stored.table(), leftOut, "Restored").stream()))
                .toList();
    }

    /** An omission names its object for people: a noun, and then a schema or a name with its schema. */
    private boolean isSelected(Event.Omission omission) {
        Matcher object = OMITTED.matcher(omission.object());
        if (!object.matches()) {
            return true;
        }
        String noun = object.group("noun");
        String name = object.group("name");
        List<String> parts = RenameRules.parts(name);
        if (noun.equals("schema") || noun.endsWith(" of") || parts.size() != 2) {
            return noun.startsWith("account")
                    || (noun.matches("(routines|events) of")
                            ? selection.includesSchema(name)
                            : selection.reachesInto(name));
        }
        return switch (noun) {
            case "table", "view", "sequence" -> selection.includes(new ObjectName(parts.get(0), parts.get(1)));
            case "account" -> true;
            case "trigger" -> selection.reachesInto(parts.get(0));
            default -> selection.includesSchema(parts.get(0));
        };
    }

    private SourceTable table(StoredTable stored) {
        Table table = stored.table();
        LoadWarnings warnings = new LoadWarnings(table);
        return new SourceTable(
                table.name(),
                table.create(),
                stored.bytes(),
                stored.digest().rows(),
                stored.chunks().stream()
                        .<Batch>map(chunk -> new ChunkBatch(table, warnings, chunk))
                        .toList(),
                false,
                new DigestCheck(backup, stored, warnings));
    }

    private final class ChunkBatch implements Batch {
        private final Table table;
        private final LoadWarnings warnings;
        private final Chunk chunk;

        ChunkBatch(Table table, LoadWarnings warnings, Chunk chunk) {
            this.table = table;
            this.warnings = warnings;
            this.chunk = chunk;
        }

        @Override
        public String name() {
            return chunk.path();
        }

        @Override
        public long bytes() {
            return chunk.bytes();
        }

        /** It stays compressed until a connection sends it. */
        @Override
        public long memory() {
            return backup.objects().storedSize(chunk.path());
        }

        @Override
        public List<RawSql> session() {
            return table.history() ? WITH_HISTORY : List.of();
        }

        @Override
        public Rows fetch() {
            try {
                return new StoredRows(
                        table, warnings, backup.objects().fetch(LogicalBackup.object(chunk)), chunk.rows());
            } catch (Failure e) {

                throw new Failure(
                        e.kind(),
                        e.kind() == Failure.Kind.DAMAGED
                                ? "%s It holds rows of %s.".formatted(e.problem(), table.name())
                                : e.problem(),
                        e.remedy(),
                        e);
            }
        }
    }
}
