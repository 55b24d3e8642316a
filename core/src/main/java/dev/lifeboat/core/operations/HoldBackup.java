package dev.lifeboat.core.operations;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.physical.XbcloudBackups;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.Holds;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps a backup, and with it its parents, from {@code prune} and {@code delete}; or ends that. */
public final class HoldBackup {
    private static final int LONGEST_REASON = 500;

    /** Without a {@code hold}, the backup is released. */
    public record Options(
            RepositorySettings repository, String name, Optional<String> series, Holds.@Nullable Hold hold) {}

    /**
     * What has become of the backup.
     *
     * @param holds those in force now
     * @param released how many were ended
     * @param parents the backups that stay with a held one
     */
    public record Result(String name, List<Holds.Hold> holds, int released, List<String> parents) {}

    private HoldBackup() {}

    /** Reads a day, which is held to its end in UTC, a time with its zone, or a duration from now. */
    public static Instant parseEnd(String text, Instant now) {
        try {
            if (!text.contains("-")) {
                return now.plus(Units.parseDuration(text)).truncatedTo(ChronoUnit.SECONDS);
            }
            return text.contains(":")
                    ? OffsetDateTime.parse(text.strip().replace(' ', 'T')).toInstant()
                    : LocalDate.parse(text.strip()).plusDays(1).atStartOfDay().toInstant(ZoneOffset.UTC);
        } catch (DateTimeException | Failure e) {
            throw Failure.usage(
                            "'%s' is not the end of a hold.".formatted(text),
                            "Write it like 2030-12-31, 2030-12-31T18:00:00Z or 90d.")
                    .because(e);
        }
    }

    public static Result run(Options options, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            return run(repository, options, job);
        }
    }

    static Result run(Repository repository, Options options, Job job) {
        if (new XbcloudBackups(repository, job)
                .resolve(options.name(), options.series())
                .isPresent()) {
            throw Failure.refused(
                    Subject.STORAGE,
                    "Backup %s is in xbcloud's layout, and `xbcloud delete` would not see a hold."
                            .formatted(options.name()),
                    "Use the storage's own lock, or store it with `lifeboat put`.");
        }
        Holds.Hold hold = options.hold();
        return hold == null ? release(repository, options) : place(repository, options, hold, job);
    }

    private static Result place(Repository repository, Options options, Holds.Hold hold, Job job) {
        if (hold.until() != null && !hold.until().isAfter(job.clock().instant())) {
            throw Failure.usage(
                    "The hold would have ended at %s.".formatted(hold.until()),
                    "Give %s a date in the future.".formatted(Option.UNTIL));
        }
        if (hold.reason() != null && hold.reason().length() > LONGEST_REASON) {
            throw Failure.usage("The reason is too long.", "Use up to %d characters.".formatted(LONGEST_REASON));
        }
        Manifest backup = repository.resolve(options.name(), options.series().orElse(null));
        List<Manifest> chain =
                backup.isIncrement() ? new Lineage(repository.list()).requireIntact(backup) : List.of(backup);
        Holds.place(repository, backup, hold);
        return new Result(
                backup.name(),
                repository.holds().inForce(backup),
                0,
                chain.stream().limit(chain.size() - 1L).map(Manifest::name).toList());
    }

    /** Also of a backup that has become unreadable or incomplete, which could otherwise never go. */
    private static Result release(Repository repository, Options options) {
        String name = options.name().equals(Layout.LATEST)
                ? repository
                        .resolve(Layout.LATEST, options.series().orElse(null))
                        .name()
                : options.name();
        BackupEntry backup = repository.find(name).orElseThrow(() -> repository.noSuchBackup(name));
        int released = repository.holds().inForce(name, backup.id()).size();
        repository.holds().release(backup);
        return new Result(name, List.of(), released, List.of());
    }
}
