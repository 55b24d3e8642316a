package dev.lifeboat.core.operations.drill;

import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One of the user's queries, and how it came out. It passes if it gives at least one row, and each row starts with a
 * number other than zero, as a comparison that is true does.
 *
 * @param problem null if it passed
 */
public record Assertion(String sql, @Nullable String problem) {
    private static final Pattern TRUE = Pattern.compile("-?(?=[0-9.]*[1-9])[0-9.]+(e-?[0-9]+)?");

    static Assertion evaluate(String sql, Session session) {
        try {
            List<Row> rows = session.query(sql);
            if (rows.isEmpty()) {
                return new Assertion(sql, "it gave no row");
            }
            Optional<Row> untrue = rows.stream()
                    .filter(row -> !TRUE.matcher(row.text(0)).matches())
                    .findFirst();
            return new Assertion(
                    sql,
                    untrue.map(row -> "it gave " + (row.isNull(0) ? "NULL" : "'" + row.text(0) + "'"))
                            .orElse(null));
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            return new Assertion(sql, e.words());
        }
    }
}
