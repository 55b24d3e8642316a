package dev.lifeboat.core.load.policy;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.ServerWarning;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.StatementResult;
import dev.lifeboat.core.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Judges the warnings of one table's load, into which LOCAL and a lax mode turn every error. An ENUM error value, a
 * FLOAT(M,D) at its limit, a blank geometry and an expression warn by right. But a server lists only its first warnings, and those may hide a
 * real one, so a table that had any is read back.
 */
public final class LoadWarnings {
    /** A duplicate key, no partition for the row, or a check that it fails. */
    private static final Set<ErrorCode> ROW_SKIPPED = Set.of(
            ErrorCode.DUPLICATE_KEY,
            ErrorCode.DUPLICATE_ENTRY,
            ErrorCode.NO_PARTITION_FOR_VALUE,
            ErrorCode.DUPLICATE_ENTRY_NAMED,
            ErrorCode.CHECK_VIOLATED,
            ErrorCode.CONSTRAINT_FAILED);

    private static final Pattern CHECK_OR_INDEXED_EXPRESSION = Pattern.compile(" CHECK \\(|KEY `.*[(,]\\(");

    private final Table table;
    private volatile boolean excused;

    public LoadWarnings(Table table) {
        this.table = table;
    }

    /** Whether this process has let any pass. */
    public boolean wereExcused() {
        return excused;
    }

    /** Whether the table is of a kind whose load may warn by right. */
    private boolean areExcusable() {
        return hasExpressions() || table.storedColumns().stream().anyMatch(column -> rightfulWarning(column) != null);
    }

    /** Returns the rows that the statement added. Throws if it is known to have changed or skipped one. */
    public long check(Session session, StatementResult outcome) {
        if (outcome.warnings() > 0) {
            List<ServerWarning> warnings = session.warnings();
            if (warnings.isEmpty() && !areExcusable()) {
                throw Failure.failed(
                        Subject.SERVER,
                        "The server would change or skip rows, and does not say how.",
                        "Raise its max_error_count to see the warnings.");
            }
            boolean computes = hasExpressions();
            for (ServerWarning warning : warnings) {
                if (!isExcused(warning, computes)) {
                    throw Failure.failed(
                            Subject.SERVER,
                            "The server would change or skip a row: %s (warning %d)."
                                    .formatted(warning.message(), warning.number()),
                            "Restore into a server of the same make and version as the source, or leave the table out with %s."
                                    .formatted(Option.EXCLUDE));
                }
            }
            excused = true;
        }
        return outcome.affectedRows();
    }

    private boolean isExcused(ServerWarning warning, boolean computes) {
        // When an expression cannot read a value, MariaDB names the column that the value came from.
        if (warning.level().equals("Note") || (computes && warning.errorCode() == ErrorCode.TRUNCATED_WRONG_VALUE)) {
            return true;
        }
        return loadedColumnNamedIn(warning.message())
                .map(column -> warning.errorCode() == rightfulWarning(column))
                .orElse(computes && !ROW_SKIPPED.contains(warning.errorCode()));
    }

    /** What the server says of a value that the column can hold, but would not accept. */
    private @Nullable ErrorCode rightfulWarning(Column column) {
        if (column.type().equals("enum")) {
            return ErrorCode.DATA_TRUNCATED;
        }
        if (Column.isGeometry(column.type())) {
            return ErrorCode.NO_DEFAULT_FOR_FIELD;
        }
        boolean scaled = (column.type().equals("float") || column.type().equals("double"))
                && table.create().toString().contains(Sql.name(column.name()) + " " + column.type() + "(");
        return scaled ? ErrorCode.OUT_OF_RANGE : null;
    }

    /** Only a rightful warning is recognised in any language. The others then pass for an expression's, or fail. */
    private Optional<Column> loadedColumnNamedIn(String message) {
        return table.storedColumns().stream()
                .filter(column ->
                        message.contains((rightfulWarning(column) != null ? "'" : "column '") + column.name() + "'")
                                || message.contains(".`" + column.name() + "` at row"))
                .findFirst();
    }

    private boolean hasExpressions() {
        return table.columns().stream().anyMatch(Column::generated)
                || CHECK_OR_INDEXED_EXPRESSION
                        .matcher(table.create().toString())
                        .find();
    }
}
