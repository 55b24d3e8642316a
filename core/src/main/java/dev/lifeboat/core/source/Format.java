package dev.lifeboat.core.source;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.RestoreReport;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.source.input.Input;
import java.util.List;
import java.util.function.UnaryOperator;

/** A kind of dump that can be imported. */
public interface Format {
    /**
     * What a format needs besides the files.
     *
     * @param server the target, to look at; only the engine changes it
     * @param batchBytes about how much text one transaction should load
     */
    record Context(ImportTarget destination, RestoreOptions restore, Server server, int batchBytes) {}

    /**
     * A dump that is ready for the engine.
     *
     * @param renames those of its {@link ImportTarget.Choice}
     * @param completeReport adds what the source did by itself to the engine's report
     */
    record Dump(RestoreSource source, List<String> renames, UnaryOperator<RestoreReport> completeReport) {
        public Dump {
            renames = List.copyOf(renames);
        }

        public Dump(RestoreSource source, List<String> renames) {
            this(source, renames, UnaryOperator.identity());
        }
    }

    /** What {@code --format} calls it. */
    String name();

    /** Whether the input looks like this format, damaged or not. It may look at heads, but must not use up a pipe. */
    boolean recognises(Input input);

    /** The input stays open for as long as the source is in use. */
    Dump open(Input input, Context context, Job job);
}
