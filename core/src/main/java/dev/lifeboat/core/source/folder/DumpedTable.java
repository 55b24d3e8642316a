package dev.lifeboat.core.source.folder;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.load.Batch;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.rows.delimited.ColumnType;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.ServerWarning;
import dev.lifeboat.core.source.input.DumpFile;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.TablePart;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table of a dump folder: its definition, its files, and what reading them through has shown. */
final class DumpedTable {
    /** A compressed file has to be read from its start for each of its batches, so it gets few, and large ones. */
    private static final int MOST_BATCHES_OF_COMPRESSED_FILE = 8;

    private static final long LEAST_BATCH_OF_COMPRESSED_FILE = 32L * Units.MIB;

    private final ObjectName name;
    private final @Nullable CreateTable create;
    private final List<DataFile> files;
    private final @Nullable GeneratedValues generated;
    private final Map<DataFile, List<DataFile.Range>> ranges = new ConcurrentHashMap<>();
    private final AtomicBoolean reported = new AtomicBoolean();

    /** @param create null in a dump of rows alone, which go into a table that exists */
    DumpedTable(ObjectName name, @Nullable CreateTable create, List<? extends DataFile> files) {
        this(name, create, files, null);
    }

    DumpedTable(
            ObjectName name,
            @Nullable CreateTable create,
            List<? extends DataFile> files,
            @Nullable GeneratedValues generated) {
        this.generated = generated;
        this.name = name;
        this.create = create;
        this.files = List.copyOf(files);
    }

    /** Reads every file through, several at once. {@code unreadable} throws, or lets the others go on. */
    static void scan(List<DumpedTable> tables, int batchBytes, Unreadable unreadable, Job job) {
        job.phase(
                "Checking the dump",
                tables.stream()
                        .flatMap(table -> table.files.stream())
                        .mapToLong(data -> Math.max(data.file().size(), 0))
                        .sum());
        List<Runnable> tasks = new ArrayList<>();
        for (DumpedTable table : tables) {
            for (DataFile data : table.files) {
                tasks.add(() -> {
                    job.checkCancelled();
                    try {
                        table.ranges.put(data, data.scan(batchBytes, job));
                    } catch (IOException e) {
                        unreadable.handle(table, data.file(), e);
                    }
                });
            }
        }
        try (Workers workers = new Workers("check", job)) {
            workers.startEach(tasks, Math.max(4, Runtime.getRuntime().availableProcessors()), Runnable::run);
            workers.join();
        }
    }

    /** What to do about a file that cannot be read through. It is called from several threads. */
    interface Unreadable {
        Unreadable FAIL = (table, file, cause) -> {
            throw Incomplete.file(file, cause);
        };

        void handle(DumpedTable table, DumpFile file, IOException cause);
    }

    ObjectName name() {
        return name;
    }

    List<DataFile> files() {
        return files;
    }

    long rows() {
        return ranges.values().stream()
                .flatMap(List::stream)
                .mapToLong(DataFile.Range::rows)
                .sum();
    }

    long bytes() {
        return files.stream().mapToLong(this::bytes).sum();
    }

    /** The size of the rows in a file, once expanded. */
    long bytes(DataFile data) {
        return rangesOf(data).stream().mapToLong(DataFile.Range::bytes).sum();
    }

    boolean mayHaveTimestamps() {
        return rows() > 0
                && (create == null
                        || create.columns().stream()
                                .anyMatch(column -> column.type().equals("timestamp")));
    }

    /** The stored columns for which some of its rows have no values. */
    List<TablePart.Column> lostColumns() {
        List<DataFile> withRows =
                files.stream().filter(data -> !rangesOf(data).isEmpty()).toList();
        return (create == null ? List.<TablePart.Column>of() : create.columns())
                .stream()
                        .filter(column -> !column.generated())
                        .filter(column -> !withRows.stream().allMatch(data -> data.fills(column.name())))
                        .toList();
    }

    /** @param zone what to run, if anything, before the definition and the rows */
    SourceTable source(List<RawSql> zone) {
        List<Batch> batches = new ArrayList<>();
        for (DataFile data : files) {
            long least = data.file().isSeekable()
                    ? 0
                    : Math.max(LEAST_BATCH_OF_COMPRESSED_FILE, bytes(data) / MOST_BATCHES_OF_COMPRESSED_FILE);
            List<RawSql> session =
                    Stream.concat(data.session().stream(), zone.stream()).toList();
            List<DataFile.Range> parts = new ArrayList<>();
            long size = 0;
            for (DataFile.Range range : rangesOf(data)) {
                parts.add(range);
                size += range.bytes();
                if (size >= least) {
                    batches.add(new Stretch(data, parts, session));
                    parts.clear();
                    size = 0;
                }
            }
            if (!parts.isEmpty()) {
                batches.add(new Stretch(data, parts, session));
            }
        }
        return new SourceTable(
                name,
                create == null ? null : RawSql.of(create.sql().bytes()),
                bytes(),
                rows(),
                batches,
                false,
                generated == null ? null : generated.check(zone),
                zone,
                "");
    }

    private List<DataFile.Range> rangesOf(DataFile data) {
        return ranges.getOrDefault(data, List.of());
    }

    /** A dump spells an ENUM's error value as '', which draws a warning and loads as just that. */
    private boolean isHarmless(ServerWarning warning) {
        return create != null
                && warning.errorCode() == ErrorCode.DATA_TRUNCATED
                && create.columns().stream()
                        .anyMatch(column -> column.type().equals("enum")
                                && warning.message().contains("'" + column.name() + "'")
                                && ColumnType.members(column.sql()).stream().noneMatch(member -> member.contains("?")));
    }

    /** Neighbouring ranges of a file. They are read as they load, so a batch that waits holds no memory. */
    private final class Stretch implements Batch, Batch.Rows {
        private final DataFile data;
        private final List<DataFile.Range> parts;
        private final DataFile.Range range;
        private final List<RawSql> session;

        Stretch(DataFile data, List<DataFile.Range> parts, List<RawSql> session) {
            this.data = data;
            this.parts = List.copyOf(parts);
            this.range = parts.stream().reduce(DataFile.Range::joined).orElseThrow();
            this.session = session;
        }

        @Override
        public String name() {
            return data.file().name() + (range.from() == 0 ? "" : " from byte " + range.from());
        }

        @Override
        public long bytes() {
            return range.bytes();
        }

        @Override
        public long memory() {
            return 0;
        }

        @Override
        public List<RawSql> session() {
            return session;
        }

        @Override
        public boolean fills(String column) {
            return data.fills(column);
        }

        @Override
        public Rows fetch() {
            return this;
        }

        @Override
        public Iterator<Rows> split(long maxBytes) {
            Stream<Rows> pieces = range.bytes() <= maxBytes
                    ? Stream.of(this)
                    : parts.stream().map(part -> new Stretch(data, List.of(part), session));
            return pieces.iterator();
        }

        @Override
        public long load(Destination destination) {
            try {
                return data.load(range, destination, warning -> {
                    if (!isHarmless(warning) && reported.compareAndSet(false, true)) {
                        destination
                                .job()
                                .omit(
                                        "table " + name,
                                        "the server did not store all of %s as it is: %s"
                                                .formatted(data.file().name(), warning.message()));
                    }
                });
            } catch (IOException e) {
                throw Incomplete.file(data.file(), e);
            }
        }
    }
}
