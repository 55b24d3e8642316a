package dev.lifeboat.core.physical.clone;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.xbstream.TablePaths;
import java.util.List;
import java.util.Set;

/** What a server holds while the backup lock keeps it from changing, against which its copy is held afterwards. */
public final class DonorTables {
    /** BLACKHOLE and FEDERATED tables keep no rows here, and the two log tables are logs like the server's others. */
    private static final String OUTSIDE_INNODB = """
            SELECT TABLE_SCHEMA, TABLE_NAME, ENGINE FROM information_schema.TABLES
            WHERE TABLE_TYPE = 'BASE TABLE'
              AND COALESCE(ENGINE, '') NOT IN ('InnoDB', 'PERFORMANCE_SCHEMA', 'BLACKHOLE', 'FEDERATED')
              AND (TABLE_SCHEMA, TABLE_NAME) NOT IN (('mysql', 'general_log'), ('mysql', 'slow_log'))
            ORDER BY 1, 2""";

    private static final String TABLESPACES = """
            SELECT SPACE, NAME FROM information_schema.INNODB_TABLESPACES
            WHERE NAME <> 'innodb_temporary' AND COALESCE(STATE, '') <> 'discarded'""";

    private final List<Event.Omission> outsideInnoDb;
    private final List<Row> tablespaces;

    DonorTables(Session session) {
        this.outsideInnoDb = outsideInnoDb(session);
        this.tablespaces = session.query(TABLESPACES);
    }

    /** The tables whose definitions CLONE copies without their rows. */
    public static List<Event.Omission> outsideInnoDb(Session session) {
        return session.query(OUTSIDE_INNODB).stream()
                .map(row -> new Event.Omission(
                        new ObjectName(row.text(0), row.text(1)).toString(),
                        "CLONE copies only InnoDB, so the rows of this %s table are not saved. Convert it, or take a logical backup of it"
                                .formatted(row.text(2))))
                .toList();
    }

    /** Names all that the copy lacks. */
    void compareWith(ClonedFiles files, Job job) {
        outsideInnoDb.forEach(job::emit);
        Set<Integer> copied = files.spaceIds();
        tablespaces.stream()
                .filter(row -> !copied.contains((int) row.number(0)))
                .forEach(row -> job.omit(
                        TablePaths.display(row.text(1)),
                        "the server did not send this tablespace. See whether its file is missing there"));
    }
}
