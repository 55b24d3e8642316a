package dev.lifeboat.gui.restore;

import dev.lifeboat.core.binlog.replay.ReplayPlan;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.RestoreReport;
import dev.lifeboat.core.load.UnfinishedRestore;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.operations.Restore;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.common.Words;
import dev.lifeboat.gui.progress.Outcome;
import java.util.ArrayList;
import java.util.List;

/** How what a restore did is put into words. */
final class ResultText {
    private ResultText() {}

    /** Such as {@code 12 transactions from the binary logs, the last of ...}. */
    static String describe(ReplayPlan.Summary replay) {
        return Units.count(replay.transactions(), "transaction") + " from the binary logs"
                + (replay.lastCommit() == null ? "" : ", the last of " + Times.second(replay.lastCommit()));
    }

    static Outcome withReplay(Outcome outcome, Restore.Restored result) {
        return result.replay() == null ? outcome : outcome.and("Replayed %s.".formatted(describe(result.replay())));
    }

    /** What a restore into a running server has done. */
    static Outcome outcome(RestoreReport report, String server) {
        List<RestorePlan.Item> tables = report.plan().objects().stream()
                .filter(item -> item.kind() == RestorePlan.Kind.TABLE)
                .toList();
        String names = Words.some(tables.stream().map(RestorePlan.Item::name).toList());
        String rows = Units.count(report.rows(), "row");
        if (!tables.isEmpty() && tables.stream().allMatch(item -> item.action() == RestorePlan.Action.APPEND)) {
            return new Outcome("Added %s to %s on %s.".formatted(rows, names, server), "");
        }
        return new Outcome(
                "Restored %s with %s in %s."
                        .formatted(Units.count(report.tables(), "table"), rows, Units.duration(report.elapsed())),
                (tables.isEmpty() ? "" : "On %s: %s. ".formatted(server, names))
                        + (report.verifiedTables() == 0
                                ? "The rows were not read back."
                                : "Verified: %s read back, and found to match."
                                        .formatted(Units.count(report.verifiedTables(), "table"))));
    }

    /** What an interrupted restore has done to the live data, and what it has left beside it. */
    static String describe(UnfinishedRestore.Leftovers left, boolean replacing, boolean script) {
        List<String> lines = new ArrayList<>();
        if (!left.replaced().isEmpty()) {
            lines.add("Already replaced, and perhaps refusing writes until the restore is resumed: %s."
                    .formatted(Words.some(left.replaced())));
        } else if (replacing) {
            lines.add(
                    script
                            ? "No live table has been replaced."
                            : "The live data is intact: no table has been replaced.");
        }
        if (script) {
            lines.add("Whatever else the dump's statements have done so far stays.");
        }
        if (!left.intact().isEmpty()) {
            lines.add("Left behind: a working copy, named _lifeboat_new_…, beside %s."
                    .formatted(Words.some(left.intact())));
        }
        if (!left.partial().isEmpty()) {
            lines.add("Created, and perhaps without all rows, keys and triggers: %s."
                    .formatted(Words.some(left.partial())));
        }
        if (!left.appended().isEmpty()) {
            lines.add("Some of the rows may have been added to %s.".formatted(Words.some(left.appended())));
        }
        lines.add("Its journal stays until it is resumed or discarded.");
        return String.join("\n", lines);
    }

    static String discarding(UnfinishedRestore.Leftovers left) {
        if (!left.replaced().isEmpty()) {
            return "It cannot be discarded: it has replaced tables, and only resuming finishes those.";
        }
        return "Its journal and its working copies are removed."
                + (left.partial().isEmpty()
                        ? ""
                        : " So are the tables that it created, with any change to their rows: %s. If one has gained or lost rows since, nothing is dropped."
                                .formatted(Words.some(left.partial())))
                + " Schemas, stored code and rows that it added elsewhere stay.";
    }
}
