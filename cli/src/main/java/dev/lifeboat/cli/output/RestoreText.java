package dev.lifeboat.cli.output;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.RestoreReport;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.load.tuning.SettingChange;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A restore's plan and its outcome, for a person. */
public final class RestoreText {
    private static final int NAMES_SHOWN = 8;

    private RestoreText() {}

    /** Shows a plan that is about to run. Its warnings and omissions reach the job by themselves. */
    public static void announce(RestorePlan plan, Job job) {
        StringWriter text = new StringWriter();
        summary(plan, new PrintWriter(text));
        text.toString().lines().forEach(job::note);
    }

    /** What was done or, without a report, all of the plan. */
    public static void outcome(RestorePlan plan, @Nullable RestoreReport report, PrintWriter out) {
        if (report == null) {
            plan(plan, out);
        } else {
            report(report, out);
        }
    }

    private static void plan(RestorePlan plan, PrintWriter out) {
        summary(plan, out);
        plan.warnings().forEach(warning -> out.println("Warning: " + warning));
        plan.omissions().forEach(omission -> out.printf("Omitted: %s: %s%n", omission.object(), omission.reason()));
        if (!plan.objects().isEmpty()) {
            out.println();
            TextTable table = new TextTable("ACTION", "KIND", "NAME", "ROWS", "SIZE").alignRight(3, 4);
            for (RestorePlan.Item item : plan.objects()) {
                boolean rows = item.kind() == RestorePlan.Kind.TABLE;
                table.row(
                        verb(item.action()).toLowerCase(Locale.ROOT),
                        item.kind().noun(),
                        item.name(),
                        rows && (item.rows() > 0 || item.bytes() == 0) ? Text.number(item.rows()) : "",
                        rows ? Units.size(item.bytes()) : "");
            }
            table.print(out);
        }
    }

    private static void report(RestoreReport report, PrintWriter out) {
        out.printf(
                "Restored %s into %s: %s, %s (%s) and %s in %s.%n",
                report.plan().source(),
                report.plan().target(),
                Units.count(report.tables(), "table"),
                Units.count(report.rows(), "row"),
                Units.size(report.bytes()),
                Units.count(report.otherObjects(), "other object"),
                Units.duration(report.elapsed()));
        if (report.verifiedTables() > 0) {
            out.printf("Verified %s against the backup's digests.%n", Units.count(report.verifiedTables(), "table"));
        }
    }

    private static void summary(RestorePlan plan, PrintWriter out) {
        TextTable table = new TextTable()
                .row("Target:", "%s (%s)".formatted(plan.target(), plan.server()))
                .row(
                        "Source:",
                        plan.source() + (plan.bytes() > 0 ? ", " + Units.size(plan.bytes()) : "") + ", on "
                                + Units.count(plan.threads(), "connection"));
        for (RestorePlan.Action action : RestorePlan.Action.values()) {
            List<RestorePlan.Item> items = plan.objects(action);
            if (!items.isEmpty()) {
                table.row(
                        verb(action) + ":", counts(items) + (action == RestorePlan.Action.CREATE ? "" : names(items)));
            }
        }
        for (SettingChange change : plan.settings()) {
            String scope = change.scope() == SettingChange.Scope.GLOBAL ? "Global:" : "Session:";
            table.row(
                    scope,
                    "%s %s -> %s (%s)".formatted(change.name(), change.original(), change.tuned(), change.reason()));
        }
        plan.notes().forEach(note -> table.row("Note:", note));
        table.print(out);
    }

    private static String counts(List<RestorePlan.Item> items) {
        return items.stream()
                .collect(Collectors.groupingBy(RestorePlan.Item::kind, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(entry -> Units.count(entry.getValue(), entry.getKey().noun()))
                .collect(joining(", "));
    }

    private static String names(List<RestorePlan.Item> items) {
        return items.stream()
                .limit(NAMES_SHOWN)
                .map(RestorePlan.Item::name)
                .collect(joining(", ", " (", items.size() > NAMES_SHOWN ? ", ...)" : ")"));
    }

    private static String verb(RestorePlan.Action action) {
        return switch (action) {
            case CREATE -> "Create";
            case REPLACE -> "Replace";
            case APPEND -> "Add to";
            case RESUME -> "Resume";
        };
    }
}
