package dev.lifeboat.core.source.script;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.TablePart;
import dev.lifeboat.core.sql.Words;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The properties of a table that decide whether its rows may load in parallel.
 *
 * @param counter its AUTO_INCREMENT column
 * @param clustered whether it keeps its rows in the order of a key, so that the order of arrival leaves no trace
 */
record TableTraits(@Nullable Counter counter, boolean clustered, boolean hasForeignKeys) {
    /** Engines that keep their rows themselves. */
    private static final Set<String> PLAIN_ENGINES =
            Set.of("innodb", "myisam", "aria", "memory", "heap", "csv", "archive");

    /** @param position among the columns that an INSERT without a list fills, or -1 */
    record Counter(String name, int position) {
        int positionAmong(@Nullable List<String> columns) {
            if (columns == null) {
                return position;
            }
            for (int i = 0; i < columns.size(); i++) {
                if (columns.get(i).equalsIgnoreCase(name)) {
                    return i;
                }
            }
            return -1;
        }
    }

    /** Empty for a table whose rows depend on something outside it: a sequence, or other tables. */
    static Optional<TableTraits> of(CreateTable table, ServerVersion version) {
        String engine = table.option("ENGINE").orElse("innodb").toLowerCase(Locale.ROOT);
        if (!PLAIN_ENGINES.contains(engine)
                || has(table.sql(), version, "NEXTVAL", "LASTVAL", "CURRVAL")
                || drawsNextValue(table, version)) {
            return Optional.empty();
        }
        Counter counter = null;
        boolean keyed = table.clusteredIndex().isPresent();
        int position = 0;
        for (TablePart.Column column : table.columns()) {
            if (column.autoIncrement() || column.type().equals("serial")) {
                counter = new Counter(column.name(), column.invisible() ? -1 : position);
            }
            keyed |= column.inlineKey() == TablePart.Index.Kind.PRIMARY;
            position += column.invisible() ? 0 : 1;
        }
        return Optional.of(
                new TableTraits(counter, keyed && engine.equals("innodb"), has(table.sql(), version, "REFERENCES")));
    }

    /** Of a table on the server. Empty unless it is InnoDB's, and has no triggers. */
    static Optional<TableTraits> inspect(ObjectName table, SessionSettings settings, Session session) {
        String triggers =
                "SELECT 1 FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = %s AND EVENT_OBJECT_TABLE = %s LIMIT 1";
        try {
            session.execute("SET NAMES utf8mb4, sql_mode = ''");
            SqlText create =
                    SqlText.of(session.row("SHOW CREATE TABLE " + table.sql()).bytes(1), Dialect.DEFAULT);
            return session.first(triggers.formatted(Sql.quoted(table.schema()), Sql.quoted(table.name())))
                            .isPresent()
                    ? Optional.empty()
                    : CreateTable.parse(create)
                            .filter(parsed -> parsed.option("ENGINE").orElse("").equalsIgnoreCase("InnoDB"))
                            .flatMap(parsed -> of(parsed, session.version()));
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            return Optional.empty(); // The statement then runs alone, and meets the error itself.
        } finally {
            if (session.isUsable()) {
                session.execute(settings.restoring());
            }
        }
    }

    /** Reads what {@link #toText()} wrote. */
    static TableTraits fromText(String text) {
        String[] fields = text.split(",", 4);
        Counter counter = fields[3].isEmpty() ? null : new Counter(fields[3], Integer.parseInt(fields[2]));
        return new TableTraits(counter, Boolean.parseBoolean(fields[0]), Boolean.parseBoolean(fields[1]));
    }

    String toText() {
        return clustered + "," + hasForeignKeys + ","
                + (counter == null ? "," : counter.position() + "," + counter.name());
    }

    /** Whether rows need their parents to be there first. */
    boolean isCheckedUnder(SessionSettings settings) {
        return hasForeignKeys && settings.isOn("foreign_key_checks");
    }

    private static boolean drawsNextValue(CreateTable table, ServerVersion version) {
        Words words = words(table.sql(), version);
        while (words.seek("VALUE")) {
            if (words.is("FOR")) {
                return true;
            }
        }
        return false;
    }

    private static boolean has(SqlText sql, ServerVersion version, String... keywords) {
        return words(sql, version).seek(keywords);
    }

    private static Words words(SqlText sql, ServerVersion version) {
        return new Words(sql.bytes(), sql.dialect(), version);
    }
}
