package dev.lifeboat.core.compare.undo;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.load.policy.Compatibility;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column that statements can set, with all of its type.
 *
 * @param hasPlainDefault whether {@code DEFAULT()} can be asked of it
 * @param automatic whether it has ON UPDATE CURRENT_TIMESTAMP
 */
record SettableColumn(
        String name, String type, String collation, boolean nullable, boolean hasPlainDefault, boolean automatic) {
    private static final Pattern VARYING = Pattern.compile("(varchar|varbinary)\\((\\d+)\\)");

    /** In the table's order. None if there is no such table. */
    static List<SettableColumn> read(Session session, ObjectName table) {
        return session.query("""
                SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, COLUMN_TYPE, COLLATION_NAME, IS_NULLABLE, GENERATION_EXPRESSION,
                COLUMN_DEFAULT IS NOT NULL AND EXTRA NOT LIKE '%%DEFAULT_GENERATED%%', LOWER(EXTRA) LIKE '%%on update%%'
                FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s ORDER BY ORDINAL_POSITION""".formatted(Sql.quoted(table.schema()), Sql.quoted(table.name()))).stream()
                .filter(row -> table.equals(new ObjectName(row.text(0), row.text(1)))
                        && row.text(6).isEmpty())
                .map(row -> new SettableColumn(
                        row.text(2),
                        comparable(row.text(3)),
                        Compatibility.canonical(row.text(4)),
                        row.text(5).equals("YES"),
                        row.number(7) == 1,
                        row.number(8) == 1))
                .toList();
    }

    /** Versions differ in whether they show a display width, and a restore gives MariaDB's old times the present format. */
    private static String comparable(String type) {
        return type.contains("zerofill")
                ? type
                : type.replaceFirst("^(\\w*int|year)\\(\\d+\\)", "$1").replaceFirst(" /\\* mariadb-5\\.3 \\*/$", "");
    }

    /** Whether it holds every value of the older column, as the same bytes. */
    boolean holdsAllOf(SettableColumn older) {
        Matcher now = VARYING.matcher(type);
        Matcher then = VARYING.matcher(older.type);
        boolean longer = now.matches()
                && then.matches()
                && now.group(1).equals(then.group(1))
                && Integer.parseInt(now.group(2)) >= Integer.parseInt(then.group(2));
        boolean moreMembers = older.type.matches("(?s)(enum|set)\\(.*")
                && type.startsWith(older.type.substring(0, older.type.length() - 1) + ",");
        return (type.equals(older.type) || longer || moreMembers)
                && collation.equals(older.collation)
                && (nullable || !older.nullable);
    }
}
