package dev.lifeboat.core.load.tuning;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The original values of changed globals, in a schema on the server itself so that any machine finds them, with an
 * event that puts them back once nobody holds the {@link ServerLock}.
 */
final class SettingsJournal {
    static final String SCHEMA = "_lifeboat_tuning";

    private static final Pattern WORD = Pattern.compile("\\w+");

    private final Session session;

    /** Takes the session out of the binlog where the account may: a replica has settings of its own. */
    SettingsJournal(Session session) {
        this.session = session;
        try {
            session.execute("SET sql_log_bin = 0");
        } catch (SqlError e) {
            if (!e.denied()) {
                throw e;
            }
        }
    }

    /** The statement that gives a global this value. */
    static String assignment(String name, String value) {
        if (!WORD.matcher(name).matches() || !WORD.matcher(value).matches()) {
            throw Failure.damaged(
                    Subject.SERVER,
                    "The journal %s holds something that is not a setting.".formatted(SCHEMA),
                    "Check the server's settings by hand, then drop that schema.");
        }
        return name.equals(Variables.REDO_LOG)
                ? "ALTER INSTANCE %s INNODB REDO_LOG".formatted(value.equals("ON") ? "ENABLE" : "DISABLE")
                : "SET GLOBAL %s = %s".formatted(name, value);
    }

    /** Fails if a journal exists, so values that are already tuned are never taken for the originals. */
    void write(List<SettingChange> changes) {
        session.execute("CREATE DATABASE " + SCHEMA);
        session.execute("CREATE TABLE " + SCHEMA + ".settings (position INT PRIMARY KEY, name VARCHAR(64) NOT NULL,"
                + " original VARCHAR(64) NOT NULL, tuned VARCHAR(64) NOT NULL, server_started BIGINT NOT NULL)"
                + " ENGINE = InnoDB");
        long started = latestStart();
        session.execute(IntStream.range(0, changes.size())
                .mapToObj(i -> "(%d, %s, %d)"
                        .formatted(
                                i,
                                Sql.literals(List.of(
                                        changes.get(i).name(),
                                        changes.get(i).original(),
                                        changes.get(i).tuned())),
                                started))
                .collect(joining(", ", "INSERT INTO " + SCHEMA + ".settings VALUES ", "")));
    }

    /** The event retries until every value is back, and then removes the journal and itself. */
    void addEvent(List<SettingChange> changes) {
        StringBuilder temporary = new StringBuilder();
        StringBuilder lasting = new StringBuilder();
        StringBuilder last = new StringBuilder();
        for (SettingChange change : changes) {
            StringBuilder part = switch (change.name()) {
                case Variables.REDO_LOG -> lasting;
                case Advisor.SCHEDULER -> last;
                default -> temporary;
            };
            // A pool that is still being resized ignores the new size, with no more than a warning.
            String readBack = change.name().equals(Advisor.BUFFER_POOL)
                    ? "IF @@GLOBAL.%s <> %s THEN SET failed = TRUE; END IF; "
                            .formatted(change.name(), change.original())
                    : "";
            part.insert(0, assignment(change.name(), change.original()) + "; " + readBack);
        }
        String status = !session.version().has(Capability.STATUS_IN_PERFORMANCE_SCHEMA)
                ? "information_schema"
                : "performance_schema";
        session.execute("""
                CREATE EVENT %1$s.revert ON SCHEDULE EVERY 2 SECOND DO BEGIN
                  DECLARE failed, restarted BOOL DEFAULT FALSE;
                  DECLARE CONTINUE HANDLER FOR SQLEXCEPTION SET failed = TRUE;
                  IF GET_LOCK(%2$s, 0) THEN
                    SET sql_log_bin = 0;
                    SELECT UNIX_TIMESTAMP() - VARIABLE_VALUE > %4$d + 1 INTO restarted
                      FROM %3$s.global_status WHERE VARIABLE_NAME = 'Uptime';
                    SET failed = FALSE;
                    %5$s
                    IF NOT restarted THEN DO 0; %6$s END IF;
                    IF NOT failed THEN
                      IF NOT restarted THEN DO 0; %7$s END IF;
                      DROP DATABASE IF EXISTS %1$s;
                    END IF;
                    DO RELEASE_LOCK(%2$s);
                  END IF;
                END""".formatted(SCHEMA, ServerLock.NAME, status, latestStart(), lasting, temporary, last));
    }

    boolean exists() {
        return session.first("SHOW DATABASES LIKE " + Sql.quoted(SCHEMA.replace("_", "\\_")))
                .isPresent();
    }

    /**
     * The changes still in force, in the order in which they were made. A restart has undone all but the redo log's,
     * and may have brought new values from the server's configuration, which must stay.
     */
    List<SettingChange> read() {
        List<Row> rows;
        try {
            rows = session.query(
                    "SELECT name, original, tuned, server_started FROM " + SCHEMA + ".settings ORDER BY position");
        } catch (SqlError e) {
            if (e.errorCode() == ErrorCode.NO_SUCH_SCHEMA || e.errorCode() == ErrorCode.NO_SUCH_TABLE) {
                return List.of();
            }
            throw e;
        }
        long started = session.serverRun().startedAt();
        return rows.stream()
                .filter(row -> started <= row.number(3) + 1 || row.text(0).equals(Variables.REDO_LOG))
                .map(row -> new SettingChange(
                        row.text(0), SettingChange.Scope.GLOBAL, row.text(1), row.text(2), "an earlier restore"))
                .toList();
    }

    void delete() {
        session.execute("DROP DATABASE IF EXISTS " + SCHEMA);
    }

    /** The server started no later than this, so only a start that is certainly later shows a restart. */
    private long latestStart() {
        return session.serverRun().startedAt() + session.serverRun().doubt();
    }
}
