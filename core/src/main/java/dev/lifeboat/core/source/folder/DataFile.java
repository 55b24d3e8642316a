package dev.lifeboat.core.source.folder;

import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.Batch;
import dev.lifeboat.core.server.ServerWarning;
import dev.lifeboat.core.source.input.DumpFile;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** A file of one table's rows, which can be read from any place where a row or a statement starts. */
interface DataFile {
    /** A stretch of the file's content. */
    record Range(long from, long to, long rows) {
        long bytes() {
            return to - from;
        }

        Range joined(Range next) {
            return new Range(from, next.to, rows + next.rows);
        }
    }

    DumpFile file();

    /** Reads all of it, and returns it in stretches of about {@code bytes}. Throws if it is cut short. */
    List<Range> scan(int bytes, Job job) throws IOException;

    /** Whether its rows have values for this column of the table's definition. Known after {@link #scan}. */
    boolean fills(String column);

    /** The SET statements that its rows need. Known after {@link #scan}. */
    List<RawSql> session();

    /** Sends a stretch, passes on the server's warnings, and returns how many rows the server took. */
    long load(Range range, Batch.Destination destination, Consumer<ServerWarning> warnings) throws IOException;
}
