package dev.lifeboat.core.source.csv;

import dev.lifeboat.core.job.Failure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Which of two readings a column follows, such as day first or month first. Values that only one reading fits are the
 * evidence for those that both fit.
 */
final class Convention<E extends Enum<E>> {
    /** Where a value stands, as the start of a sentence about it. */
    interface Place {
        String describe();
    }

    private final List<E> readings;
    private final Set<E> evidence = new TreeSet<>();
    /** For each reading, the first doubtful value that the column could not hold under it. */
    private final Map<E, Failure> misfits = new HashMap<>();

    private final String remedy;
    private @Nullable E chosen;
    private @Nullable Failure doubt;

    /** @param given the user's choice, which leaves no other reading */
    Convention(@Nullable E given, E first, E second, String remedy) {
        this.readings = given == null ? List.of(first, second) : List.of(given);
        this.chosen = given;
        this.remedy = remedy;
    }

    /** The value for the server, or null if no reading makes sense of it. Before {@link #settle}, only a stand-in. */
    <T> @Nullable String convert(
            Function<E, @Nullable T> read, Function<T, String> fit, Function<T, String> show, Place place) {
        T preferred = chosen == null ? null : read.apply(chosen);
        if (preferred != null) {
            return fit.apply(preferred);
        }
        T first = read.apply(readings.get(0));
        T second = readings.size() == 1 ? null : read.apply(readings.get(1));
        if (first == null || second == null) {
            T only = first == null ? second : first;
            if (only == null) {
                return null;
            }
            evidence.add(readings.get(first == null ? 1 : 0));
            return fit.apply(only);
        }
        if (first.equals(second)) {
            return fit.apply(first);
        }
        if (doubt == null) {
            doubt = Misfit.ambiguous("could be %s or %s".formatted(show.apply(first), show.apply(second)), remedy)
                    .about(place.describe());
        }
        tryOut(readings.get(0), () -> fit.apply(first), place);
        tryOut(readings.get(1), () -> fit.apply(second), place);
        return "";
    }

    /** The readings that some value demands. */
    Set<E> evidence() {
        return evidence;
    }

    /** Chooses by the column's own evidence or, where it has none, by {@code otherwise}. Throws if doubt remains. */
    void settle(Set<E> otherwise) {
        Set<E> candidates = evidence.isEmpty() ? otherwise : evidence;
        if (chosen == null && candidates.size() == 1) {
            chosen = candidates.iterator().next();
        }
        Failure failure = chosen == null ? doubt : misfits.get(chosen);
        if (failure != null) {
            throw failure;
        }
    }

    private void tryOut(E reading, Supplier<String> fit, Place place) {
        try {
            if (!misfits.containsKey(reading)) {
                String unused = fit.get();
            }
        } catch (Misfit misfit) {
            misfits.put(reading, misfit.about(place.describe()));
        }
    }
}
