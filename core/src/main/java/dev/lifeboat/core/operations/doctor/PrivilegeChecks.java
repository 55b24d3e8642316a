package dev.lifeboat.core.operations.doctor;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.operations.doctor.Doctor.Purpose;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Privileges;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the account lacks for each purpose, as GRANT statements that this server takes. */
final class PrivilegeChecks {
    private static final List<String> READING = List.of("SELECT", "SHOW VIEW", "TRIGGER", "EVENT");
    private static final List<String> WRITING = List.of(
            "SELECT",
            "INSERT",
            "UPDATE",
            "DELETE",
            "CREATE",
            "DROP",
            "ALTER",
            "INDEX",
            "REFERENCES",
            "CREATE VIEW",
            "CREATE ROUTINE",
            "ALTER ROUTINE",
            "EXECUTE",
            "TRIGGER",
            "EVENT");

    private final Privileges privileges;
    private final ServerVersion version;
    private final List<String> schemas;
    private final List<String> revoked;
    private final List<Finding> findings = new ArrayList<>();

    private PrivilegeChecks(Privileges privileges, ServerVersion version, List<String> schemas, List<String> revoked) {
        this.revoked = revoked;
        this.privileges = privileges;
        this.version = version;
        this.schemas = schemas;
    }

    static List<Finding> run(Session session, Doctor.Options options, boolean clones) {
        Selection selection = options.selection();
        Privileges privileges = Privileges.of(session);
        Predicate<String> chosen = schema ->
                selection.reachesInto(schema) && !schema.matches("information_schema|performance_schema|sys|mysql");
        List<String> revoked =
                privileges.partlyRevoked().stream().filter(chosen).toList();
        // SHOW DATABASES lacks those that the account cannot see, and those that a restore has yet to create.
        List<String> schemas = selection.isEverything()
                ? List.of()
                : Stream.of(session.column("SHOW DATABASES"), revoked, selection.namedDatabases())
                        .flatMap(List::stream)
                        .filter(chosen)
                        .distinct()
                        .toList();
        PrivilegeChecks checks = new PrivilegeChecks(privileges, session.version(), schemas, revoked);
        for (Purpose purpose : EnumSet.copyOf(options.purposes())) {
            switch (purpose) {
                case BACKUP -> checks.backup(selection);
                case PHYSICAL -> checks.physical(clones);
                case BINLOG -> checks.binlog();
                case RESTORE -> checks.restore();
                case DRILL -> {} // It has a server of its own.
            }
        }
        return checks.findings;
    }

    private void backup(Selection selection) {
        List<String> grants = onSchemas(READING);
        if (!schemas.isEmpty() && !privileges.global("SELECT")) {
            grants.addAll(
                    version.has(Capability.DATA_DICTIONARY)
                            ? global(version.has(Capability.SHOW_ROUTINE_PRIVILEGE) ? "SHOW_ROUTINE" : "SELECT")
                            : onTable("SELECT", "mysql", "proc"));
        }
        if (!schemas.isEmpty() && !selection.namesEverySchema() && !privileges.seesEverySchema()) {
            grants.addAll(global("SHOW DATABASES"));
        }
        require("read every object for a backup", grants);
        List<String> locks = new ArrayList<>(List.of("RELOAD", "PROCESS", "LOCK TABLES", seePosition()));
        if (version.has(Capability.BACKUP_LOCK)) {
            locks.add("BACKUP_ADMIN");
        } else if (version.has(Capability.SLAVE_MONITOR_PRIVILEGE)) {
            locks.add("SLAVE MONITOR");
        }
        advise("take the best snapshot and record its position", global(locks.toArray(String[]::new)));
    }

    private void binlog() {
        require("archive binary logs", global("REPLICATION SLAVE", seePosition()));
        if (version.has(Capability.SLAVE_MONITOR_PRIVILEGE)) {
            advise("see whether an archived replica keeps up", global("SLAVE MONITOR"));
        }
    }

    private void physical(boolean clones) {
        if (clones) {
            // CLONE checks those that it cannot do without.
            advise("pause commits for CLONE while a long query runs", global("LOCK TABLES"));
            return;
        }
        List<String> grants = version.has(Capability.BACKUP_LOCK)
                ? global("RELOAD", "PROCESS", "LOCK TABLES", seePosition(), "BACKUP_ADMIN")
                : global("RELOAD", "PROCESS", "LOCK TABLES", seePosition());
        if (version.has(Capability.LOG_STATUS_TABLE)) {
            Stream.of("log_status", "keyring_component_status", "replication_group_members")
                    .forEach(table -> grants.addAll(onTable("SELECT", "performance_schema", table)));
        }
        require("take a physical backup", grants);
    }

    private void restore() {
        require("create and fill every kind of object", onSchemas(WRITING));
        List<String> administration = new ArrayList<>(List.of("PROCESS"));
        if (version.has(Capability.SESSION_VARIABLES_ADMIN_PRIVILEGE)) {
            administration.addAll(List.of("SYSTEM_VARIABLES_ADMIN", "SESSION_VARIABLES_ADMIN"));
            administration.addAll(
                    version.has(Capability.SET_ANY_DEFINER_PRIVILEGE)
                            ? List.of("SET_ANY_DEFINER", "ALLOW_NONEXISTENT_DEFINER")
                            : List.of("SET_USER_ID"));
            if (version.has(Capability.SYSTEM_USER_PRIVILEGE)) {
                administration.add("SYSTEM_USER"); // Without it, root cannot be named as a definer.
            }
        } else {
            administration.add("SUPER");
        }
        advise("tune the server and keep definers", global(administration.toArray(String[]::new)));
    }

    private String seePosition() {
        return version.has(Capability.BINLOG_MONITOR_PRIVILEGE) ? "BINLOG MONITOR" : "REPLICATION CLIENT";
    }

    private void require(String ability, List<String> grants) {
        report(Finding.Status.PROBLEM, ability, grants);
    }

    private void advise(String ability, List<String> grants) {
        report(Finding.Status.WARNING, ability, grants);
    }

    private void report(Finding.Status ifMissing, String ability, List<String> grants) {
        findings.add(
                grants.isEmpty()
                        ? Finding.ok("privileges", "Enough to %s.".formatted(ability))
                        : new Finding(
                                "privileges",
                                ifMissing,
                                "Not enough to %s.".formatted(ability),
                                String.join("\n", grants)));
    }

    /** On the selected schemas or, if there is no selection or the account sees none of it, on all. */
    private List<String> onSchemas(List<String> wanted) {
        List<String> grants = schemas.isEmpty() ? global(wanted.toArray(String[]::new)) : new ArrayList<>();
        for (String schema : schemas.isEmpty() ? revoked : schemas) {
            grants.addAll(grant(
                    wanted.stream().filter(privilege -> !privileges.onSchema(privilege, schema)),
                    privileges.grantTarget(schema)));
        }
        return grants;
    }

    private List<String> global(String... wanted) {
        return grant(Arrays.stream(wanted).filter(privilege -> !privileges.global(privilege)), "*.*");
    }

    private List<String> onTable(String privilege, String schema, String table) {
        return grant(
                Stream.of(privilege).filter(wanted -> !privileges.onTable(wanted, schema, table)),
                Sql.name(schema, table));
    }

    private List<String> grant(Stream<String> missing, String target) {
        String list = missing.collect(Collectors.joining(", "));
        return new ArrayList<>(
                list.isEmpty()
                        ? List.of()
                        : List.of("GRANT %s ON %s TO %s;".formatted(list, target, privileges.account())));
    }
}
