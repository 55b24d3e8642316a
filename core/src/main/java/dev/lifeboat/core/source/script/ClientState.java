package dev.lifeboat.core.source.script;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.policy.Compatibility;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What the {@code mysql} client's connection would be like at this point of the script. SET statements really run, and
 * the server is asked for the outcome, so that no expression is evaluated twice over.
 */
final class ClientState {
    private static final List<String> ALWAYS_TRACKED = List.of(
            "sql_mode",
            "time_zone",
            "character_set_client",
            "collation_connection",
            "foreign_key_checks",
            "unique_checks",
            "autocommit");
    /** The engine changes these on its connections where a backup needs that. A script gets the server's own. */
    private static final List<String> ENGINE_OVERRIDES = List.of(
            "check_constraint_checks",
            "explicit_defaults_for_timestamp",
            "sql_generate_invisible_primary_key",
            "system_versioning_alter_history");
    /** These can be copied to another connection. One that is neither here nor harmless keeps the script on its own. */
    private static final Set<String> PORTABLE = Set.of(
            "auto_increment_increment",
            "auto_increment_offset",
            "default_collation_for_utf8mb4",
            "default_storage_engine",
            "div_precision_increment",
            "innodb_strict_mode",
            "lc_time_names",
            "sql_require_primary_key",
            "system_versioning_insert_history");

    private static final Pattern HARMLESS = Pattern.compile(
            "character_set_(results|connection)|sql_(notes|warnings|log_bin|quote_show_create|safe_updates|big_selects)"
                    + "|note_verbosity|group_concat_max_len|(tx|transaction)_isolation|max_(statement|execution)_time|rocksdb_bulk_load"
                    + "|.*_(timeout|buffer_size|recursion_depth|recursive_iterations)");

    /** A missing definer and a rounded value are only notes, and dumps turn notes off. */
    static final String NOTES_ON = "sql_notes = 1";

    private final ScriptOptions options;
    private final Set<String> tracked = new TreeSet<>(ALWAYS_TRACKED);
    private SessionSettings settings = new SessionSettings(Map.of("character_set_client", "utf8mb4"), true);
    private boolean portable = true;
    private boolean begun;
    private boolean locked;

    ClientState(ScriptOptions options) {
        this.options = options;
    }

    /** Makes the connection what a new client's is. */
    void start(Session session) {
        try {
            session.execute("SET NAMES " + Sql.name(options.characterSet()));
        } catch (SqlError e) {
            throw Failure.usage(
                    e.failure("use the character set " + options.characterSet()).problem(),
                    "Give one such as utf8mb4 or latin1.");
        }
        // On MySQL, DEFAULT turns these two checks off.
        session.execute(
                "SET sql_mode = DEFAULT, time_zone = DEFAULT, foreign_key_checks = @@GLOBAL.foreign_key_checks, unique_checks = @@GLOBAL.unique_checks");
        session.execute("SET " + NOTES_ON);
        String overrides = " VARIABLES WHERE Variable_name IN (" + Sql.literals(ENGINE_OVERRIDES) + ")";
        Map<String, String> defaults = new HashMap<>();
        session.query("SHOW GLOBAL" + overrides).forEach(row -> defaults.put(row.text(0), row.text(1)));
        for (Row row : session.query("SHOW SESSION" + overrides)) {
            if (!row.text(1).equals(defaults.get(row.text(0)))) {
                session.execute("SET %1$s = @@GLOBAL.%1$s".formatted(row.text(0)));
                tracked.add(row.text(0));
            }
        }
        read(session);
    }

    SessionSettings settings() {
        return settings;
    }

    boolean inTransaction() {
        return begun || !settings.isOn("autocommit");
    }

    /** Runs a SET that changes only the session. Says whether it committed. */
    boolean set(Statement statement, Session session, Job job) {
        Compatibility.set(session, statement.sql(), job);
        return assigned(statement.assignments(), session);
    }

    /** Takes note of a SET that has run on the session. Says whether it committed, by turning autocommit on. */
    boolean assigned(Assignments assignments, Session session) {
        if (assignments.session().isEmpty()) {
            return false;
        }
        if (assignments.session().contains("sql_notes")) {
            session.execute("SET " + NOTES_ON);
        }
        for (String variable : assignments.session()) {
            if (PORTABLE.contains(variable) || ENGINE_OVERRIDES.contains(variable)) {
                tracked.add(variable);
            } else if (!tracked.contains(variable)
                    && !HARMLESS.matcher(variable).matches()) {
                portable = false;
            }
        }
        boolean manual = !settings.isOn("autocommit");
        read(session);
        boolean commits = manual && settings.isOn("autocommit");
        begun &= !commits;
        return commits;
    }

    /** Whether the statement would end a transaction that is open now. */
    boolean isEndedBy(Statement statement) {
        Verb verb = statement.verb();
        return verb.commits() || verb == Verb.ROLLBACK || (verb == Verb.UNLOCK && locked);
    }

    /** Follows transactions and table locks. */
    void passed(Statement statement) {
        Verb verb = statement.verb();
        if (isEndedBy(statement)) {
            boolean chained = (verb == Verb.COMMIT || verb == Verb.ROLLBACK)
                    && statement.meaning().conditional();
            begun = verb == Verb.BEGIN || chained;
        }
        locked = verb == Verb.LOCK || (locked && verb != Verb.UNLOCK && verb != Verb.BEGIN);
    }

    private void read(Session session) {
        List<String> variables = List.copyOf(tracked);
        Row row = session.row(variables.stream()
                .map(variable -> "@@session." + variable)
                .collect(Collectors.joining(", ", "SELECT ", " LIMIT 1")));
        Map<String, String> values = new HashMap<>();
        for (int i = 0; i < variables.size(); i++) {
            values.put(variables.get(i), row.text(i));
        }
        settings = new SessionSettings(values, portable);
    }
}
