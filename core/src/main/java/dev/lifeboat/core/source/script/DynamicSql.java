package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Bytes;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.RowStream;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.Words;
import java.util.Arrays;
import java.util.Optional;

/**
 * The statement that a PREPARE or an EXECUTE IMMEDIATE is about to be given.
 *
 * @param start where the expression that gives it begins in {@code outer}
 */
record DynamicSql(Statement outer, int start, int end, Statement inner, String characterSet) {
    private static final String VARIABLE = "@lifeboat_statement";

    /** Empty for any other statement. */
    static Optional<DynamicSql> read(Statement outer, Session session) {
        Words words = outer.words();
        boolean dynamic =
                words.accept("PREPARE") ? words.seek("FROM") : words.accept("EXECUTE") && words.accept("IMMEDIATE");
        if (!dynamic) {
            return Optional.empty();
        }
        int start = words.start();
        while (!words.atEnd() && !words.is("USING")) {
            words.advance();
        }
        int end = words.previousEnd();
        String query = "SELECT CAST(%1$s AS BINARY), CAST(CHARSET(%1$s) AS BINARY)"
                .formatted(new String(outer.sql(), start, end - start, ISO_8859_1));
        DynamicSql found = null;
        try (RowStream value = session.stream(query.getBytes(ISO_8859_1))) {
            while (value.next()) {
                Row row = value.row();
                found = row.isNull(0) ? null : new DynamicSql(outer, start, end, outer.with(row.bytes(0)), row.text(1));
            }
        }
        return Optional.ofNullable(found);
    }

    /** Makes the session ready for the outer statement with another inner one, and returns that. */
    byte[] with(byte[] other, Session session) {
        session.execute("SET %s = _%s %s".formatted(VARIABLE, characterSet, Sql.literal(other)));
        byte[] sql = outer.sql();
        return Bytes.concat(
                Arrays.copyOf(sql, start),
                (" " + VARIABLE + " ").getBytes(ISO_8859_1),
                Arrays.copyOfRange(sql, end, sql.length));
    }
}
