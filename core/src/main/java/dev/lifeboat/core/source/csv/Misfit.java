package dev.lifeboat.core.source.csv;

import dev.lifeboat.core.job.Failure;

/** A row or a value cannot be loaded as it is. Whoever knows the file and the line makes a {@link Failure} of it. */
final class Misfit extends RuntimeException {
    private static final int SHOWN_CHARACTERS = 60;

    private final Failure.Kind kind;
    private final String remedy;

    private Misfit(Failure.Kind kind, String problem, String remedy) {
        super(problem, null, false, false);
        this.kind = kind;
        this.remedy = remedy;
    }

    /** @param problem the rest of a sentence, such as "is not a number" */
    static Misfit wrong(String problem, String remedy) {
        return new Misfit(Failure.Kind.DAMAGED, problem, remedy);
    }

    static Misfit ambiguous(String problem, String remedy) {
        return new Misfit(Failure.Kind.USAGE, problem, remedy);
    }

    /** A value for a message: in quotes, on one line, and not too long. */
    static String show(String value) {
        String start = value.length() > SHOWN_CHARACTERS ? value.substring(0, SHOWN_CHARACTERS) + "..." : value;
        return "'" + start.replaceAll("\\p{Cntrl}", " ") + "'";
    }

    /** @param subject the start of the sentence */
    Failure about(String subject) {
        return new Failure(Failure.Subject.INPUT, kind, subject + " " + getMessage() + ".", remedy, null);
    }
}
