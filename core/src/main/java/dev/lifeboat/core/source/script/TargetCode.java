package dev.lifeboat.core.source.script;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.SqlText;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The stored code that the target has. A schema's views and triggers are listed only once one of its tables is used. */
final class TargetCode {

    /** A quick test of a function's text that errs towards harm. An INSERT may fire a trigger. */
    static final Pattern MAY_WRITE = Pattern.compile("(?i)\\b(UPDATE|DELETE|CALL|(REPLACE|INSERT)(?!\\s*\\())\\b");

    private final SetMultimap<CodeUse.Key, TouchedObject> code = HashMultimap.create();
    private final Set<String> listed = new HashSet<>();
    private final Set<String> routineNames = new HashSet<>();
    private boolean anyFunctionMayWrite;

    /** Every session must be in utf8mb4. */
    TargetCode(Session session) {
        for (Row row : session.query(
                "SELECT ROUTINE_TYPE, ROUTINE_SCHEMA, ROUTINE_NAME, IF(ROUTINE_TYPE = 'PROCEDURE', '', ROUTINE_DEFINITION)"
                        + " FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA NOT IN ('sys', 'mysql') LIMIT 18446744073709551615")) {
            add(new TouchedObject(row.text(0), new ObjectName(row.text(1), row.text(2)), null));
            routineNames.add(row.text(2).toLowerCase(Locale.ROOT));
            anyFunctionMayWrite |=
                    row.isNull(3) || MAY_WRITE.matcher(row.text(3)).find();
        }
    }

    /** In lower case, with those of packages. */
    Set<String> routineNames() {
        return routineNames;
    }

    boolean anyFunctionMayWrite() {
        return anyFunctionMayWrite;
    }

    Set<TouchedObject> behind(CodeUse use, Supplier<Session> session) {
        String schema = use.name().schema();
        if (use.kind().isOfTable() && !StatementFilter.isSystem(schema) && listed.add(schema)) {
            Existing.in(schema, session.get()).stream()
                    .filter(object -> object.noun().matches("VIEW|TRIGGER"))
                    .forEach(this::add);
        }
        return code.get(use.key());
    }

    /** Empty if the account may not see it. Not from information_schema, which drops the escapes in strings. */
    static Optional<SqlText> read(TouchedObject object, Session session) {
        try {
            Row row = session.row(
                    "SHOW CREATE %s %s".formatted(object.noun(), object.name().sql()));
            if (object.isTableLike()) {
                return Optional.of(SqlText.of(row.text(1)));
            }
            return row.isNull(2)
                    ? Optional.empty()
                    : Optional.of(SqlText.of(row.bytes(2), Dialect.of(row.text(1), "utf8mb4")));
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private void add(TouchedObject object) {
        code.put(CodeUse.Key.of(object), object);
    }
}
