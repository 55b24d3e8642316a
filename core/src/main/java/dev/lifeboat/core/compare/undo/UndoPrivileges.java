package dev.lifeboat.core.compare.undo;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.recovery.Footprint;
import dev.lifeboat.core.server.Privileges;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Refuses an account that may not make an undo's changes. */
final class UndoPrivileges {
    /** The account at hand is often the backup's, which is meant to stay unable to write. */
    static final String REMEDY = "Log in as an administrator.";

    private static final List<String> WRITES = List.of("UPDATE", "INSERT", "DELETE");
    private static final Map<String, String> TO_REVERSE =
            Map.of("INSERT", "DELETE", "UPDATE", "UPDATE", "DELETE", "INSERT", "TRUNCATE", "INSERT", "DROP", "CREATE");

    private UndoPrivileges() {}

    /** As far as the log shows it. What cascades and stored code did shows only on the private server. */
    static void require(Privileges privileges, Footprint footprint) {
        for (String schema : footprint.wholeSchemas()) {
            if (!privileges.onSchema("CREATE", schema)) {
                throw refusal(privileges, "CREATE", schema);
            }
        }
        footprint
                .verbs()
                .forEach((table, verb) -> Optional.ofNullable(TO_REVERSE.get(verb))
                        .ifPresent(privilege -> require(privileges, privilege, table)));
        Set<ObjectName> tables = footprint.tables();
        if (!footprint.transaction().ddl()
                && !tables.isEmpty()
                && tables.stream()
                        .noneMatch(table -> WRITES.stream().anyMatch(write -> has(privileges, write, table)))) {
            throw refusal(
                    privileges, "INSERT, UPDATE or DELETE", tables.iterator().next());
        }
    }

    static void require(Privileges privileges, String privilege, ObjectName table) {
        if (!has(privileges, privilege, table)) {
            throw refusal(privileges, privilege, table);
        }
    }

    private static boolean has(Privileges privileges, String privilege, ObjectName table) {
        return privileges.onTable(privilege, table.schema(), table.name());
    }

    private static Failure refusal(Privileges privileges, String privilege, Object object) {
        return Failure.refused(
                Subject.SERVER,
                "%s lacks the %s privilege on %s. Nothing was changed."
                        .formatted(privileges.account(), privilege, object),
                REMEDY);
    }
}
