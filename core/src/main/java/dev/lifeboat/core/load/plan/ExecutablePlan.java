package dev.lifeboat.core.load.plan;

import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.Target;
import dev.lifeboat.core.load.journal.JournalEntries;
import dev.lifeboat.core.load.journal.JournalEntry;
import dev.lifeboat.core.load.journal.Journals;
import dev.lifeboat.core.load.policy.Policy;
import dev.lifeboat.core.load.table.TableTask;
import dev.lifeboat.core.server.environment.NamedZones;
import java.util.List;
import java.util.Optional;

/**
 * The plan that users see, together with the rewritten definitions and journals that are needed to run it.
 *
 * @param options with what an interrupted restore had been allowed to replace
 * @param tables those of the outline, the largest first
 * @param zones the named time zones, if they are to be installed
 */
public record ExecutablePlan(
        RestorePlan plan,
        RestoreOptions options,
        Target target,
        Journals journals,
        Policy policy,
        TargetMapping mapping,
        PlanFindings findings,
        List<TableTask> tables,
        TargetMapping.Others objects,
        Optional<NamedZones> zones) {
    /** What the interrupted restore recorded about the run as a whole. */
    public JournalEntries past() {
        return plan.resuming() ? journals.marks(JournalEntry.RUN) : JournalEntries.NONE;
    }
}
