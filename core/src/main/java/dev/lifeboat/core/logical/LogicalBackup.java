package dev.lifeboat.core.logical;

import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Schema;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.Chunk;
import dev.lifeboat.core.dump.Dump;
import dev.lifeboat.core.dump.DumpAttempts;
import dev.lifeboat.core.dump.DumpOptions;
import dev.lifeboat.core.dump.ReplicaPosition;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.repository.BackupReader;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Identity;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.ObjectRef;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.Unsealer;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.transfer.Buffer;
import dev.lifeboat.core.transfer.Download;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** A stored logical backup, open for reading. It holds nothing to close, and is safe for many threads. */
public final class LogicalBackup {
    /** The selected part of a backup. {@code tables} has an entry for each table of the catalog, in the same order. It is {@code whole} with every table and row. */
    public record Contents(Catalog catalog, List<StoredTable> tables, boolean whole) {}

    private final BackupReader reader;
    private final Unsealer unsealer;
    private final Directory directory;

    private LogicalBackup(BackupReader reader, Unsealer unsealer) {
        this.reader = reader;
        this.unsealer = unsealer;
        this.directory = reader.readIndexPiece(reader.indexPieces(), Directory.class);
    }

    /**
     * Stores a snapshot's rows, scripts and index. The caller commits the backup.
     *
     * @param keys the {@link IncrementKey}, for an encrypted backup
     */
    public static Dump.Result write(
            Server server,
            DumpOptions options,
            BackupWriter backup,
            Optional<ParentChunks> parent,
            List<Identity> keys,
            Job job) {
        ChunkStore chunks = new ChunkStore(backup, parent);
        Dump.Result dump = DumpAttempts.run(server, options, chunks, job);
        parent.ifPresent(earlier -> backup.buildOn(
                earlier.reader(),
                objects(dump.tables()).stream()
                        .filter(chunk -> Layout.isInherited(chunk.path()))
                        .toList()));
        backup.writeHashes(
                chunks.hashes(options.selection(), dump.tables()),
                keys.stream().limit(1).map(Identity::recipient).toList());
        RecoveryScripts.write(backup, dump.catalog(), dump.tables());
        Directory.write(backup, options.selection(), dump, job.omissions());
        return dump;
    }

    private static List<ObjectRef> objects(List<StoredTable> tables) {
        return tables.stream()
                .flatMap(table -> table.chunks().stream())
                .map(LogicalBackup::object)
                .toList();
    }

    public static ObjectRef object(Chunk chunk) {
        return new ObjectRef(chunk.path(), chunk.bytes());
    }

    public static LogicalBackup open(Repository repository, Manifest manifest) {
        if (manifest.kind() != Manifest.Kind.LOGICAL) {
            throw Failure.usage(
                    "Backup %s is a %s backup, which has no tables to choose from."
                            .formatted(manifest.name(), manifest.kind()),
                    "Use `lifeboat get`, or `lifeboat restore %s`.".formatted(Option.DATADIR));
        }
        return new LogicalBackup(repository.read(manifest), repository.unsealer());
    }

    public Manifest manifest() {
        return reader.manifest();
    }

    /** What the backup was asked for. */
    public Selection selection() {
        return directory.selection();
    }

    public List<ObjectName> tableNames() {
        return directory.sections().stream()
                .flatMap(section -> section.tables().stream())
                .toList();
    }

    /** What was left out or inexact when the backup was taken. */
    public List<Event.Omission> omissions() {
        return directory.omissions();
    }

    public boolean hasAccounts() {
        return !directory.catalog().accounts().isEmpty();
    }

    public ServerEnvironment environment() {
        return Objects.requireNonNullElse(directory.environment(), ServerEnvironment.UNKNOWN);
    }

    /** Empty unless the backup is of a replica. */
    public List<ReplicaPosition> sources() {
        return directory.sources();
    }

    /** Reads the pieces of the index that the selection needs. Refuses a selection that matches nothing. */
    public Contents select(Selection selection) {
        Catalog others = directory.catalog();
        List<ObjectName> names = new ArrayList<>(tableNames());
        others.views().forEach(view -> names.add(view.name()));
        others.sequences().forEach(sequence -> names.add(sequence.name()));
        selection.requireMatches(others.schemas().stream().map(Schema::name).toList(), names, "the backup");
        List<StoredTable> tables = directory.sections().stream()
                .filter(section -> section.tables().stream().anyMatch(selection::includes))
                .flatMap(section -> reader.readIndexPiece(section.piece(), Directory.Tables.class).tables().stream())
                .filter(stored -> selection.includes(stored.table().name()))
                .map(stored -> selection.filter().dropsAllRows(stored.table().name())
                        ? new StoredTable(stored.table(), List.of(), false, null)
                        : stored)
                .toList();
        Catalog catalog =
                others.withTables(tables.stream().map(StoredTable::table).toList());
        return new Contents(
                catalog.select(selection),
                tables,
                tables.size() == tableNames().size() && selection.filter().isEmpty());
    }

    /**
     * Fails unless the chunks of these tables are there and not archived. Damage elsewhere does not stand in the way of
     * some tables; for all of them, the backup has to be whole, with its scripts.
     */
    public void require(Contents contents) {
        reader.require(objects(contents.tables()));
        if (contents.whole()) {
            reader.requireAll();
            reader.requireSound(reader.paths().stream()
                    .filter(path -> path.startsWith(RecoveryScripts.FOLDER))
                    .toList());
        }
    }

    /** The chunk's rows as text. Throws a {@link Failure} that names the object if it is missing or damaged. */
    public InputStream read(Chunk chunk) {
        return new ByteArrayInputStream(reader.read(object(chunk)));
    }

    /** Fetches and checks chunks ahead, in order, and leaves them as they are stored. Each result's item is a path. */
    public Download<String> downloadStored(List<Chunk> chunks) {
        return reader.downloadStored(chunks.stream().map(Chunk::path).toList());
    }

    /** The text of a chunk from {@link #downloadStored}, decrypted and expanded as it is read. */
    public InputStream expand(Chunk chunk, Buffer stored) throws IOException {
        return unsealer.wrap(chunk.path(), stored.open(), chunk.bytes());
    }

    /** The reader of the backup's objects, for what this class does not offer. */
    public BackupReader objects() {
        return reader;
    }
}
