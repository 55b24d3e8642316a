package dev.lifeboat.core.load.plan;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;

/** Collects the notes, warnings, omissions and refusals of a plan, without duplicates. */
public final class PlanFindings {
    private static final int EXAMPLES = 5;

    public final Set<String> notes = new LinkedHashSet<>();
    public final Set<String> warnings = new LinkedHashSet<>();
    public final Set<Event.Omission> omissions = new LinkedHashSet<>();
    public final Set<RestorePlan.Refusal> refusals = new LinkedHashSet<>();

    /** Such as {@code a, b, c, d, e and 12 more}. */
    public static String some(Collection<?> things) {
        String shown = things.stream().limit(EXAMPLES).map(Object::toString).collect(joining(", "));
        return things.size() > EXAMPLES ? "%s and %,d more".formatted(shown, things.size() - EXAMPLES) : shown;
    }

    public void omit(Object object, String reason) {
        omissions.add(new Event.Omission(object.toString(), reason));
    }

    public void refuse(String problem, String remedy) {
        refusals.add(new RestorePlan.Refusal(problem, remedy));
    }

    /** Hands everything to the job and forgets it. Throws if there is a refusal. */
    public void report(Job job) {
        for (RestorePlan.Refusal refusal : refusals) {
            throw Failure.refused(Subject.SERVER, refusal.problem(), refusal.remedy());
        }
        warnings.forEach(job::warn);
        omissions.forEach(job::emit);
        warnings.clear();
        omissions.clear();
    }
}
