package dev.lifeboat.core.load.plan;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.BinlogGap;
import dev.lifeboat.core.load.Grants;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.tuning.Advisor;
import dev.lifeboat.core.load.tuning.ServerMemory;
import dev.lifeboat.core.load.tuning.SettingChange;
import dev.lifeboat.core.load.tuning.Tuning;
import dev.lifeboat.core.load.tuning.TuningLevel;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Decides how far this server, and this account, allow a restore to be tuned. */
final class SettingsPlanner {
    private final ServerSettings address;
    private final Session session;
    private final Target target;
    private final RestoreOptions options;
    private final PlanFindings findings;
    private final Advisor advisor;
    private final boolean globals;
    private final Optional<String> shared;

    /** @param ours the tables that an interrupted run of this restore created */
    SettingsPlanner(
            ServerSettings address,
            Session session,
            Target target,
            RestoreOptions options,
            Set<ObjectName> ours,
            PlanFindings findings) {
        this.address = address;
        this.session = session;
        this.target = target;
        this.options = options;
        this.findings = findings;
        this.advisor = new Advisor(target.variables(), target.version());
        this.globals = options.tuning() == TuningLevel.AUTO || options.tuning() == TuningLevel.MAX;
        this.shared = target.sharedBecause(session, ours);
    }

    /** Whether the restore goes into the binlog. It must be all in or all out, or a replica would stop. */
    boolean binlog(Optional<Boolean> before) {
        RestoreOptions.Binlog wish = options.binlog();
        if (!target.variables().isOn("log_bin")) {
            if (wish == RestoreOptions.Binlog.ON) {
                findings.refuse(
                        "The server's binary log is off.",
                        "Start the server with log-bin, or leave out %s on.".formatted(Option.BINLOG));
            }
            return false;
        }
        boolean logged = before.orElse(
                switch (wish) {
                    case ON -> true;
                    case OFF -> false;
                    case AUTO ->
                        !options.setGtidPurged()
                                && !(globals && shared.isEmpty() && BinlogGap.isLogUnused(session, target));
                });
        if (wish != RestoreOptions.Binlog.AUTO && logged != (wish == RestoreOptions.Binlog.ON)) {
            findings.refuse(
                    "The interrupted restore ran with the binlog %s.".formatted(logged ? "on" : "off"),
                    "Resume without %s.".formatted(Option.BINLOG));
        }
        if (logged) {
            return true;
        }
        target.cluster()
                .ifPresent(cluster -> findings.refuse(
                        "The server is in %s, whose other nodes may get nothing of a restore outside the binlog."
                                .formatted(cluster),
                        "Leave out %s off and %s.".formatted(Option.BINLOG, Option.SET_GTID_PURGED)));
        Optional<String> denial = trySession("sql_log_bin", "OFF");
        if (denial.isPresent()) {
            if (wish == RestoreOptions.Binlog.OFF || before.isPresent()) {
                findings.refuse(
                        "The account may not turn the binlog off: " + denial.get() + ".", "Use an account that may.");
            }
            findings.notes.add("The restore goes into the binlog: " + denial.get());
            return true;
        }
        target.replication(session)
                .ifPresentOrElse(
                        tie -> findings.warnings.add(
                                "The restore stays out of the binlog, although %s.".formatted(tie)),
                        () -> findings.notes.add(
                                "The restore stays out of the binlog, so a replica or a replay that lacks these tables stops here with an error. %s on logs it."
                                        .formatted(Option.BINLOG)));
        return false;
    }

    /** @param earlyEvents whether the source may create events while rows are still loading */
    List<SettingChange> changes(boolean binlog, long bytes, boolean inKeyOrder, int threads, boolean earlyEvents) {
        List<SettingChange> changes = new ArrayList<>();
        for (SettingChange change : advisor.session(options.tuning(), binlog, threads)) {
            trySession(change.name(), change.tuned())
                    .ifPresentOrElse(
                            denial -> findings.notes.add("%s stays as it is: %s".formatted(change.name(), denial)),
                            () -> changes.add(change));
        }
        if (binlog) {
            rowFormat().ifPresent(changes::add);
        }
        // Galera would pass the journal of one node's settings on to all the others.
        List<SettingChange> global =
                globals && !target.isInGalera() ? global(bytes, inKeyOrder, earlyEvents) : List.of();
        changes.addAll(global);
        if (!target.variables().isOn("local_infile") && global.isEmpty()) {
            findings.notes.add("local_infile is off, so rows load as INSERT statements, which is slower.");
        }
        return changes;
    }

