package dev.lifeboat.core.binlog.replay;

import dev.lifeboat.core.binlog.event.LoggedStatement;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.plan.PlanFindings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.server.environment.EnvironmentReader;
import dev.lifeboat.core.server.environment.KnownSettings;
import dev.lifeboat.core.server.environment.NamedZones;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.server.environment.SystemZone;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** What the statements of a replay take from the server that runs them, and not from the log. Rows take nothing. */
public final class ReplayNeeds {
    private final Set<String> namedZones = new TreeSet<>();
    private boolean statements;
    private boolean systemZone;
    private boolean conversions;

    void add(LoggedStatement statement, LoggedStatement.Kind kind) {
        boolean works = kind == LoggedStatement.Kind.DEFINITION || kind == LoggedStatement.Kind.ROWS;
        statements |= works;
        conversions |= kind == LoggedStatement.Kind.ROWS && statement.mayConvertByName();
        // Even a BEGIN sets the zone, and fails if the server does not know it.
        statement.timeZone().ifPresent(zone -> {
            if (zone.equals("SYSTEM")) {
                systemZone |= works;
            } else if (!zone.matches("[+-].*")) {
                namedZones.add(zone);
            }
        });
    }

    void add(ReplayNeeds more) {
        namedZones.addAll(more.namedZones);
        statements |= more.statements;
        systemZone |= more.systemZone;
        conversions |= more.conversions;
    }

    public Set<String> namedZones() {
        return Collections.unmodifiableSet(namedZones);
    }

    /**
     * Refuses a server on which the statements would do something else than they did on the source.
     *
     * @param getsZones whether the server is about to be given the source's named zones
     */
    public void check(ServerEnvironment source, Session target, boolean getsZones) {
        String elsewhere = "Or recover into a %s, whose server is set up like the source.".formatted(Option.DATADIR);
        SystemZone theirs = source.systemZone();
        if (systemZone && theirs != null && !theirs.agreesWith(SystemZone.read(target))) {
            throw Failure.refused(
                    Failure.Subject.SERVER,
                    "The binary logs have statements that depend on the source's system time zone, %s, and the target's is another."
                            .formatted(theirs.name()),
                    "Start the server with TZ=%s. %s".formatted(theirs.name(), elsewhere));
        }
        NamedZones zones = source.namedZones();
        List<String> missing = new ArrayList<>(getsZones ? List.of() : NamedZones.missingOn(target, namedZones));
        // A zone that the source did not have at the backup may arrive through the log.
        missing.removeIf(
                name -> zones != null && zones.names().keySet().stream().noneMatch(name::equalsIgnoreCase));
        if (missing.isEmpty() && conversions && !getsZones && zones != null) {
            List<String> lacking = zones.missingOn(target);
            missing.addAll(lacking.size() == zones.names().size() ? lacking : List.of());
        }
        if (!missing.isEmpty()) {
            throw Failure.refused(
                    Failure.Subject.SERVER,
                    "The binary logs need named time zones that the target lacks: %s."
                            .formatted(PlanFindings.some(missing)),
                    "Load them with mysql_tzinfo_to_sql. " + elsewhere);
        }
        boolean ignoredCase =
                !source.value("lower_case_table_names").orElse("0").equals("0");
        if (statements && ignoredCase && target.number("SELECT @@lower_case_table_names") == 0) {
            throw Failure.refused(
                    Failure.Subject.SERVER,
                    "The source ignored the case of table names, and the target would read its logged statements otherwise.",
                    "Use a server with lower_case_table_names=1. " + elsewhere);
        }
    }

    /** Names what may come out otherwise because the backup does not say how its source was set up. */
    public void nameDoubts(ServerEnvironment source, Job job) {
        if (systemZone && source.systemZone() == null) {
            job.omit(
                    "times in replayed statements",
                    "they depend on the source's system time zone, which the backup does not record. They are right only if the target's is the same");
        }
        if (conversions && source.namedZones() == null) {
            job.omit(
                    "CONVERT_TZ in replayed statements",
                    "the backup does not record the source's named time zones, and it gives NULL for one that the target lacks");
        }
    }

    /** Statements that give a session those settings of the source that the log does not carry. */
    static String sessionSettings(ServerEnvironment source, Session target) {
        Map<String, String> globals = EnvironmentReader.globals(target);
        return source.usable(KnownSettings.Effect.EXPRESSIONS, KnownSettings.Effect.STATEMENTS).entrySet().stream()
                .filter(setting ->
                        !setting.getValue().equals(globals.getOrDefault(setting.getKey(), setting.getValue())))
                .map(setting -> "SET SESSION " + setting.getKey() + " = " + KnownSettings.literal(setting.getValue()))
                .filter(sql -> isAccepted(sql, target))
                .map(sql -> sql + ";\n")
                .collect(Collectors.joining());
    }

    /** Another version may not take the value, which the plan has then listed. */
    private static boolean isAccepted(String sql, Session target) {
        try {
            target.execute(sql);
            return true;
        } catch (SqlError e) {
            if (e.connectionLost()) {
                throw e;
            }
            return false;
        }
    }
}
