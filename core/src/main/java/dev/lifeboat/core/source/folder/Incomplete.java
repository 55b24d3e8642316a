package dev.lifeboat.core.source.folder;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.source.input.DumpFile;
import java.io.IOException;

/** The failures of a dump that is not whole. All are found before the target is touched. */
final class Incomplete {
    static final String REMEDY =
            "Copy the dump again, or make a new one. %s leaves out a table that is damaged.".formatted(Option.EXCLUDE);

    private Incomplete() {}

    static Failure dump(String problem) {
        return Failure.damaged(Subject.INPUT, "The dump is incomplete: %s.".formatted(problem), REMEDY);
    }

    static Failure missing(String file) {
        return dump(file + " is missing");
    }

    static Failure file(DumpFile file, String problem) {
        return Failure.damaged(
                Subject.INPUT, "%s is cut short or damaged: %s.".formatted(file.name(), problem), REMEDY);
    }

    static Failure file(DumpFile file, IOException cause) {
        return file(file, String.valueOf(cause.getMessage())).because(cause);
    }
}
