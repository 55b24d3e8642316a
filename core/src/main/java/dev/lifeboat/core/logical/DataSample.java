package dev.lifeboat.core.logical;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.Inventory;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Installation;
import dev.lifeboat.core.repository.Sketch;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.ServerIdentity;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a backup records to be told from another server's, and to be recognised after a failover.
 *
 * @param rows the first rows of some tables
 * @param clockOffset how far the server's clock is ahead of this machine's; zero where they agree
 */
public record DataSample(Installation server, Sketch rows, Duration clockOffset) {

    private static final int TABLES = 32;
    private static final int ROWS = 500;
    private static final int COLUMNS = 16;

    /** Other engines may keep their rows on another server, and make us wait for it. */
    private static final Set<String> ENGINES = Set.of("InnoDB", "MyISAM", "Aria", "ROCKSDB");

    private static final Logger LOG = LoggerFactory.getLogger(DataSample.class);

    /** It leaves the session with a short lock timeout. */
    public static DataSample take(Session session, Selection selection, Job job) {
        session.execute("SET SESSION lock_wait_timeout = 1");
        SortedSet<String> created = new TreeSet<>();
        Sketch rows = rows(session, selection, created);
        // MariaDB has no UUID, and twin containers share their name, port and paths.
        String installed = session.globalVariable("server_uuid")
                .orElseGet(
                        () -> String.join(
                                "",
                                session.column(
                                        "SELECT CREATE_TIME FROM information_schema.TABLES WHERE TABLE_SCHEMA = 'mysql' AND TABLE_NAME = 'db'")));
        String address = ServerIdentity.of(session)
                + session.globalVariable("server_uid").orElse("");
        return new DataSample(
                Installation.of(address, installed, created.isEmpty() ? "" : created.first()),
                rows,
                clockOffset(session, job));
    }

    /** For a backup that another program took, of which only the way to its server is known. */
    public static DataSample unseen(String address) {
        return new DataSample(Installation.of(address, "", ""), Sketch.UNKNOWN, Duration.ZERO);
    }

    /** What the server's clock showed at a time of this machine's; null where they agree. */
    public @Nullable Instant serverTime(Instant local) {
        return clockOffset.isZero() ? null : local.plus(clockOffset);
    }

    /**
     * The tables are chosen by their names alone, so that a replica chooses the same ones. Many rows of each are read, so
     * that the small lookup tables that all servers of an application share count for little.
     */
    private static Sketch rows(Session session, Selection selection, Set<String> created) {
        List<ObjectName> chosen = Inventory.selectedNames(session, selection).stream()
                .sorted(Comparator.comparingInt(
                        name -> Integer.reverse(name.toString().hashCode())))
                .limit(TABLES)
                .toList();
        List<String> rows = new ArrayList<>();
        for (ObjectName table : chosen) {
            try {
                firstRows(session, table, created).forEach(checksum -> rows.add(table + checksum));
            } catch (SqlError e) {
                // The backup itself reports a table that cannot be read.
                LOG.debug("Could not sample {}", table, e);
                if (!session.isUsable()) {
                    throw e;
                }
                if (e.lockConflict()) {
                    return Sketch.UNKNOWN;
                }
            }
        }
        return Sketch.of(rows);
    }

    private static List<String> firstRows(Session session, ObjectName table, Set<String> created) {
        String where = " WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s"
                .formatted(Sql.quoted(table.schema()), Sql.quoted(table.name()));
        Optional<Row> found = session.first("SELECT ENGINE, CREATE_TIME FROM information_schema.TABLES" + where
                        + " AND TABLE_TYPE = 'BASE TABLE'")
                .filter(row -> ENGINES.contains(row.text(0)));
        if (found.isEmpty()) {
            return List.of();
        }
        Optional.ofNullable(found.get().textOrNull(1)).ifPresent(created::add);
        String values = session
                .column("SELECT COLUMN_NAME FROM information_schema.COLUMNS" + where
                        + " AND DATA_TYPE NOT REGEXP 'medium(blob|text)|long|json' ORDER BY ORDINAL_POSITION LIMIT "
                        + COLUMNS)
                .stream()
                .map(column -> ", LEFT(CAST(%s AS BINARY), 200)".formatted(Sql.name(column)))
                .collect(Collectors.joining());
        // With no index to choose from, the server reads in the order of the primary key and stops at the limit.
        return values.isEmpty()
                ? List.of()
                : session.column("SELECT CRC32(CONCAT_WS(','%s)) FROM %s USE INDEX () LIMIT %d"
                        .formatted(values, table.sql(), ROWS));
    }

    private static Duration clockOffset(Session session, Job job) {
        Instant asked = job.clock().instant();
        Instant server = Instant.ofEpochMilli(session.number("SELECT FLOOR(UNIX_TIMESTAMP(NOW(3)) * 1000)"));
        boolean agrees = server.isAfter(asked.minusSeconds(1))
                && server.isBefore(job.clock().instant().plusSeconds(1));
        // Measured from before the question, so that a snapshot is never dated too early.
        return agrees ? Duration.ZERO : Duration.between(asked, server);
    }
}
