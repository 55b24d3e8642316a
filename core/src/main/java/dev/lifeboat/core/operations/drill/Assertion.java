package dev.lifeboat.core.operations.drill;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One of the user's queries, and how it came out. It passes if it gives at least one row, and each row starts with a
 * number other than zero, as a comparison that is true does.
 *
 * @param problem null if it passed
 * @param disproves whether it failed for what the backup holds or lacks, and not for a slip in the query or a full disk
 */
public record Assertion(
        String sql, @Nullable String problem, @JsonIgnore boolean disproves) {
    /** No such schema, column, table or routine. */
    private static final Set<ErrorCode> ABSENT = Set.of(
            ErrorCode.NO_SUCH_SCHEMA, ErrorCode.NO_SUCH_COLUMN, ErrorCode.NO_SUCH_TABLE, ErrorCode.NO_SUCH_ROUTINE);

    private static final Pattern TRUE = Pattern.compile("-?(?=[0-9.]*[1-9])[0-9.]+(e-?[0-9]+)?");

    static Assertion evaluate(String sql, Session session) {
        try {
            List<Row> rows = session.query(sql);
            if (rows.isEmpty()) {
                return new Assertion(sql, "it gave no row", true);
            }
            Optional<Row> untrue = rows.stream()
                    .filter(row -> !TRUE.matcher(row.text(0)).matches())
                    .findFirst();
            return new Assertion(
                    sql,
                    untrue.map(row -> "it gave " + (row.isNull(0) ? "NULL" : "'" + row.text(0) + "'"))
                            .orElse(null),
                    untrue.isPresent());
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            return new Assertion(sql, e.words(), ABSENT.contains(e.errorCode()));
        }
    }
}
