package dev.lifeboat.gui.progress;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Pace;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.gui.common.OptionWords;
import dev.lifeboat.gui.common.Remarks;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;

/**
 * What a job's events add up to. They arrive on its threads far faster than a screen can change, so they are gathered
 * here, and the UI thread takes them in at a steady beat with {@link #catchUp}.
 */
final class JobState implements Consumer<Event> {
    final ObservableList<Event.TableProgress> tables = FXCollections.observableArrayList();
    final ObservableList<Event.Setting> settings = FXCollections.observableArrayList();
    final ObservableList<String> log = FXCollections.observableArrayList();

    private final Map<String, Integer> tableRows = new HashMap<>();
    private final Map<String, Event.TableProgress> newTableStates = new LinkedHashMap<>();
    private final Map<String, Event.Setting> settingsByName = new LinkedHashMap<>();
    private final List<String> newLines = new ArrayList<>();
    private final List<String> omissions = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();
    private String phase = "Starting";
    private Event.Progress progress = new Event.Progress(0, 0, 0);
    private Pace pace = new Pace(System.nanoTime());
    private long earlierBytes;
    private int retries;
    private String lastRetry = "";

    /**
     * The job at one moment.
     *
     * @param fraction of the phase, or -1 where that is unknown
     * @param bytes moved in all phases so far
     */
    record Status(String phase, double fraction, long bytes, String figures, String retries) {}

    @Override
    public synchronized void accept(Event event) {
        if (event instanceof Event.Progress latest) {
            progress = latest;
        } else if (event instanceof Event.TableProgress table) {
            newTableStates.put(table.table(), table);
        } else if (event instanceof Event.Phase next) {
            phase = next.title();
            earlierBytes += progress.bytes();
            progress = new Event.Progress(0, 0, 0);
            pace = new Pace(System.nanoTime());
            write(phase);
        } else if (event instanceof Event.Setting setting) {
            settingsByName.put(setting.name(), setting);
            write(
                    setting.restored()
                            ? "%s is %s again".formatted(setting.name(), setting.original())
                            : "%s changed from %s to %s"
                                    .formatted(setting.name(), setting.original(), setting.tuned()));
        } else if (event instanceof Event.Retry retry) {
            retries++;
            lastRetry = retry.reason();
            write("Trying again in %s (%s): %s".formatted(Units.duration(retry.delay()), retry.action(), lastRetry));
        } else if (event instanceof Event.Note) {
            write(Remarks.text(event));
        } else if (event instanceof Event.Warning || event instanceof Event.Omission) {
            String line = Remarks.text(event);
            (event instanceof Event.Omission ? omissions : warnings).add(line);
            write(line);
        }
    }

    synchronized void write(String line) {
        newLines.add(LocalTime.now(ZoneId.systemDefault()).format(DateTimeFormatter.ofPattern("HH:mm:ss")) + "  "
                + OptionWords.in(line));
    }

    /** The omissions so far and then the warnings, since a page shows only the first few. */
    synchronized List<String> cautions() {
        return Stream.concat(omissions.stream(), warnings.stream()).toList();
    }

    /** Brings the lists up to date. For the UI thread. */
    synchronized Status catchUp() {
        List<Event.TableProgress> added = new ArrayList<>();
        newTableStates.forEach((name, state) -> {
            Integer row = tableRows.putIfAbsent(name, tableRows.size());
            if (row == null) {
                added.add(state);
            } else {
                tables.set(row, state);
            }
        });
        newTableStates.clear();
        tables.addAll(added);
        log.addAll(newLines);
        newLines.clear();
        List<Event.Setting> current = List.copyOf(settingsByName.values());
        if (!current.equals(settings)) {
            settings.setAll(current);
        }
        pace.sample(System.nanoTime(), progress);
        double fraction = progress.total() > 0 ? Math.min(1, (double) progress.done() / progress.total()) : -1;
        String retried =
                retries == 0 ? "" : "Tried again %s. Last: %s".formatted(Units.count(retries, "time"), lastRetry);
        return new Status(phase, fraction, earlierBytes + progress.bytes(), figures(fraction), retried);
    }

    private String figures(double fraction) {
        List<String> figures = new ArrayList<>();
        if (fraction >= 0) {
            figures.add((int) (100 * fraction) + "%");
        }
        if (progress.bytes() > 0) {
            figures.add(Units.size(progress.bytes()));
            figures.add(Units.size(pace.bytesPerSecond()) + "/s");
        }
        pace.timeLeft().ifPresent(left -> figures.add(Units.duration(left) + " left"));
        return String.join("  ·  ", figures);
    }
}
