package dev.lifeboat.gui.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.repository.StoredJson;
import dev.lifeboat.gui.common.Background;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;

/** The jobs that the app has run, newest first. Each has a file of its own, so two windows do not overwrite each other's. */
public final class JobHistory {
    private static final String FOLDER = "jobs";
    private static final int KEPT = 200;
    private static final JobEntry.Ending TAKEN_OVER =
            new JobEntry.Ending(JobEntry.State.STOPPED, "Stopped before the end.", "A later job has taken it up.");

    private final StateFolder state;
    private final ObservableList<JobEntry> entries = FXCollections.observableArrayList();

    public JobHistory(StateFolder state) {
        this.state = state;
    }

    public ObservableList<JobEntry> entries() {
        return entries;
    }

    public List<JobEntry> unfinished() {
        return entries.stream()
                .filter(entry -> entry.state() == JobEntry.State.UNFINISHED)
                .toList();
    }

    public Optional<Failure> problem() {
        return state.problem();
    }

    public void load(Background background, Runnable then) {
        background.start(
                job -> read(),
                found -> {
                    entries.setAll(found);
                    then.run();
                },
                failure -> then.run());
    }

    /** Adds the entry, or replaces its earlier version. */
    public void record(JobEntry entry) {
        entries.removeIf(earlier -> earlier.id().equals(entry.id()));
        entries.replaceAll(earlier -> entry.takesOver(earlier) ? write(earlier.with(TAKEN_OVER, List.of())) : earlier);
        entries.add(0, write(entry));
    }

    private JobEntry write(JobEntry entry) {
        state.write(fileOf(entry), () -> new String(StoredJson.write(entry), UTF_8));
        return entry;
    }

    /** Also deletes the oldest beyond a number, unless they are unfinished. */
    List<JobEntry> read() {
        List<JobEntry> all = state.list(FOLDER).stream()
                .filter(name -> name.endsWith(".json"))
                .flatMap(name -> state.read(name).flatMap(text -> state.attempt(() -> parse(name, text))).stream())
                .sorted(Comparator.comparing(JobEntry::started).reversed())
                .toList();
        List<JobEntry> kept = new ArrayList<>();
        for (JobEntry entry : all) {
            if (kept.size() < KEPT || entry.state() == JobEntry.State.UNFINISHED) {
                kept.add(entry);
            } else {
                state.delete(fileOf(entry));
            }
        }
        return kept;
    }

    private static JobEntry parse(String name, String text) {
        try {
            JobEntry entry = StoredJson.read(text.getBytes(UTF_8), JobEntry.class, name);
            requireNonNull(entry.started());
            return entry.afterRestart();
        } catch (RuntimeException garbled) {
            throw Failure.failed(
                            Failure.Subject.DISK, "The history's file %s is garbled.".formatted(name), "Delete it.")
                    .because(garbled);
        }
    }

    private static String fileOf(JobEntry entry) {
        return FOLDER + "/" + entry.id() + ".json";
    }
}
