package dev.lifeboat.core.operations.drill;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.policy.Policy;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Definer;
import dev.lifeboat.core.sql.Sql;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Names the views and stored code that an application could not use. It runs none of them. */
final class StoredCodeChecks {
    /** Kind, schema, name, definer, and whether it runs as the definer. */
    private static final List<String> LISTS = List.of(
            "SELECT 'VIEW', TABLE_SCHEMA, TABLE_NAME, DEFINER, SECURITY_TYPE = 'DEFINER' FROM information_schema.VIEWS",
            "SELECT ROUTINE_TYPE, ROUTINE_SCHEMA, ROUTINE_NAME, DEFINER, SECURITY_TYPE = 'DEFINER' FROM information_schema.ROUTINES",
            "SELECT 'TRIGGER', TRIGGER_SCHEMA, TRIGGER_NAME, DEFINER, 1 FROM information_schema.TRIGGERS",
            "SELECT 'EVENT', EVENT_SCHEMA, EVENT_NAME, DEFINER, 1 FROM information_schema.EVENTS");

    private final Session session;
    private final boolean withAccounts;
    private final List<Definer> accounts;

    private StoredCodeChecks(Session session, boolean withAccounts) {
        this.session = session;
        this.withAccounts = withAccounts;
        this.accounts = session.query("SELECT User, Host FROM mysql.user").stream()
                .map(row -> new Definer(row.text(0), row.text(1)))
                .toList();
    }

    /**
     * Returns how many it looked at.
     *
     * @param withAccounts whether the backup holds the definers
     */
    static int run(Session session, boolean withAccounts, Job job) {
        StoredCodeChecks checks = new StoredCodeChecks(session, withAccounts);
        List<Row> objects = LISTS.stream()
                .flatMap(list -> session.query(list).stream())
                .filter(row -> !Target.isSystem(row.text(1)))
                .toList();
        job.phase("Checking views and stored code", objects.size());
        Set<String> named = job.omissions().stream().map(Event.Omission::object).collect(Collectors.toSet());
        for (Row row : objects) {
            ObjectName name = new ObjectName(row.text(1), row.text(2));
            String object = row.text(0).toLowerCase(Locale.ROOT) + " " + name;
            if (!named.contains(object)) {
                checks.missingDefiner(row)
                        .or(() -> checks.open(row.text(0), name))
                        .ifPresent(fault -> job.omit(object, fault));
            }
            job.advance(0, 1);
        }
        return objects.size();
    }

    private Optional<String> missingDefiner(Row object) {
        String text = object.text(3);
        int at = text.lastIndexOf('@');
        Definer definer = at < 0 ? new Definer(text, "") : new Definer(text.substring(0, at), text.substring(at + 1));
        boolean missing = withAccounts
                && object.number(4) == 1
                && accounts.stream().noneMatch(account -> Policy.runsAs(definer, account));
        return missing ? Optional.of("it fails until its definer %s exists".formatted(definer)) : Optional.empty();
    }

    /** Preparing resolves a view's tables, columns and functions under its definer's privileges. */
    private Optional<String> open(String keyword, ObjectName name) {
        try {
            if (keyword.equals("VIEW")) {
                session.execute("PREPARE lifeboat FROM " + Sql.quoted("SELECT * FROM " + name.sql()));
            } else {
                // No other mode knows the word PACKAGE.
                session.execute("SET sql_mode = " + (keyword.startsWith("PACKAGE") ? "'ORACLE'" : "''"));
                session.query("SHOW CREATE " + keyword + " " + name.sql());
            }
            return Optional.empty();
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            boolean lacksDefiner = e.errorCode() == ErrorCode.NO_SUCH_DEFINER && !withAccounts;
            return lacksDefiner ? Optional.empty() : Optional.of("it cannot be opened: " + e.words());
        }
    }
}
