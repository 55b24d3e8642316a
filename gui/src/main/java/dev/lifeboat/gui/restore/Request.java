package dev.lifeboat.gui.restore;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.gui.connections.Connections;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.progress.Outcome;
import java.util.List;

/** A restore as the user has described it. Each kind maps to one operation of the core, and to one command line. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(name = "backup", value = BackupRequest.class),
    @JsonSubTypes.Type(name = "datadir", value = DatadirRequest.class),
    @JsonSubTypes.Type(name = "dump", value = DumpRequest.class)
})
interface Request {
    String title();

    Parties parties();

    /** The server's name, or the folder. */
    String target();

    /** Where the data is from, as a sentence. */
    String source();

    /** What becomes of the data that is replaced, as a sentence. */
    default String loss() {
        return "What it drops or overwrites there is lost.";
    }

    /** If not, whatever is in the way is refused. */
    boolean mayReplace();

    Preview plan(Connections connections, Mode mode, Job job);

    Outcome run(Connections connections, Mode mode, Job job);

    /** The words after {@code lifeboat}. */
    List<String> arguments(Connections connections, Mode mode);
}
