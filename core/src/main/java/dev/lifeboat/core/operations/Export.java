package dev.lifeboat.core.operations;

import dev.lifeboat.core.catalog.ExcludedButUsed;
import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.OmissionScope;
import dev.lifeboat.core.dump.RowsElsewhere;
import dev.lifeboat.core.export.CsvExport;
import dev.lifeboat.core.export.CsvStyle;
import dev.lifeboat.core.export.OutputFolder;
import dev.lifeboat.core.export.SqlExport;
import dev.lifeboat.core.io.IoErrors;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a logical backup out as SQL or CSV. It needs no server. */
public final class Export {
    /** What to write. */
    public enum Format {
        SQL,
        CSV
    }

    /**
     * What to export, and where.
     *
     * @param folder new or empty; without one, a SQL script goes to {@code output}
     * @param users whether a SQL script also creates the backup's accounts
     */
    public record Options(
            RepositorySettings repository,
            String name,
            Optional<String> series,
            Selection selection,
            Format format,
            CsvStyle csv,
            boolean users,
            Optional<Path> folder,
            OutputStream output) {
        public Options {
            if (format == Format.CSV && folder.isEmpty()) {
                throw Failure.usage(
                        "CSV takes a file for each table, so it cannot go to standard output.",
                        "Give %s a folder.".formatted(Option.OUTPUT));
            }
            if (format == Format.CSV ? users : !csv.equals(CsvStyle.DEFAULT)) {
                throw Failure.usage(
                        "%s is for SQL, and %s and --[no-]guard-formulas are for CSV."
                                .formatted(Option.USERS, Option.NULL),
                        "Drop the option, or change %s.".formatted(Option.FORMAT));
            }
        }
    }

    /** {@code files} are in {@code folder}, and {@code bytes} is their size. Standard output counts as none. */
    public record Result(String name, @Nullable Path folder, List<String> files, int tables, long rows, long bytes) {}

    private Export() {}

    public static Result run(Options options, Job job) {
        try (Repository repository = Repository.open(options.repository(), job)) {
            Manifest manifest = repository.resolve(
                    options.name(), options.series().orElse(null), kind -> kind == Manifest.Kind.LOGICAL);
            LogicalBackup backup = LogicalBackup.open(repository, manifest);
            LogicalBackup.Contents contents = backup.select(options.selection());
            backup.require(contents);
            if (manifest.isFiltered()) {
                job.note("Backup %s is filtered by %s."
                        .formatted(manifest.name(), backup.selection().filter()));
            }
            reportOmissions(backup, contents, options, job);
            return write(backup, contents, options, job);
        } catch (IOException e) {
            job.checkCancelled();
            throw Failure.failed(
                            Subject.DISK,
                            "Could not write to %s: %s."
                                    .formatted(
                                            options.folder().map(Path::toString).orElse("standard output"),
                                            IoErrors.reason(e)),
                            "Check the permissions and the free space there.")
                    .because(e);
        }
    }

    /** What the backup lacks, the export lacks too. */
    private static void reportOmissions(
            LogicalBackup backup, LogicalBackup.Contents contents, Options options, Job job) {
        backup.omissions().stream()
                .filter(omission -> OmissionScope.concerns(omission, options.selection(), options.users()))
                .forEach(omission -> job.omit(omission.object(), "The backup notes: " + omission.reason()));
        if (options.format() == Format.SQL) {
            Set<String> named =
                    job.omissions().stream().map(Event.Omission::object).collect(Collectors.toSet());
            RowsElsewhere.report(contents.tables(), table -> !named.contains("table " + table.name()), job);
            Set<ObjectName> saved = Set.copyOf(backup.tableNames());
            ExcludedButUsed.in(
                            contents.catalog(),
                            name -> saved.contains(name) && options.selection().excludes(name))
                    .forEach(job::emit);
        }
    }

    private static Result write(LogicalBackup backup, LogicalBackup.Contents contents, Options options, Job job)
            throws IOException {
        String name = backup.manifest().name();
        int tables = contents.tables().size();
        long rows = contents.tables().stream()
                .mapToLong(table -> table.digest().rows())
                .sum();
        if (options.folder().isEmpty()) {
            OutputStream out = new BufferedOutputStream(options.output());
            SqlExport.write(backup, contents, options.users(), out, job);
            out.flush();
            return new Result(name, null, List.of(), tables, rows, 0);
        }
        try (OutputFolder folder = OutputFolder.create(options.folder().get())) {
            switch (options.format()) {
                case SQL -> SqlExport.write(backup, contents, options.users(), folder, job);
                case CSV -> CsvExport.write(backup, contents.tables(), options.csv(), folder, job);
            }
            folder.commit();
            return new Result(name, options.folder().get(), folder.files(), tables, rows, folder.bytes());
        }
    }
}
