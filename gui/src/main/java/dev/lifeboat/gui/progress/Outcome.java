package dev.lifeboat.gui.progress;

import dev.lifeboat.gui.state.JobEntry;

/** What a job that succeeded has to say. */
public record Outcome(JobEntry.State state, String headline, String detail) {
    public Outcome(String headline, String detail) {
        this(JobEntry.State.DONE, headline, detail);
    }

    public Outcome and(String sentence) {
        return new Outcome(state, headline, (detail + "\n" + sentence).strip());
    }
}
