package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the exact bytes of a member of an ENUM or a SET, by having the server turn its number into text. */
final class EnumMembers {
    private static final Logger LOG = LoggerFactory.getLogger(EnumMembers.class);

    private final Session helper;

    /** @param helper a session outside any transaction */
    EnumMembers(Session helper) {
        this.helper = helper;
    }

    /**
     * Empty if the account may not create a temporary table and no row has the member.
     *
     * @param index counts from 0
     */
    Optional<byte[]> read(Session reader, Table table, Column column, int index) {
        String number = column.type().equals("enum") ? Integer.toString(index + 1) : Long.toUnsignedString(1L << index);
        String name = Sql.name(column.name());
        try {
            return Optional.of(convert(table.name(), name, "CAST(" + number + " AS UNSIGNED)"));
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            LOG.debug("Looking for the member among the rows of {} instead", table.name(), e);
            return reader.first("SELECT %1$s FROM %2$s WHERE CAST(%1$s AS UNSIGNED) = %3$s LIMIT 1"
                            .formatted(name, table.name().sql(), number))
                    .map(row -> row.bytes(0));
        }
    }

    private synchronized byte[] convert(ObjectName table, String column, String number) {
        if (helper.version().has(Capability.ANONYMOUS_BLOCKS)) {
            return helper.row("BEGIN NOT ATOMIC DECLARE v TYPE OF %s.%s; SET v = %s; SELECT v; END"
                            .formatted(table.sql(), column, number))
                    .bytes(0);
        }
        String copy = Sql.name(table.schema(), "_lifeboat_member");
        helper.execute("CREATE TEMPORARY TABLE %s SELECT %s AS c FROM %s LIMIT 0".formatted(copy, column, table.sql()));
        try {
            helper.execute("INSERT INTO %s (c) VALUES (%s)".formatted(copy, number));
            return helper.row("SELECT c FROM " + copy).bytes(0);
        } finally {
            helper.execute("DROP TEMPORARY TABLE " + copy);
        }
    }
}
