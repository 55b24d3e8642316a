package dev.lifeboat.core.catalog;

import org.jspecify.annotations.Nullable;

/**
 * A CREATE statement for stored code, with the session it must run in to mean the same. Its schema must be the current
 * one.
 *
 * @param sql the statement, encoded in {@code characterSet}
 * @param sqlMode the value for {@code sql_mode}
 * @param characterSet the value for {@code character_set_client}
 * @param collation the value for {@code collation_connection}
 * @param databaseCollation the schema's default when the object was created, which may have changed since; views have
 *     none
 * @param timeZone the value for {@code time_zone}; only events have one
 */
public record Definition(
        RawSql sql,
        String sqlMode,
        String characterSet,
        String collation,
        @Nullable String databaseCollation,
        @Nullable String timeZone) {}
