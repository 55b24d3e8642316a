package dev.lifeboat.gui.progress;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.RestoreEngine;
import dev.lifeboat.gui.common.OptionWords;
import dev.lifeboat.gui.common.Words;
import dev.lifeboat.gui.state.JobEntry;
import java.util.ArrayList;
import java.util.List;

/** Puts the end of a job into words. */
final class Endings {
    private static final int CAUTIONS_SHOWN = 3;

    private Endings() {}

    static JobEntry.Ending of(Outcome outcome, int omissions, List<String> cautions) {
        if (omissions == 0) {
            return ending(outcome.state(), outcome.headline(), outcome.detail(), cautions);
        }
        String but = " But %s %s left out or inexact."
                .formatted(Units.count(omissions, "thing"), omissions == 1 ? "is" : "are");
        return ending(JobEntry.State.INEXACT, outcome.headline() + but, outcome.detail(), cautions);
    }

    static JobEntry.Ending of(Failure failure, Activity.Remains remains, List<String> cautions) {
        boolean stopped = isPlainStop(failure);
        List<String> lines = new ArrayList<>();
        if (!stopped || remains.description().isEmpty()) {
            lines.add(failure.remedy().replace(RestoreEngine.RESUME_ADVICE, "").strip());
        }
        failure.aftermath().forEach(also -> lines.add(also.problem() + " " + also.remedy()));
        lines.add(remains.description());
        return ending(
                remains.unfinished()
                        ? JobEntry.State.UNFINISHED
                        : stopped ? JobEntry.State.STOPPED : JobEntry.State.FAILED,
                stopped ? "Stopped before the end." : failure.problem(),
                String.join("\n", lines),
                cautions);
    }

    /** Whether the user stopped it, and nothing went wrong as it cleaned up. */
    static boolean isPlainStop(Failure failure) {
        return failure.kind() == Failure.Kind.CANCELLED && failure.aftermath().isEmpty();
    }

    private static JobEntry.Ending ending(JobEntry.State state, String headline, String detail, List<String> cautions) {
        String all = detail.strip() + "\n" + Words.bullets(cautions, CAUTIONS_SHOWN);
        return new JobEntry.Ending(state, OptionWords.in(headline), OptionWords.in(all.strip()));
    }
}
