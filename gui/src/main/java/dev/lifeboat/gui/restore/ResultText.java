package dev.lifeboat.gui.restore;

import dev.lifeboat.core.binlog.replay.ReplayPlan;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.RestoreReport;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.operations.Restore;
import dev.lifeboat.gui.progress.Outcome;
import java.util.List;

/** How what a restore did is put into words. */
final class ResultText {
    private ResultText() {}

    /** Such as {@code 12 transactions from the binary logs, the last at ...}. */
    static String describe(ReplayPlan.Summary replay) {
        return Units.count(replay.transactions(), "transaction") + " from the binary logs"
                + (replay.lastCommit() == null ? "" : ", the last at " + UntilField.local(replay.lastCommit()));
    }

    static Outcome withReplay(Outcome outcome, Restore.Restored result) {
        return result.replay() == null
                ? outcome
                : outcome.and("Then replayed %s.".formatted(describe(result.replay())));
    }

    /** What a restore into a running server has done. */
    static Outcome outcome(RestoreReport report) {
        String headline = "Restored %s with %s in %s."
                .formatted(
                        Units.count(report.tables(), "table"),
                        Units.count(report.rows(), "row"),
                        Units.duration(report.elapsed()));
        List<String> tables = report.plan().objects().stream()
                .filter(item -> item.kind() == RestorePlan.Kind.TABLE)
                .map(RestorePlan.Item::name)
                .toList();
        String where = tables.size() == 1
                ? "It is %s on %s. ".formatted(tables.get(0), report.plan().target())
                : "";
        String proof = report.verifiedTables() == 0
                ? "The rows were not read back."
                : "Verified: %s read back, and found to match the backup."
                        .formatted(Units.count(report.verifiedTables(), "table"));
        return new Outcome(headline, where + proof);
    }
}
