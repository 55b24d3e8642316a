package dev.lifeboat.core.compare.undo;

import dev.lifeboat.core.catalog.Definition;
import dev.lifeboat.core.catalog.RawSql;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.sql.Sql;
import java.util.Arrays;
import java.util.Objects;

/** Where an undo's statements go: to the live server, or into a file that is run later. */
interface SqlSink {
    /** What every statement of an undo relies on. Foreign keys are not checked, so that nothing cascades. */
    String SESSION =
            "SET NAMES utf8mb4, time_zone = '+00:00', foreign_key_checks = 0, sql_safe_updates = 0, sql_mode = '"
                    + RowFormat.LOAD_SQL_MODE + "'";

    /** MariaDB's rows may break a check, since checking can be turned off. */
    String UNCHECKED = "SET @lifeboat_undo = NULL /*M! , check_constraint_checks = 0 */";

    void run(RawSql statement);

    default void run(String statement) {
        run(RawSql.of(statement));
    }

    /** For a statement that may contain semicolons. */
    default void runCompound(RawSql statement) {
        run(statement);
    }

    default void use(String schema) {
        run("USE " + Sql.name(schema));
    }

    /** Creates stored code in the session that it was written in. */
    default void define(String schema, Definition code) {
        define(schema, code, code.sql());
    }

    /** The same by other statements than its own. */
    default void define(String schema, Definition code, RawSql... statements) {
        use(schema);
        run("SET sql_mode = %s, time_zone = %s, character_set_client = %s, collation_connection = %s"
                .formatted(
                        Sql.quoted(code.sqlMode()),
                        Sql.quoted(Objects.requireNonNullElse(code.timeZone(), "+00:00")),
                        Sql.quoted(code.characterSet()),
                        Sql.quoted(code.collation())));
        try {
            Arrays.stream(statements).forEach(this::runCompound);
        } finally {
            run(SESSION);
        }
    }
}
