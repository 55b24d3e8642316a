package dev.lifeboat.core.binlog.replay;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.server.Capability;
import dev.lifeboat.core.server.Gtid;
import dev.lifeboat.core.server.GtidSet;
import dev.lifeboat.core.server.Privileges;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.ServerIdentity;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import java.util.ArrayList;
import java.util.List;

/** Refuses a server that would skip, reject or misread a plan's transactions. */
final class TargetCheck {
    /** Room for a statement's table maps and its earlier rows. */
    private static final int HEADROOM = 64 * Units.KIB;

    private static final String TAGS = "TRANSACTION_GTID_TAG";

    private static final String ELSEWHERE =
            "Name what to bring back with %s or %s, which works on any server. Or recover on another server, or into a %s."
                    .formatted(Option.DATABASE, Option.TABLE, Option.DATADIR);

    private TargetCheck() {}

    /** {@code resuming} allows for the transactions that an interrupted replay has executed there. */
    static void check(ReplayPlan plan, Session session, String address, boolean resuming) {
        requireVersion(plan.source, session.version(), address);
        if (plan.summary.transactions() == 0) {
            return;
        }
        requirePrivileges(plan, session, address);
        if (plan.longestStatement + HEADROOM > session.maxStatementBytes()) {
            throw Failure.refused(
                    Subject.SERVER,
                    "Replaying needs a statement of %s, which is more than %s takes."
                            .formatted(Units.size(plan.longestStatement), address),
                    "Raise max_allowed_packet there.");
        }
        if (!resuming && plan.source.has(Capability.DOMAIN_GTIDS)) {
            requireUnusedOnMariaDb(plan, session, address);
        } else if (!resuming) {
            requireUnusedOnMysql(plan, session, address);
        }
    }

    /** Whether the transactions can keep their GTIDs there. */
    static boolean keepsGtids(ReplayPlan plan, Session session) {
        if (plan.source.has(Capability.DOMAIN_GTIDS)) {
            return true;
        }
        Row state = session.row("SELECT @@global.gtid_mode, @@server_uuid");
        // A server gives its own UUID to the restore's transactions, and would soon reach the numbers to be replayed.
        return !plan.gtids.isEmpty()
                && !plan.hasAnonymous
                && !state.text(0).equals("OFF")
                && plan.gtids.from(state.text(1)).isEmpty();
    }

    /** Whether the server will afterwards tell which of them it has executed, apart from transactions of its own. */
    static boolean recordsGtids(ReplayPlan plan, Session session) {
        if (plan.source.has(Capability.UUID_GTIDS)) {
            return keepsGtids(plan, session);
        }
        Row state = session.row("SELECT @@global.log_bin, @@global.server_id");
        return state.number(0) == 1 && plan.gtids.from(state.text(1)).isEmpty();
    }

    static void requireVersion(ServerVersion source, ServerVersion target, String where) {
        if (!target.canUpgradeFrom(source)) {
            throw Failure.refused(
                    Subject.SERVER,
                    "The binary logs of %s cannot be replayed on %s, which is %s.".formatted(source, where, target),
                    "Recover on %s %s.".formatted(source.flavour().title(), source.series()));
        }
    }

    private static void requirePrivileges(ReplayPlan plan, Session session, String address) {
        Privileges privileges = Privileges.of(session);
        ServerVersion version = session.version();
        List<String> enough = version.has(Capability.BINLOG_REPLAY_PRIVILEGE)
                ? List.of("BINLOG REPLAY")
                : version.has(Capability.BINLOG_ADMIN_PRIVILEGE)
                        ? List.of("BINLOG_ADMIN", "SYSTEM_VARIABLES_ADMIN")
                        : List.of("SUPER");
        List<String> lacking = new ArrayList<>(enough);
        lacking.removeIf(privilege -> privileges.global(privilege)
                || (!version.has(Capability.BINLOG_REPLAY_PRIVILEGE) && privileges.global("SUPER")));
        if (plan.gtids.lasts().stream().anyMatch(Gtid::isTagged)
                && keepsGtids(plan, session)
                && !privileges.global(TAGS)) {
            lacking.add(TAGS);
        }
        if (!lacking.isEmpty()) {
            throw Failure.refused(
                    Subject.SERVER,
                    "%s may not replay binary logs on %s.".formatted(privileges.account(), address),
                    "GRANT %s ON *.* TO %s; or recover into a %s."
                            .formatted(String.join(", ", lacking), privileges.account(), Option.DATADIR));
        }
    }

    private static void requireUnusedOnMysql(ReplayPlan plan, Session session, String address) {
        GtidSet overlap = plan.gtids.common(GtidSet.parse(session.text("SELECT @@global.gtid_executed")));
        if (!overlap.isEmpty()) {
            throw Failure.refused(
                    Subject.SERVER,
                    "%s has already executed %s, and would skip those transactions in silence."
                            .formatted(address, overlap.describe()),
                    ELSEWHERE);
        }
    }

    /** MariaDB skips nothing, but would log a GTID twice, which its replicas cannot follow; in strict mode it stops. */
    private static void requireUnusedOnMariaDb(ReplayPlan plan, Session session, String address) {
        Row state = session.row("SELECT @@global.gtid_binlog_pos, @@global.log_bin AND @@global.gtid_strict_mode");
        if (state.number(1) == 1 || ServerIdentity.of(session).equals(plan.sourceIdentity)) {
            for (Gtid first : plan.firsts.values()) {
                if (GtidSet.parse(state.text(0)).contains(first)) {
                    throw Failure.refused(
                            Subject.SERVER,
                            "%s has already executed transactions up to %s, and the replay starts at %s."
                                    .formatted(address, state.text(0), first),
                            ELSEWHERE);
                }
            }
        }
    }
}
