package dev.lifeboat.core.dump;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table's CREATE statement with what SHOW CREATE TABLE blurs put right. The server prints a FLOAT default with six
 * digits, and a question mark for each character of a default or of an ENUM or SET member that is outside its own
 * three-byte character set.
 */
final class TableDefinition {
    /** A quoted string as the server prints one. */
    static final String STRING = "'(?:[^'\\\\]++|\\\\.|'')*+'";

    private static final String NAME = "`(?:[^`]++|``)*+`";

    /** A column as the server lays it out, in a statement whose bytes are read as Latin-1. */
    private static final Pattern COLUMN =
            Pattern.compile("\n  (?<name>" + NAME + ") \\w++(?:\\((?<members>(?:" + STRING + "|[^')]++)*+)\\))?"
                    + "(?:(?:(?! DEFAULT )[^\n'`(])*+ DEFAULT (?<default>" + STRING + "|-?\\d[\\d.e+-]*+(?=[ ,\n])))?");

    private static final Pattern MEMBER = Pattern.compile("x?" + STRING);
    private static final Set<String> STRING_TYPES = Set.of("char", "varchar", "binary", "varbinary", "enum", "set");

    private final Session session;
    private final Table table;
    private final EnumMembers members;
    private final Job job;

    private TableDefinition(Session session, Table table, EnumMembers members, Job job) {
        this.session = session;
        this.table = table;
        this.members = members;
        this.job = job;
    }

    static RawSql read(Session session, Table table, EnumMembers members, Job job) {
        String shown = new String(
                session.row("SHOW CREATE TABLE " + table.name().sql()).bytes(1), ISO_8859_1);
        if (table.columns().isEmpty()) {
            // information_schema passes over a table that it cannot open. Its rows would be saved as empty lines.
            throw Failure.failed(
                    Subject.SERVER,
                    "Table %s was being changed when its columns were listed.".formatted(table.name()),
                    "Run the backup again when no table is being changed.");
        }
        return RawSql.of(new TableDefinition(session, table, members, job)
                .corrected(shown)
                .getBytes(ISO_8859_1));
    }

    private String corrected(String shown) {
        StringBuilder exact = new StringBuilder(shown.length());
        Matcher line = COLUMN.matcher(shown);
        int copied = 0;
        Iterator<Column> columns = table.columns().iterator();
        while (columns.hasNext() && line.find()) {
            Column column = columns.next();
            if (!new String(line.group("name").getBytes(ISO_8859_1), UTF_8).equals(Sql.name(column.name()))) {
                break;
            }
            if (line.group("members") != null && line.group("members").contains("?")) {
                exact.append(shown, copied, line.start("members")).append(exactMembers(column, line.group("members")));
                copied = line.end("members");
            }
            if (line.group("default") != null) {
                exact.append(shown, copied, line.start("default")).append(exactDefault(column, line.group("default")));
                copied = line.end("default");
            }
        }
        return exact.append(shown, copied, shown.length()).toString();
    }

    private String exactMembers(Column column, String shown) {
        if (!mayHoldUnprintable(column)) {
            return shown;
        }
        List<String> list = new ArrayList<>(
                MEMBER.matcher(shown).results().map(match -> match.group()).toList());
        for (int i = 0; i < list.size(); i++) {
            if (list.get(i).contains("?")) {
                Optional<byte[]> member = members.read(session, table, column, i);
                if (member.isEmpty()) {
                    job.omit(
                            "table " + table.name(),
                            "The server prints a member of column %s with a '?', which may stand for another character. Grant CREATE TEMPORARY TABLES to save it exactly."
                                    .formatted(column.name()));
                    return shown;
                }
                list.set(i, Sql.literal(member.get()));
            }
        }
        return String.join(",", list);
    }

    private String exactDefault(Column column, String shown) {
        if (column.type().equals("float")) {
            double printed = Double.parseDouble(shown.replace("'", ""));
            if (printed == 0) {
                return shown;
            }
            String real = realDefault(column, "DEFAULT(c) * 1e0").text(0);
            return real.isEmpty() || (float) Double.parseDouble(real) == (float) printed ? shown : Sql.quoted(real);
        }
        boolean suspect =
                shown.contains("?") || (!isUtf8(column) && shown.chars().anyMatch(c -> c > '~' || c == '\\'));
        if (!suspect || !STRING_TYPES.contains(column.type())) {
            return shown;
        }
        byte[] real = realDefault(column, "DEFAULT(c)").bytesOrNull(0);
        if (real == null) { // A derived table does not inherit the default of a compressed column.
            real = session.first("SELECT DEFAULT(%s) FROM %s LIMIT 1"
                            .formatted(Sql.name(column.name()), table.name().sql()))
                    .map(row -> row.bytesOrNull(0))
                    .orElse(null);
        }
        if (real == null && shown.contains("?")) {
            job.omit(
                    "table " + table.name(),
                    "The server prints the default of column %s with a '?', which may stand for another character. Check it after a restore."
                            .formatted(column.name()));
        }
        return real == null ? shown : Sql.literal(real);
    }

    /** DEFAULT() needs a row, and the table may have none. A derived table inherits the default and always has one. */
    private Row realDefault(Column column, String expression) {
        return session.row(
                "SELECT %s FROM (SELECT t.%s AS c FROM (SELECT 1) one LEFT JOIN %s t ON FALSE LIMIT 1) copied"
                        .formatted(
                                expression,
                                Sql.name(column.name()),
                                table.name().sql()));
    }

    private static boolean isUtf8(Column column) {
        return String.valueOf(column.collation()).startsWith("utf8");
    }

    private static boolean mayHoldUnprintable(Column column) {
        return !String.valueOf(column.collation()).matches("(utf8|utf8mb3|latin1|ascii)_.*");
    }
}
