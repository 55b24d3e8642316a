package dev.lifeboat.core.operations;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.lifeboat.core.binlog.archive.BinlogArchive;
import dev.lifeboat.core.catalog.Catalog;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.physical.ChunkedStream;
import dev.lifeboat.core.physical.StoredStream;
import dev.lifeboat.core.physical.XbcloudBackups;
import dev.lifeboat.core.physical.XbcloudStream;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.repository.StandIns;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.server.environment.ServerOptionFile;
import dev.lifeboat.core.xbstream.xbcloud.XbcloudBackup;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** All about one backup. What is in it is shown too, unless it is encrypted and no identity was given. */
public final class Show {
    public record Options(RepositorySettings repository, String name, Optional<String> series) {}

    /**
     * A backup and its contents.
     *
     * @param manifest null for xbcloud's layout
     * @param opened whether the contents could be read
     * @param objects the views, routines, triggers, events and sequences
     * @param leftOut what a logical backup left out or could not save exactly
     * @param filter the options that left rows out of it
     */
    public record Result(
            @JsonUnwrapped BackupSummary backup,
            @Nullable Manifest manifest,
            boolean opened,
            List<TableSummary> tables,
            List<OtherObject> objects,
            List<Event.Omission> leftOut,
            List<FileSummary> files,
            @Nullable String filter) {}

    /** {@code bytes} is the size of the rows as text. */
    public record TableSummary(String schema, String name, String engine, long rows, long bytes) {}

    public record OtherObject(String kind, String schema, String name) {}

    public record FileSummary(String path, long bytes) {}

    public record OptionFile(String name, String myCnf) {}

    private Show() {}

    public static Result run(Options options, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            Optional<XbcloudBackup> foreign =
                    new XbcloudBackups(repository, job).resolve(options.name(), options.series());
            if (foreign.isPresent()) {
                return ofStream(BackupSummary.of(foreign.get()), null, new XbcloudStream(foreign.get(), job));
            }
            String name = options.name().equals(Layout.LATEST)
                    ? repository
                            .resolve(Layout.LATEST, options.series().orElse(null))
                            .name()
                    : options.name();
            List<BackupEntry> listing = repository.list();
            BackupEntry entry = listing.stream()
                    .filter(listed -> listed.name().equals(Layout.checkName(name)))
                    .findFirst()
                    .orElseThrow(() -> repository.noSuchBackup(name));
            Manifest manifest = entry.requireComplete();
            StandIns standIns = new StandIns(listing);
            BinlogArchive binlogs = ListBackups.binlogs(repository, standIns, Optional.of(manifest.series()));
            BackupSummary summary = ListBackups.summarise(entry, standIns, repository, repository.events(), binlogs);
            if (manifest.encrypted() && options.repository().identities().isEmpty()) {
                return new Result(summary, manifest, false, List.of(), List.of(), List.of(), List.of(), null);
            }
            return manifest.kind() == Manifest.Kind.LOGICAL
                    ? ofLogical(summary, LogicalBackup.open(repository, manifest))
                    : ofStream(summary, manifest, new ChunkedStream(repository.read(manifest), job));
        }
    }

    /** The source's settings, as an option file. */
    public static OptionFile optionFile(Options options, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            Manifest backup = new XbcloudBackups(repository, job)
                    .resolveAny(options.name(), options.series(), kind -> kind != Manifest.Kind.STREAM);
            ServerEnvironment environment = ServerEnvironment.of(repository, backup);
            if (!environment.recorded()) {
                throw Failure.refused(
                        Failure.Subject.STORAGE,
                        "Backup %s does not record its server's settings.".formatted(backup.name()),
                        "Choose one that `lifeboat backup` took with release 2.0.0 or later.");
            }
            return new OptionFile(backup.name(), ServerOptionFile.of(environment));
        }
    }

    private static Result ofStream(BackupSummary summary, @Nullable Manifest manifest, StoredStream stream) {
        List<FileSummary> files = stream.files().entrySet().stream()
                .map(file -> new FileSummary(file.getKey(), file.getValue()))
                .toList();
        return new Result(summary, manifest, true, List.of(), List.of(), List.of(), files, null);
    }

    private static Result ofLogical(BackupSummary summary, LogicalBackup backup) {
        LogicalBackup.Contents contents = backup.select(Selection.all());
        List<TableSummary> tables = contents.tables().stream()
                .map(stored -> new TableSummary(
                        stored.table().name().schema(),
                        stored.table().name().name(),
                        stored.table().engine(),
                        stored.digest().rows(),
                        stored.bytes()))
                .toList();
        Catalog catalog = contents.catalog();
        List<OtherObject> objects = new ArrayList<>();
        BiConsumer<String, ObjectName> add =
                (kind, name) -> objects.add(new OtherObject(kind, name.schema(), name.name()));
        catalog.sequences().forEach(sequence -> add.accept("sequence", sequence.name()));
        catalog.views().forEach(view -> add.accept("view", view.name()));
        catalog.routines()
                .forEach(routine -> add.accept(routine.kind().name().toLowerCase(Locale.ROOT), routine.name()));
        catalog.triggers().forEach(trigger -> add.accept("trigger", trigger.name()));
        catalog.events().forEach(event -> add.accept("event", event.name()));
        return new Result(
                summary,
                backup.manifest(),
                true,
                tables,
                objects,
                backup.omissions(),
                List.of(),
                summary.filtered() ? backup.selection().filter().toString() : null);
    }
}
