package dev.lifeboat.core.restore;

import dev.lifeboat.core.catalog.ObjectName;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.List;

/** One connection to the target, as a {@link Batch} or a script's statement sees it. */
public interface Loader {
    /** What a statement did. {@code warnings} leaves out mere notes. */
    record Outcome(long rows, List<Warning> warnings) {}

    /** A warning from the server. LOAD DATA LOCAL reports bad values and duplicate keys in no other way. */
    record Warning(int code, String message) {}

    /** Whether the server accepts LOAD DATA LOCAL. Where it does not, send INSERT statements. */
    boolean canLoadData();

    /** The size of the largest statement that the server accepts. */
    long maxStatementBytes();

    /** Runs LOAD DATA LOCAL. {@code clause} is what follows the table's name. */
    Outcome loadData(ObjectName table, String clause, InputStream text) throws SQLException;

    /** Sends a statement as it is. */
    Outcome execute(byte[] sql) throws SQLException;
}
