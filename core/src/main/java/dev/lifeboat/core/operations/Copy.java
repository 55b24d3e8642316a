package dev.lifeboat.core.operations;

import dev.lifeboat.core.binlog.archive.ArchiveUpkeep;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.physical.XbcloudBackups;
import dev.lifeboat.core.repository.BackupCopier;
import dev.lifeboat.core.repository.BackupCopy;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.Lineage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.ObjectCopier;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.repository.StandIns;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.StorageSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Copies backups to another repository, with the parents that they build on and the binary logs that follow them. */
public final class Copy {
    /**
     * What to copy, and where to.
     *
     * @param name a backup, {@code latest}, or null for every complete backup of the series
     * @param series null for any
     * @param readBack whether to download and check what the target holds
     */
    public record Options(
            RepositorySettings from,
            RepositorySettings to,
            @Nullable String name,
            @Nullable String series,
            boolean readBack) {
        public Options {
            if (isSamePlace(from.storage(), to.storage())) {
                throw Failure.usage(
                        "%s is both the source and the target."
                                .formatted(to.storage().location()),
                        "Give %s another repository.".formatted(Option.TO));
            }
        }
    }

    /** The backups, parents first. */
    public record Result(String to, List<Copied> backups, ObjectCopier.Tally binlogs) {}

    /** {@code alreadyThere} counts the objects that an earlier copy had stored. */
    public record Copied(String name, long copiedObjects, long copiedBytes, long alreadyThere) {}

    private Copy() {}

    public static Result run(Options options, Job job) {
        try (Repository source = Repository.open(withHalfTheMemory(options.from()), job);
                Repository target = Repository.open(withHalfTheMemory(options.to()), job)) {
            return run(source, target, options, job);
        }
    }

    static Result run(Repository source, Repository target, Options options, Job job) {
        XbcloudBackups xbcloudFrom = new XbcloudBackups(source, job);
        XbcloudBackups xbcloudTo = new XbcloudBackups(target, job);
        Map<Manifest, BackupCopy> copiers = new LinkedHashMap<>();
        Set<Manifest> arriving = new LinkedHashSet<>();
        for (Manifest backup : chosen(source, options, job)) {
            BackupCopy copier = backup.inXbcloudLayout()
                    ? new XbcloudCopier(xbcloudFrom, xbcloudTo, backup, options.readBack(), job)
                    : new BackupCopier(source, target, backup, options.readBack(), job);
            // Any clash of names is refused before the first object moves.
            if (!copier.isThere()) {
                arriving.add(backup);
            }
            copiers.put(backup, copier);
        }
        if (options.name() != null) {
            for (Manifest backup : arriving) {
                if (backup.inXbcloudLayout()) {
                    xbcloudFrom.hold(backup);
                } else {
                    source.hold(backup);
                }
            }
        }
        List<Copied> copied = new ArrayList<>();
        copiers.forEach((backup, copier) -> {
            // Holding every backup of a repository for the whole copy would keep prune from its work.
            if (options.name() == null
                    && !(backup.inXbcloudLayout()
                            ? xbcloudFrom.stillThere(backup).isPresent()
                            : source.isStillThere(backup))) {
                job.note("Backup %s was deleted before its turn came.".formatted(backup.name()));
                return;
            }
            ObjectCopier.Tally tally = copier.copy();
            source.release(backup);
            copied.add(new Copied(backup.name(), tally.copiedObjects(), tally.copiedBytes(), tally.alreadyThere()));
        });
        Set<String> arrived = arriving.stream().map(Manifest::name).collect(Collectors.toSet());
        StandIns inTarget = new StandIns(
                arriving.stream().anyMatch(Manifest::inXbcloudLayout)
                        ? xbcloudTo.addTo(target.list(), null)
                        : target.list());
        if (!arrived.isEmpty()) {
            target.renewManifestCache();
        }
        inTarget.lineage().backups().stream()
                .filter(backup -> arrived.contains(backup.name()))
                .forEach(backup -> inTarget.rival(backup)
                        .ifPresent(rival -> job.omit(
                                backup.name(),
                                "in %s it %s".formatted(target.transfer().location(), rival))));
        return new Result(target.transfer().location().toString(), copied, copyBinlogs(source, target, options, job));
    }

    /** For every backup in the target: yesterday's would otherwise stay cut off at yesterday's copy. */
    private static ObjectCopier.Tally copyBinlogs(Repository source, Repository target, Options options, Job job) {
        ArchiveUpkeep binlogs = new ArchiveUpkeep(source);
        List<Manifest> backups =
                binlogs.archive().histories().isEmpty() ? List.of() : BackupEntry.manifests(target.list());
        return binlogs.copyFor(backups, target, options.readBack(), job);
    }

    private static Set<Manifest> chosen(Repository source, Options options, Job job) {
        String name = options.name();
        List<Manifest> asked = new ArrayList<>();
        XbcloudBackups xbcloud = new XbcloudBackups(source, job);
        String series = options.series();
        if (name != null) {
            asked.add(xbcloud.resolveAny(name, Optional.ofNullable(series), kind -> true));
            series = asked.get(0).series();
        }
        List<BackupEntry> listing = xbcloud.addTo(source.list(), series);
        if (name == null) {
            asked.addAll(all(listing, options, job));
        }
        Lineage lineage = new Lineage(listing);
        Set<Manifest> chosen = new LinkedHashSet<>();
        for (Manifest backup : asked) {
            Optional<Failure> missing = lineage.missingLink(backup);
            if (name == null && missing.isPresent()) {
                job.omit(backup.name(), missing.get().problem());
            } else {
                chosen.addAll(lineage.requireIntact(backup));
            }
        }
        return chosen;
    }

    private static List<Manifest> all(List<BackupEntry> listing, Options options, Job job) {
        List<Manifest> all = new ArrayList<>();
        for (BackupEntry entry : listing) {
            boolean wanted = options.series() == null
                    || entry.series().isEmpty()
                    || entry.series().equals(options.series());
            if (wanted && entry.manifest() != null) {
                all.add(entry.manifest());
            } else if (wanted && entry.state() == BackupEntry.State.UNREADABLE && entry.problem() != null) {
                job.omit(entry.name(), entry.problem().problem());
            }
        }
        if (all.isEmpty()) {
            throw Failure.damaged(
                    Subject.STORAGE,
                    "%s holds no complete backup to copy."
                            .formatted(options.from().storage().location()),
                    "`lifeboat list` shows what it holds.");
        }
        return all;
    }

    private static boolean isSamePlace(StorageSettings one, StorageSettings other) {
        if (one.location() instanceof Location.Folder first && other.location() instanceof Location.Folder second) {
            try {
                return Files.isSameFile(first.path(), second.path());
            } catch (IOException absent) {
                return false;
            }
        }
        return one.location().equals(other.location())
                && Objects.equals(one.endpoint(), other.endpoint())
                && one.options().equals(other.options());
    }

    private static RepositorySettings withHalfTheMemory(RepositorySettings settings) {
        return settings.withTransfer(settings.transfer()
                .withMemory(Math.max(Units.MIB, settings.transfer().memory() / 2)));
    }
}
