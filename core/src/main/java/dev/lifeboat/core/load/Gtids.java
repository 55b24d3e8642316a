package dev.lifeboat.core.load;

import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.plan.PlanFindings;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.GtidSet;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.sql.Sql;
import java.util.Objects;

/** Tells a new replica which of its source's transactions it holds. */
public final class Gtids {
    private Gtids() {}

    public static void check(Session session, Target target, Outline outline, boolean resuming, PlanFindings findings) {
        String gtids = Objects.requireNonNullElse(outline.gtidExecuted(), "");
        String origin = outline.serverVersion();
        String remedy = "Leave out %s.".formatted(Option.SET_GTID_PURGED);
        if (gtids.isBlank()) {
            findings.refuse("The source records no GTID set.", remedy);
        } else if (origin != null
                && ServerVersion.parse(origin).flavour() != target.version().flavour()) {
            findings.refuse("MySQL and MariaDB do not share a form of GTID.", remedy);
        } else if (!target.grants().global("SUPER", "SYSTEM_VARIABLES_ADMIN", "REPLICATION SLAVE ADMIN")) {
            findings.refuse("The account may not set the server's GTID state.", remedy);
        } else if (!target.variables().text("group_replication_group_name").isEmpty()) {
            findings.refuse("The server is in a replication group, whose GTID state is the group's.", remedy);
        } else if (target.version().has(Capability.UUID_GTIDS)
                && !(resuming && holdsAll(session, gtids))
                && !canAdd(session, gtids)) {
            findings.refuse(
                    "The server has already executed transactions that stand in the way of the source's GTID set.",
                    "Clear its history first, with %s."
                            .formatted(
                                    target.version().has(Capability.BINARY_LOG_KEYWORDS)
                                            ? "RESET BINARY LOGS AND GTIDS"
                                            : "RESET MASTER"));
        } else {
            findings.notes.add("At the end, %s becomes %s."
                    .formatted(
                            target.version().has(Capability.DOMAIN_GTIDS) ? "gtid_slave_pos" : "gtid_purged", gtids));
        }
    }

    static void set(Session session, String gtids) {
        try {
            if (session.version().has(Capability.DOMAIN_GTIDS)) {
                session.execute("SET GLOBAL gtid_slave_pos = " + Sql.quoted(gtids));
            } else if (!holdsAll(session, gtids)) {
                session.execute("SET GLOBAL gtid_purged = "
                        + Sql.quoted((session.version().has(Capability.ADDS_TO_GTID_PURGED) ? "+" : "") + gtids));
            }
        } catch (SqlError e) {
            throw e.failure("set the server's GTID state");
        }
    }

    private static boolean holdsAll(Session session, String gtids) {
        return executed(session).containsAll(GtidSet.parse(gtids));
    }

    private static boolean canAdd(Session session, String gtids) {
        GtidSet executed = executed(session);
        return (session.version().has(Capability.ADDS_TO_GTID_PURGED)
                        ? executed.common(GtidSet.parse(gtids))
                        : executed)
                .isEmpty();
    }

    private static GtidSet executed(Session session) {
        return GtidSet.parse(session.text("SELECT @@GLOBAL.gtid_executed"));
    }
}
