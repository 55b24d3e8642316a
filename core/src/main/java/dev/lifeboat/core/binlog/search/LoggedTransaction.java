package dev.lifeboat.core.binlog.search;

import dev.lifeboat.core.binlog.event.Destruction;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/**
 * What the log says of one transaction. Foreign keys' cascades are never in it, nor the work of triggers under a logged statement.
 *
 * @param transaction its GTID, or {@code FILE:POSITION} where it has none
 * @param tables as {@code DB.T}; a schema that is named as a whole is {@code DB.*}
 * @param counted false if it changed rows that the counts leave out: by a logged statement, a DROP or a TRUNCATE
 * @param ddl whether it changes a definition
 * @param statements the beginnings of its first few, where the log has them
 * @param bytes its size in the log, uncompressed
 */
public record LoggedTransaction(
        String transaction,
        Instant time,
        String server,
        List<String> tables,
        long inserted,
        long updated,
        long deleted,
        boolean counted,
        boolean ddl,
        Set<Destruction> marks,
        List<String> statements,
        long bytes) {
    public long rows() {
        return inserted + updated + deleted;
    }
}
