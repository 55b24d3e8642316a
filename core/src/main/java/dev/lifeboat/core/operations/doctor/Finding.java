package dev.lifeboat.core.operations.doctor;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.server.SqlError;
import java.util.List;
import java.util.function.Supplier;

/**
 * The outcome of one check.
 *
 * @param remedy empty where all is well; for privileges, the statements to run
 */
public record Finding(String subject, Status status, String detail, String remedy) {
    public enum Status {
        OK,
        /** It will work, but less well than it could. */
        WARNING,
        PROBLEM,
        /** A problem of a kind that may pass. */
        UNREACHABLE
    }

    static Finding ok(String subject, String detail) {
        return new Finding(subject, Status.OK, detail, "");
    }

    static Finding warning(String subject, String detail, String remedy) {
        return new Finding(subject, Status.WARNING, detail, remedy);
    }

    static Finding problem(String subject, String detail, String remedy) {
        return new Finding(subject, Status.PROBLEM, detail, remedy);
    }

    /** Runs checks. If they fail, that is their finding, and the others go on. */
    static List<Finding> attempt(String subject, Supplier<List<Finding>> checks) {
        try {
            return checks.get();
        } catch (Failure | SqlError e) {
            Failure failure = Failure.of(e);
            if (failure.kind() == Failure.Kind.CANCELLED) {
                throw failure;
            }
            Status status = failure.kind() == Failure.Kind.UNREACHABLE ? Status.UNREACHABLE : Status.PROBLEM;
            return List.of(new Finding(subject, status, failure.problem(), failure.remedy()));
        }
    }
}
