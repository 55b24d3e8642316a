package dev.lifeboat.core.dump;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Privileges;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The server hides objects from an account without any error. This names what may be hidden, going by the grants. */
final class HiddenObjects {

    private HiddenObjects() {}

    static void report(Session session, Inventory inventory, Selection selection, Job job) {
        Privileges privileges = Privileges.of(session);
        if (!selection.namesEverySchema() && !privileges.seesEverySchema()) {
            job.omit(
                    OmissionScope.UNSEEN_SCHEMAS,
                    "Any that the account cannot see are not saved. Grant it SELECT on *.*, or name each schema with %s."
                            .formatted(Option.DATABASE));
        }
        for (String schema : privileges.partlyRevoked()) {
            if (selection.reachesInto(schema)
                    && !schema.matches("information_schema|performance_schema|sys|mysql")
                    && !privileges.onSchema("SELECT", schema)
                    && !inventory.schemaCollations().containsKey(schema)) {
                job.omit(
                        "schema " + schema,
                        "Not saved, if it exists: the account's SELECT is revoked there."
                                + UnreadableObjects.GRANT_REMEDY);
            }
        }
        Set<String> hidingTriggers = inventory.tableNames().stream()
                .filter(table -> !privileges.onTable("TRIGGER", table.schema(), table.name()))
                .map(ObjectName::schema)
                .collect(Collectors.toSet());
        for (String schema : inventory.schemaCollations().keySet()) {
            if (selection.includesSchema(schema) && !privileges.onSchema("SELECT", schema)) {
                job.omit(
                        "tables of " + schema,
                        "Some may be missing: the account has no SELECT on the whole schema."
                                + UnreadableObjects.GRANT_REMEDY);
            }
            if (selection.includesSchema(schema) && !seesRoutines(privileges, session.version(), schema)) {
                job.omit(
                        "routines of " + schema,
                        "Any that exist are not saved: the account cannot see them." + UnreadableObjects.GRANT_REMEDY);
            }
            if (hidingTriggers.contains(schema)) {
                job.omit(
                        "triggers of " + schema,
                        "Any that exist are not saved: the account has no TRIGGER privilege."
                                + UnreadableObjects.GRANT_REMEDY);
            }
        }
    }

    /** Seeing their names is enough here: a body that cannot be read is reported when it is asked for. */
    private static boolean seesRoutines(Privileges privileges, ServerVersion version, String schema) {
        boolean everywhere = version.has(Capability.DATA_DICTIONARY)
                ? privileges.global("SELECT") || privileges.global("SHOW_ROUTINE")
                : privileges.onTable("SELECT", "mysql", "proc");
        return everywhere
                || Stream.of("EXECUTE", "ALTER ROUTINE", "CREATE ROUTINE", "SHOW CREATE ROUTINE")
                        .anyMatch(privilege -> privileges.onSchema(privilege, schema));
    }
}
