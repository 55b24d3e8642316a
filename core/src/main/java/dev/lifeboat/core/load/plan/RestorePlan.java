package dev.lifeboat.core.load.plan;

import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.load.tuning.SettingChange;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a restore would do. Making one changes nothing.
 *
 * @param target the server's address or the data directory, which every rendering shows first
 * @param server its make and version
 * @param objects under their names on the target; a script's are not known in advance
 * @param bytes the size of the rows as text, or 0 where that is unknown
 * @param resuming whether it carries on from an interrupted restore
 * @param binlog whether the restore goes into the binary log
 * @param omissions what will be left out or inexact
 * @param refusals why it cannot run as asked; empty if it can
 */
public record RestorePlan(
        String target,
        String server,
        String source,
        List<Item> objects,
        long bytes,
        int threads,
        boolean resuming,
        boolean binlog,
        List<SettingChange> settings,
        List<String> notes,
        List<String> warnings,
        List<Event.Omission> omissions,
        List<Refusal> refusals) {
    /** The kinds of object, in the order of creation. */
    public enum Kind {
        SCHEMA,
        SEQUENCE,
        TABLE,
        ACCOUNT,
        ROUTINE,
        VIEW,
        TRIGGER,
        EVENT;

        public String noun() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** What happens to an object. */
    public enum Action {
        CREATE,
        /** It exists. Unless the options allow replacing it, the plan also holds a refusal. */
        REPLACE,
        /** Rows are added to a table that exists. */
        APPEND,
        /** An interrupted restore began it. */
        RESUME
    }

    /** One object. {@code rows} and {@code bytes} are 0 where they are unknown or do not apply. */
    public record Item(Kind kind, String name, Action action, long rows, long bytes) {}

    /** A reason not to start. */
    public record Refusal(String problem, String remedy) {}

    public RestorePlan {
        objects = List.copyOf(objects);
        settings = List.copyOf(settings);
        notes = List.copyOf(notes);
        warnings = List.copyOf(warnings);
        omissions = List.copyOf(omissions);
        refusals = List.copyOf(refusals);
    }

    public List<Item> objects(Action action) {
        return objects.stream().filter(item -> item.action() == action).toList();
    }

    /** The refusals as one failure, if there are any. */
    public Optional<Failure> refusal() {
        if (refusals.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(Failure.refused(
                Subject.SERVER,
                refusals.stream().map(Refusal::problem).collect(joining(" ")) + " Nothing was changed.",
                refusals.stream().map(Refusal::remedy).distinct().collect(joining(" "))));
    }

    /** The same plan for a server that only stands in for the real target, with more to note. */
    public RestorePlan standingFor(String realTarget, String note) {
        return new RestorePlan(
                realTarget,
                server,
                source,
                objects,
                bytes,
                threads,
                resuming,
                binlog,
                settings,
                Stream.concat(notes.stream(), Stream.of(note)).toList(),
                warnings,
                omissions,
                refusals);
    }
}
