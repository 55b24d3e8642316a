package dev.lifeboat.core.binlog;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.server.Privileges;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.ServerIdentity;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.sql.Sql;
import java.util.List;

/** Refuses a server that would skip, reject or misread a plan's transactions. */
final class TargetCheck {
    /** Room for a statement's table maps and its earlier rows. */
    private static final int HEADROOM = 64 * Units.KIB;

    private TargetCheck() {}

    /** Returns whether the transactions can keep their GTIDs there. */
    static boolean check(ReplayPlan plan, Session session, String address) {
        requireVersion(plan.source, session.version(), address);
        if (plan.replayed.isEmpty()) {
            return true;
        }
        requirePrivileges(session, address);
        if (plan.longestStatement + HEADROOM > session.maxStatementBytes()) {
            throw Failure.refused(
                    "Replaying needs a statement of %s, which is more than %s takes."
                            .formatted(Units.size(plan.longestStatement), address),
                    "Raise max_allowed_packet there.");
        }
        return plan.source.mariaDb() ? checkMariaDb(plan, session, address) : checkMysql(plan, session, address);
    }

    static void requireVersion(ServerVersion source, ServerVersion target, String where) {
        if (source.flavour() != target.flavour() || target.number() / 100 < source.number() / 100) {
            throw Failure.refused(
                    "The binary logs of %s cannot be replayed on %s, which is %s.".formatted(source, where, target),
                    "Recover on %s %d.%d.".formatted(source.flavour().title(), source.major(), source.minor()));
        }
    }

    private static void requirePrivileges(Session session, String address) {
        Privileges privileges = Privileges.of(session);
        ServerVersion version = session.version();
        List<String> enough = version.mariaDb()
                ? List.of("BINLOG REPLAY")
                : version.major() < 8 ? List.of("SUPER") : List.of("BINLOG_ADMIN", "SYSTEM_VARIABLES_ADMIN");
        if (!enough.stream().allMatch(privileges::global) && !(version.mysql() && privileges.global("SUPER"))) {
            throw Failure.refused(
                    "%s may not replay binary logs on %s.".formatted(privileges.account(), address),
                    "GRANT %s ON *.* TO %s; or recover into a --datadir."
                            .formatted(String.join(", ", enough), privileges.account()));
        }
    }

    private static boolean checkMysql(ReplayPlan plan, Session session, String address) {
        Row state = session.row("SELECT @@global.gtid_mode, @@server_uuid");
        if (plan.gtids.isEmpty()) {
            return false;
        }
        String overlap = session.text("SELECT GTID_SUBTRACT(%1$s, GTID_SUBTRACT(%1$s, @@global.gtid_executed))"
                .formatted(Sql.literal(plan.gtids.toString())));
        if (!overlap.isEmpty()) {
            throw Failure.refused(
                    "%s has already executed %s, and would skip those transactions in silence."
                            .formatted(address, shorten(overlap)),
                    "Recover on another server or into a --datadir, and copy from there what you need.");
        }
        // A server gives its own UUID to the restore's transactions, and would soon reach the numbers to be replayed.
        return !plan.hasAnonymous && !state.text(0).equals("OFF") && !plan.gtids.hasSource(state.text(1));
    }

    /** MariaDB skips nothing, but would log a GTID twice, which its replicas cannot follow; in strict mode it stops. */
    private static boolean checkMariaDb(ReplayPlan plan, Session session, String address) {
        Row state = session.row("SELECT @@global.gtid_binlog_pos, @@global.log_bin AND @@global.gtid_strict_mode");
        if (state.number(1) == 1 || ServerIdentity.of(session).equals(plan.sourceIdentity)) {
            for (Gtid first : plan.gtids.firsts()) {
                if (first.isIn(state.text(0))) {
                    throw Failure.refused(
                            "%s has already executed transactions up to %s, and the replay starts at %s."
                                    .formatted(address, state.text(0), first),
                            "Recover on another server or into a --datadir, and copy from there what you need.");
                }
            }
        }
        return true;
    }

    private static String shorten(String gtids) {
        String line = gtids.replace("\n", "");
        return line.length() <= 200 ? line : line.substring(0, 200) + "...";
    }
}
