package dev.lifeboat.core.restore;

import java.util.List;

/**
 * The plan that users see, together with the rewritten definitions and journals that are needed to run it.
 *
 * @param options with what an interrupted restore had been allowed to replace
 * @param tables those of the outline, the largest first
 */
record ExecutablePlan(
        RestorePlan plan,
        RestoreOptions options,
        Target target,
        Journals journals,
        Policy policy,
        TargetMapping mapping,
        PlanFindings findings,
        List<TableTask> tables,
        TargetMapping.Others objects) {
    /** What the interrupted restore recorded about the run as a whole. */
    JournalEntries past() {
        return plan.resuming() ? journals.marks(JournalEntry.RUN) : JournalEntries.NONE;
    }
}