    /** A replica's filters judge a statement by the session's current schema, but a row by its own. */
    private Optional<SettingChange> rowFormat() {
        String format = target.variables().text("binlog_format");
        if (format.equals("ROW")) {
            return Optional.empty();
        }
        Optional<String> denial = trySession("binlog_format", "ROW");
        denial.ifPresent(why -> findings.notes.add(
                "binlog_format stays %s, so a replica that filters by schema may stop at this restore: %s"
                        .formatted(format, why)));
        return denial.isPresent()
                ? Optional.empty()
                : Optional.of(new SettingChange(
                        "binlog_format", SettingChange.Scope.SESSION, format, "ROW", "replicas with filters follow"));
    }

    private List<SettingChange> global(long bytes, boolean inKeyOrder, boolean earlyEvents) {
        TuningLevel level = level();
        List<SettingChange> wanted;
        if (shared.isPresent()) {
            findings.notes.add("Memory, durability and the binlog stay as they are, since %s.".formatted(shared.get()));
            wanted = advisor.shared();
        } else {
            wanted = advisor.exclusive(
                    level, bytes, inKeyOrder, spareMemory(bytes), ServerMemory.freeDisk(address, target.variables()));
        }
        if (wanted.isEmpty()) {
            return wanted;
        }
        Grants grants = target.grants();
        if (!grants.global("SUPER", "SYSTEM_VARIABLES_ADMIN") || !grants.mayKeepJournalIn(Tuning.JOURNAL)) {
            findings.notes.add("Skipped, since the account may not change globals and record them: %s."
                    .formatted(wanted.stream().map(SettingChange::name).collect(joining(", "))));
            return List.of();
        }
        List<SettingChange> changes = new ArrayList<>();
        boolean mayAddEvent = grants.throughout(Tuning.JOURNAL, "EVENT");
        if (mayAddEvent
                && !earlyEvents
                && shared.isEmpty()
                && grants.global("EVENT")
                && session.first(
                                "SELECT 1 FROM information_schema.EVENTS WHERE STATUS = 'ENABLED' AND EVENT_SCHEMA <> '"
                                        + Tuning.JOURNAL + "'")
                        .isEmpty()) {
            changes.addAll(advisor.scheduler());
        }
        if (!mayAddEvent || (changes.isEmpty() && !target.variables().isOn("event_scheduler"))) {
            findings.warnings.add(
                    "No event can undo the settings here. If this program is killed they stay until the next restore, `lifeboat tuning revert` or a restart of the server.");
        }
        changes.addAll(wanted);
        if (level == TuningLevel.MAX) {
            findings.warnings.add(
                    "The redo log is off during the restore. A crash of the server meanwhile means initialising it again.");
        }
        return changes;
    }

    private TuningLevel level() {
        if (options.tuning() != TuningLevel.MAX) {
            return options.tuning();
        }
        String obstacle = shared.orElse(
                !advisor.canTurnRedoLogOff()
                        ? target.version() + " cannot turn it off"
                        : target.grants().global("INNODB_REDO_LOG_ENABLE")
                                ? ""
                                : "the account lacks INNODB_REDO_LOG_ENABLE");
        if (obstacle.isEmpty()) {
            return TuningLevel.MAX;
        }
        findings.warnings.add("The redo log stays on despite %s max, since %s.".formatted(Option.TUNING, obstacle));
        return TuningLevel.AUTO;
    }

    private long spareMemory(long bytes) {
        if (!advisor.wantsMemory(bytes)) {
            return 0;
        }
        long spare =
                options.serverMemory() > 0 ? options.serverMemory() : ServerMemory.spare(address, target.variables());
        if (spare == 0) {
            findings.notes.add(
                    "The buffer pool stays as it is, since the server's memory limit is unknown. %s gives it."
                            .formatted(Option.SERVER_MEMORY));
        }
        return spare;
    }

    /** Why the account may not make this change, if it may not. Only the planning connection is affected. */
    private Optional<String> trySession(String name, String value) {
        try {
            session.execute("SET SESSION %s = %s".formatted(name, value));
            return Optional.empty();
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            return Optional.of(e.words());
        }
    }
}
