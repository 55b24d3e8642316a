package dev.lifeboat.gui.restore;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.UnfinishedRestore;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Words;
import dev.lifeboat.gui.connections.Connections;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.Activity;
import dev.lifeboat.gui.progress.Outcome;
import dev.lifeboat.gui.state.JobEntry;
import java.util.Optional;

/** Clears away what an unfinished restore left, as far as the user has seen it. */
record Discarding(RestoreActivity restore, String journal, UnfinishedRestore.Leftovers approved) implements Activity {
    @Override
    public String title() {
        return "Discarding: " + restore.title();
    }

    @Override
    public Parties parties() {
        return restore.parties();
    }

    @Override
    public Outcome run(Connections connections, Job job) {
        restore.onServer(connections, journal, job).discard(approved, job);
        String dropped = approved.partial().isEmpty() ? "" : " Dropped %s.".formatted(Words.some(approved.partial()));
        String kept = approved.appended().isEmpty()
                ? ""
                : " The rows added to %s stay.".formatted(Words.some(approved.appended()));
        return new Outcome(
                JobEntry.State.DISCARDED,
                "Discarded.",
                "Its journal and its working copies are gone." + dropped + kept);
    }

    @Override
    public Remains remains(Connections connections, Failure failure, Optional<String> known, boolean resumed) {
        return new Remains(true, "");
    }

    @Override
    public Page followUp(Workspace workspace, JobEntry entry) {
        return restore.followUp(workspace, entry);
    }
}
