package dev.lifeboat.core.source.backup;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.Chunk;
import dev.lifeboat.core.dump.RowsElsewhere;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.load.Outline;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.load.plan.RenameRules;
import dev.lifeboat.core.logical.AppliedPosition;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The selected part of a logical backup, as something to restore. */
public final class BackupSource implements RestoreSource {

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
                tables.stream()
                        .map(stored -> ChunkedTable.of(stored, new StoredChunks()))
                        .toList(),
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

    private final class StoredChunks implements ChunkedTable.Store {
        @Override
        public @Nullable ServerVersion origin() {
            Manifest.Source source = manifest.source();
            return source == null ? null : ServerVersion.parse(source.version());
        }

        /** It stays compressed until a connection sends it. */
        @Override
        public long memory(Chunk chunk) {
            return backup.objects().storedSize(chunk.path());
        }

        @Override
        public Supplier<InputStream> fetch(Chunk chunk) {
            return backup.objects().fetch(LogicalBackup.object(chunk));
        }
    }
}
