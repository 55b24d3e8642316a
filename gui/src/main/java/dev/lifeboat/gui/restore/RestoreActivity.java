package dev.lifeboat.gui.restore;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.load.UnfinishedRestore;
import dev.lifeboat.gui.common.OptionWords;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.connections.Connections;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.Activity;
import dev.lifeboat.gui.progress.Outcome;
import dev.lifeboat.gui.state.JobEntry;
import dev.lifeboat.gui.state.Recipe;
import dev.lifeboat.gui.state.StateFolder;
import java.util.Optional;

/** A request with the user's approval: what runs, and what the history keeps to resume it. */
public record RestoreActivity(Request request, Mode mode) implements Activity {
    @Override
    public String title() {
        return request.title();
    }

    @Override
    public Parties parties() {
        return request.parties();
    }

    @Override
    public Outcome run(Connections connections, Job job) {
        return request.run(connections, mode, job);
    }

    /** A data directory is removed if it is not finished. */
    @Override
    public Optional<Recipe> recipe() {
        return parties().server().map(server -> Recipe.of(Recipe.Kind.RESTORE, this));
    }

    /** Asks the server, since the failure cannot tell how far the tables had come. */
    @Override
    public Remains remains(Connections connections, Failure failure, Optional<String> journal, boolean resumed) {
        if (parties().server().isEmpty()) {
            return Remains.NONE;
        }
        if (journal.isEmpty()) {
            boolean stopped = failure.kind() == Failure.Kind.CANCELLED && !mode.resume();
            return new Remains(false, stopped ? "Nothing on %s was changed.".formatted(request.target()) : "");
        }
        try {
            Job job = Job.silent();
            return onServer(connections, journal.get(), job)
                    .inspect(job)
                    .map(left -> new Remains(true, describe(left)))
                    .orElseGet(() -> new Remains(OptionWords.named(failure).contains(Option.RESUME), ""));
        } catch (Failure unknown) {
            return new Remains(true, "What it left on the server is not known. " + unknown.problem());
        }
    }

    @Override
    public Page followUp(Workspace workspace, JobEntry entry) {
        return new UnfinishedPage(workspace, this, entry);
    }

    String describe(UnfinishedRestore.Leftovers left) {
        return ResultText.describe(
                left,
                mode.overwrite(),
                request instanceof DumpRequest dump && dump.csv().isEmpty());
    }

    UnfinishedRestore onServer(Connections connections, String journal, Job job) {
        Connection server = connections.server(request.target());
        return new UnfinishedRestore(server.server(job), journal, StateFolder.root(server.environment()));
    }
}
