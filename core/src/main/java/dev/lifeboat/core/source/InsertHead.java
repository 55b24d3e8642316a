package dev.lifeboat.core.source;

import dev.lifeboat.core.sql.QualifiedName;
import dev.lifeboat.core.sql.Words;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An INSERT or REPLACE with a list of rows, up to its first row. Positions count bytes of the statement.
 *
 * @param modified whether it is a REPLACE, or has a modifier such as IGNORE
 * @param columns null where it lists none
 */
public record InsertHead(
        boolean modified,
        boolean ignore,
        int nameStart,
        int nameEnd,
        @Nullable List<String> columns,
        int rowsStart) {

    /** Reads from the statement's start. Empty for any other statement, such as one with SELECT or SET. */
    public static Optional<InsertHead> parse(Words words) {
        boolean modified = words.is("REPLACE");
        if (!words.accept("INSERT", "REPLACE")) {
            return Optional.empty();
        }
        boolean ignore = false;
        while (words.is("LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY", "IGNORE")) {
            modified = true;
            ignore |= words.is("IGNORE");
            words.advance();
        }
        words.accept("INTO");
        int nameStart = words.start();
        words.name();
        int nameEnd = words.previousEnd();
        List<String> columns = null;
        if (words.accept("(")) {
            List<QualifiedName> listed = words.names();
            if (!words.accept(")") || listed.stream().anyMatch(column -> column.schema() != null)) {
                return Optional.empty();
            }
            columns = listed.stream().map(QualifiedName::name).toList();
        }
        if (!words.accept("VALUES", "VALUE") || !words.is("(") || words.inVersionedComment()) {
            return Optional.empty();
        }
        return Optional.of(new InsertHead(modified, ignore, nameStart, nameEnd, columns, words.start()));
    }

    /** Writes all of {@code sql} before the first row, for this table. */
    public void write(byte[] sql, byte[] table, ByteArrayOutputStream out) {
        out.write(sql, 0, nameStart);
        out.writeBytes(table);
        out.write(sql, nameEnd, rowsStart - nameEnd);
    }
}
