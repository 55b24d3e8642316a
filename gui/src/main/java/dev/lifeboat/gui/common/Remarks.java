package dev.lifeboat.gui.common;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Listens to a job, and keeps what it says besides its result, each thing once and in order. */
public final class Remarks {
    private final Set<Event> heard = Collections.synchronizedSet(new LinkedHashSet<>());
    private final Job job;

    public Remarks(Job whole) {
        job = whole.filtered(event -> {
            if (event instanceof Event.Omission || event instanceof Event.Warning || event instanceof Event.Note) {
                heard.add(event);
            }
            return true;
        });
    }

    /** The job to do the work with. */
    public Job job() {
        return job;
    }

    public void forget(String note) {
        heard.remove(new Event.Note(note));
    }

    public List<Event.Omission> omissions() {
        return those(Event.Omission.class).toList();
    }

    public List<String> warnings() {
        return those(Event.Warning.class).map(Event.Warning::text).toList();
    }

    public List<String> notes() {
        return those(Event.Note.class).map(Event.Note::text).toList();
    }

    /** All three kinds, in the app's words. */
    public List<String> all() {
        return those(Event.class).map(Remarks::text).map(OptionWords::in).toList();
    }

    /** For an omission, a warning or a note. */
    public static String text(Event event) {
        if (event instanceof Event.Omission omission) {
            return Words.omission(omission);
        }
        return event instanceof Event.Warning warning
                ? "Warning: " + warning.text()
                : OptionWords.ofNote(((Event.Note) event).text());
    }

    private <E extends Event> Stream<E> those(Class<E> kind) {
        return List.copyOf(heard).stream().filter(kind::isInstance).map(kind::cast);
    }
}
