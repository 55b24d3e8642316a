package dev.lifeboat.core.source.csv;

import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.Batch;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.ServerWarning;
import dev.lifeboat.core.source.RowLayout;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checked rows of a file, which load together or not at all. */
final class CsvBatch implements Batch, Batch.Rows {
    private static final Pattern AT_ROW = Pattern.compile(" at row (\\d{1,9})$");
    private static final Set<ErrorCode> NO_PARENT =
            Set.of(ErrorCode.NO_REFERENCED_ROW, ErrorCode.NO_REFERENCED_ROW_NAMED);

    /** What the batches of one file share. {@code single} says that the file makes only one. */
    record Origin(String file, RowLayout layout, List<RawSql> session, boolean single) {}

    private final Origin origin;
    private final byte[] text;
    private final long[] lines;
    private final long bytes;

    /** @param lines where each row starts in the file */
    CsvBatch(Origin origin, byte[] text, long[] lines, long bytes) {
        this.origin = origin;
        this.text = text;
        this.lines = lines;
        this.bytes = bytes;
    }

    @Override
    public String name() {
        return "lines %d to %d of %s".formatted(lines[0], lines[lines.length - 1], origin.file());
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public long memory() {
        return text.length + (long) Long.BYTES * lines.length;
    }

    @Override
    public List<RawSql> session() {
        return origin.session();
    }

    @Override
    public Rows fetch() {
        return this;
    }

    @Override
    public long load(Destination destination) throws IOException {
        RowLayout.Loaded loaded = origin.layout().load(destination, text);
        if (!loaded.warnings().isEmpty()) {
            ServerWarning first = loaded.warnings().get(0);
            Matcher row = AT_ROW.matcher(first.message());
            int index = row.find() ? Integer.parseInt(row.group(1)) - 1 : -1;
            String place = index >= 0 && index < lines.length
                    ? "line %d of %s".formatted(lines[index], origin.file())
                    : "a row in " + name();
            throw refused(
                    place,
                    row.replaceFirst(""),
                    NO_PARENT.contains(first.errorCode())
                            ? "Load the rows that it refers to first, or give %s."
                                    .formatted(Option.NO_FOREIGN_KEY_CHECKS)
                            : "Correct the row.");
        }
        if (loaded.rows() != lines.length) {
            throw refused(
                    "rows in " + name(),
                    "it took %d of %d".formatted(loaded.rows(), lines.length),
                    "Look for duplicate keys.");
        }
        return loaded.rows();
    }

    private Failure refused(String place, String words, String remedy) {
        return Failure.failed(
                Subject.INPUT,
                "The server cannot store %s as it is: %s.".formatted(place, words),
                origin.single()
                        ? remedy
                        : remedy
                                + " Rows from other parts of the file may be in the table; delete them before you import it again.");
    }
}
