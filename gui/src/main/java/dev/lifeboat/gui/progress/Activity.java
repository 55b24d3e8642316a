package dev.lifeboat.gui.progress;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.connections.Connections;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.state.JobEntry;
import dev.lifeboat.gui.state.Recipe;
import java.util.Optional;
import java.util.function.BiFunction;

/** Work that is long enough to watch, and that goes into the history. */
public interface Activity {
    /** What a job that did not succeed has left, in words, and whether it can be carried on. */
    record Remains(boolean unfinished, String description) {
        public static final Remains NONE = new Remains(false, "");
    }

    String title();

    Parties parties();

    Outcome run(Connections connections, Job job);

    default Optional<Recipe> recipe() {
        return Optional.empty();
    }

    /** Called off the UI thread. {@code journal} is that of a restore which had begun. A {@code resumed} job was unfinished before. */
    default Remains remains(Connections connections, Failure failure, Optional<String> journal, boolean resumed) {
        return Remains.NONE;
    }

    /** Where it is resumed or discarded, if it can be left unfinished. */
    default Page followUp(Workspace workspace, JobEntry entry) {
        throw new UnsupportedOperationException();
    }

    /** One that leaves nothing to resume. */
    static Activity of(String title, Parties parties, BiFunction<Connections, Job, Outcome> work) {
        record Plain(String title, Parties parties, BiFunction<Connections, Job, Outcome> work) implements Activity {
            @Override
            public Outcome run(Connections connections, Job job) {
                return work.apply(connections, job);
            }
        }
        return new Plain(title, parties, work);
    }
}
