package dev.lifeboat.core.source.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.Outline;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.load.SourceTable;
import dev.lifeboat.core.load.Stage;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.rows.delimited.RowBuffer;
import dev.lifeboat.core.source.RowLayout;
import dev.lifeboat.core.source.input.DumpFile;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;

/** A CSV or TSV file whose rows are added to a table that exists. Opening it checks every value. */
final class CsvSource implements RestoreSource {

    private static final int ROWS_BETWEEN_REPORTS = 4096;

    private final String name;
    private final ObjectName table;
    private final CsvOptions options;
    private final CsvFile file;
    private final TargetTable target;
    private final int batchBytes;
    private final CRC32C checksum = new CRC32C();
    private final long checkedSum;
    private long rows;
    private long bytes;
    private long reported;

    private CsvSource(
            String name, CsvFile.Opener opener, TargetTable target, CsvOptions options, int batchBytes, Job job)
            throws IOException {
        this.batchBytes = batchBytes;
        this.name = name;
        this.table = target.name();
        this.target = target;
        this.options = options;
        this.file = new CsvFile(
                name,
                () -> {
                    checksum.reset();
                    return new CheckedInputStream(opener.open(), checksum);
                },
                target,
                options);
        job.phase("Checking " + name, 0);
        file.check(job, (line, values, offset) -> {
            if (rows++ % ROWS_BETWEEN_REPORTS == 0) {
                job.checkCancelled();
                job.advance(offset - reported);
                reported = offset;
            }
            bytes = offset;
        });
        this.checkedSum = checksum.getValue();
    }

    /** Reads the whole file, and throws a {@link Failure} that names the first line that cannot be loaded as it is. */
    static CsvSource check(DumpFile content, TargetTable target, CsvOptions options, int batchBytes, Job job) {
        String name = content.name();
        try {
            return new CsvSource(name, content::open, target, options, batchBytes, job);
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    @Override
    public String description() {
        return name;
    }

    @Override
    public String identity() {
        return "csv %s %d %x %s".formatted(table, bytes, checkedSum, options);
    }

    @Override
    public Selection selection() {
        return Selection.all();
    }

    @Override
    public Outline outline() {
        return Outline.unknown(bytes);
    }

    @Override
    public List<Announced> announced() {
        return List.of(new Announced(RestorePlan.Kind.TABLE, table, bytes, true));
    }

    @Override
    public void verify(Job job) {
        // Opening it has read and checked all of it.
    }

    @Override
    public boolean isScript() {
        return true;
    }

    @Override
    public void play(Stage stage, Job job) {
        Batcher batcher = new Batcher(stage.open(sourceTable()));
        try {
            file.read(batcher);
        } catch (IOException e) {
            throw unreadable(name, e);
        }
        if (checksum.getValue() != checkedSum) {
            throw Failure.damaged(
                    Subject.INPUT,
                    name + " changed while it was being loaded.",
                    "Delete the rows that came from it, and import it again once it is complete.");
        }
        batcher.finish();
    }

    private SourceTable sourceTable() {
        return new SourceTable(
                table, null, bytes, rows, List.of(), file.orderMatters(), new GeneratedCheck(name, file, target));
    }

    static Failure unreadable(String name, IOException cause) {
        return Failure.damaged(
                        Subject.INPUT,
                        "Could not read %s: %s.".formatted(name, cause.getMessage()),
                        "Check that the file is whole and readable.")
                .because(cause);
    }

    /** Cuts the rows into batches. A file that is small enough makes one, and so loads in one transaction. */
    private final class Batcher implements CsvFile.Sink {
        private final Stage.TableLoad load;
        private final CsvBatch.Origin origin;
        private final RowBuffer buffer = new RowBuffer();
        private LongStream.Builder lines = LongStream.builder();
        private long sent;

        Batcher(Stage.TableLoad load) {
            this.load = load;
            // The table is in use and the rows are new to it, so they meet every check that an INSERT would.
            List<RawSql> session = List.of(RawSql.of("SET unique_checks = 1, foreign_key_checks = "
                    + (options.foreignKeyChecks() ? 1 : 0) + " /*M! , check_constraint_checks = 1 */"));
            RowLayout layout = new RowLayout(
                    "utf8mb4", file.columns().stream().map(TargetColumn::field).toList());
            this.origin = new CsvBatch.Origin(name, layout, session, bytes <= batchBytes);
        }

        @Override
        public void accept(long line, List<@Nullable String> values, long offset) {
            for (int i = 0; i < origin.layout().fields().size(); i++) {
                String value = values.get(i);
                buffer.add(value == null ? null : value.getBytes(UTF_8));
            }
            buffer.endRow();
            lines.add(line);
            if (offset - sent > batchBytes) {
                send(offset);
            }
        }

        void finish() {
            if (buffer.rows() > 0) {
                send(bytes);
            }
            load.complete();
        }

        private void send(long offset) {
            load.add(new CsvBatch(origin, buffer.take(), lines.build().toArray(), offset - sent));
            lines = LongStream.builder();
            sent = offset;
        }
    }
}
