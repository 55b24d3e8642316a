package dev.lifeboat.core.restore;

import java.util.List;

/**
 * A plan, with all that carrying it out needs.
 *
 * @param options with what an interrupted restore had been allowed to replace
 * @param tables those of the outline, the largest first
 */
record Blueprint(
        RestorePlan plan,
        RestoreOptions options,
        Target target,
        Journals journals,
        Survey survey,
        Findings findings,
        List<TableTask> tables,
        Survey.Others objects) {
    /** What the interrupted restore recorded about the run as a whole. */
    Marks past() {
        return plan.resuming() ? journals.marks(Mark.RUN) : Marks.NONE;
    }
}
