package dev.lifeboat.gui.state;

import dev.lifeboat.gui.common.Tone;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * One job of the history.
 *
 * @param journal the id of a restore's journal, from its first change on
 */
public record JobEntry(
        String id,
        String title,
        Instant started,
        Ending ending,
        List<String> log,
        Optional<Recipe> recipe,
        Optional<String> journal) {
    private static final int LINES_KEPT = 200;
    private static final int LONGEST_LINE = 1000;

    public enum State {
        RUNNING(Tone.INFO),
        DONE(Tone.GOOD),
        /** Done, but with something left out. */
        INEXACT(Tone.CAUTION),
        FAILED(Tone.BAD),
        STOPPED(Tone.INFO),
        /** Stopped or failed, and can be resumed. */
        UNFINISHED(Tone.CAUTION),
        DISCARDED(Tone.INFO);

        private final Tone tone;

        State(Tone tone) {
            this.tone = tone;
        }

        public Tone tone() {
            return tone;
        }
    }

    /** How a job stands, in the words that its page showed. */
    public record Ending(State state, String headline, String detail) {
        public static final Ending NOT_YET = new Ending(State.RUNNING, "", "");
    }

    public static JobEntry begin(String title, Instant now) {
        return new JobEntry(
                UUID.randomUUID().toString(),
                title,
                now,
                Ending.NOT_YET,
                List.of(),
                Optional.empty(),
                Optional.empty());
    }

    public State state() {
        return ending.state();
    }

    public JobEntry withRecipe(Recipe how) {
        return new JobEntry(id, title, started, ending, log, Optional.of(how), journal);
    }

    public JobEntry withJournal(String journalId) {
        return new JobEntry(id, title, started, ending, log, recipe, Optional.of(journalId));
    }

    public JobEntry with(Ending end, List<String> moreLines) {
        List<String> lines = Stream.concat(log.stream(), moreLines.stream())
                .skip(Math.max(0, log.size() + moreLines.size() - LINES_KEPT))
                .map(line -> line.substring(0, Math.min(line.length(), LONGEST_LINE)))
                .toList();
        return new JobEntry(id, title, started, end, lines, recipe, journal);
    }

    /** Whether this job has taken up the journal of an earlier one, on the server that both titles name. */
    boolean takesOver(JobEntry earlier) {
        return earlier.state() == State.UNFINISHED
                && journal.isPresent()
                && journal.equals(earlier.journal)
                && title.equals(earlier.title);
    }

    /** As a later run of the app finds it. A restore without a journal had not begun to change anything. */
    JobEntry afterRestart() {
        boolean resumable = journal.isPresent()
                || recipe.filter(how -> how.kind() == Recipe.Kind.UNDO).isPresent();
        return state() != State.RUNNING
                ? this
                : with(
                        new Ending(
                                resumable ? State.UNFINISHED : State.STOPPED,
                                "Its end was not recorded.",
                                "The app was killed meanwhile, or the job still runs in another window."),
                        List.of());
    }
}
