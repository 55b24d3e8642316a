package dev.lifeboat.core.source.script;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.server.SqlError;

/** Where a statement starts. */
record SourcePosition(String file, long line) {
    /** The server refused the statement here. {@code object} is what it was about, or empty. */
    Failure failure(String object, SqlError error) {
        Failure general = Failure.of(error);
        String about = object.isEmpty() ? "" : " (" + object + ")";
        return new Failure(
                general.kind(), "At %s%s: %s".formatted(this, about, error.words()), general.remedy(), general);
    }

    Failure failure(String problem, String remedy) {
        return Failure.failed(Subject.INPUT, "At %s: %s".formatted(this, problem), remedy);
    }

    @Override
    public String toString() {
        return "line " + line + " of " + file;
    }
}
