package dev.lifeboat.core.source.folder;

import com.google.common.collect.Range;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.Batch;
import dev.lifeboat.core.rows.delimited.RowBuffer;
import dev.lifeboat.core.rows.delimited.TextFormat;
import dev.lifeboat.core.rows.delimited.TextReader;
import dev.lifeboat.core.server.ServerWarning;
import dev.lifeboat.core.source.RowLayout;
import dev.lifeboat.core.source.input.DumpFile;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Rows as delimited text. They are parsed here, so that the server gets them in the one format that is safe for any bytes. */
final class TextFile implements DataFile {
    private static final int STATEMENT_BYTES = 2 * Units.MIB;

    /** All that the files of one table share. */
    record Description(
            TextFormat format,
            int headerRows,
            List<TextReader.Unescaped> fields,
            RowLayout layout,
            List<RawSql> session) {
        /** For a program that escapes byte by byte. */
        static Description bytewise(TextFormat format, int headerRows, RowLayout layout, List<RawSql> session) {
            return new Description(
                    format,
                    headerRows,
                    Collections.nCopies(layout.fields().size(), TextReader.Unescaped.NOTHING),
                    layout,
                    session);
        }
    }

    private final DumpFile file;
    private final Description description;
    private final Consumer<List<byte @Nullable []>> inspector;

    TextFile(DumpFile file, Description description) {
        this(file, description, row -> {});
    }

    /** @param inspector sees each row during the scan */
    TextFile(DumpFile file, Description description, Consumer<List<byte @Nullable []>> inspector) {
        this.file = file;
        this.description = description;
        this.inspector = inspector;
    }

    @Override
    public DumpFile file() {
        return file;
    }

    @Override
    public List<Range> scan(int bytes, Job job) throws IOException {
        try (InputStream in = file.open(job::advance)) {
            TextReader reader = new TextReader(in, description.format(), description.fields());
            for (int i = 0; i < description.headerRows(); i++) {
                reader.next();
            }
            List<Range> ranges = new ArrayList<>();
            long from = reader.offset();
            long rows = 0;
            for (List<byte @Nullable []> row = reader.next(); row != null; row = reader.next()) {
                inspector.accept(row);
                rows++;
                if (reader.offset() - from >= bytes) {
                    job.checkCancelled();
                    ranges.add(new Range(from, reader.offset(), rows));
                    from = reader.offset();
                    rows = 0;
                }
            }
            if (rows > 0) {
                ranges.add(new Range(from, reader.offset(), rows));
            }
            return ranges;
        }
    }

    @Override
    public boolean fills(String column) {
        return description.layout().fields().stream().anyMatch(field -> column.equalsIgnoreCase(field.column()));
    }

    @Override
    public List<RawSql> session() {
        return description.session();
    }

    @Override
    public long load(Range range, Batch.Destination destination, Consumer<ServerWarning> warnings) throws IOException {
        try (InputStream in = file.openAt(range.from())) {
            TextReader reader = new TextReader(in, description.format(), description.fields());
            RowBuffer buffer = new RowBuffer();
            long taken = 0;
            for (long left = range.rows(); left > 0; left--) {
                List<byte @Nullable []> row = reader.next();
                if (row == null) {
                    throw new EOFException("it has become shorter");
                }
                row.forEach(buffer::add);
                buffer.endRow();
                if (left == 1 || buffer.length() >= STATEMENT_BYTES) {
                    RowLayout.Loaded loaded = description.layout().load(destination, buffer.take());
                    loaded.warnings().forEach(warnings);
                    taken += loaded.rows();
                }
            }
            return taken;
        }
    }
}
