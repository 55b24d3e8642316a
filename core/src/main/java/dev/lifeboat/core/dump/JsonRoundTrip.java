package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ServerVersion;

/**
 * Asks MySQL whether a JSON value comes back from its text. A double that parses differently shows in the text. A
 * DECIMAL, a time, a binary string or an integer of the other signedness shows only in its type.
 */
public final class JsonRoundTrip {

    private JsonRoundTrip() {}

    /** For rows that are copied from one server to another. */
    public static Event.Omission omission(ObjectName table, long rows) {
        return new Event.Omission(
                "table " + table,
                "the JSON of %s may not come back exactly: its text cannot carry a DECIMAL, a time, a binary string or the last digit of every double"
                        .formatted(Units.count(rows, "row")));
    }

    /** A condition on the quoted column. */
    public static String isExact(String column, ServerVersion version) {
        String sameTypes = version.has(Capability.JSON_TABLE)
                ? everyScalarKeepsItsType(column)
                : noScalarCanChangeItsType(column, version);
        return "(%1$s IS NULL OR CAST(%1$s AS BINARY) = CAST(%2$s AS BINARY) AND %3$s)"
                .formatted(column, reparsed(column), sameTypes);
    }

    private static String everyScalarKeepsItsType(String column) {
        return """
                (SELECT COUNT(*) FROM JSON_TABLE(JSON_EXTRACT(%s, '$', '$**[*]', '$**.*'), '$[*]' \
                COLUMNS (_lifeboat_value JSON PATH '$')) _lifeboat_values \
                WHERE JSON_TYPE(_lifeboat_value) NOT IN ('OBJECT', 'ARRAY', 'STRING') \
                AND JSON_TYPE(_lifeboat_value) <> JSON_TYPE(%s)) = 0""".formatted(column, reparsed("_lifeboat_value"));
    }

    /**
     * Without a way to visit the scalars, times and binary strings show in a comparison, and a whole DECIMAL in the
     * size. Any number with a fraction could be a DECIMAL. Removing a path that cannot exist makes a copy without the
     * slack of partial updates.
     */
    private static String noScalarCanChangeItsType(String column, ServerVersion version) {
        String sameSize = version.has(Capability.JSON_STORAGE_SIZE)
                ? " AND JSON_STORAGE_SIZE(JSON_REMOVE(%1$s, '$[4000000000]')) = JSON_STORAGE_SIZE(%2$s)"
                : "";
        return ("%1$s = %2$s AND CONVERT(%1$s USING utf8mb4) NOT REGEXP '(^|\\\\[|[:,] )-?[0-9]+[.][0-9]+(\\\\]|[,}]|$)'"
                        + sameSize)
                .formatted(column, reparsed(column));
    }

    private static String reparsed(String value) {
        return "CAST(CONVERT(%s USING utf8mb4) AS JSON)".formatted(value);
    }
}
