package dev.lifeboat.core.operations;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.RestoreReport;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.recovery.LoadResult;
import dev.lifeboat.core.recovery.Restorable;
import dev.lifeboat.core.recovery.RunningServer;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.source.Format;
import dev.lifeboat.core.source.ImportTarget;
import dev.lifeboat.core.source.csv.CsvFormat;
import dev.lifeboat.core.source.csv.CsvOptions;
import dev.lifeboat.core.source.csv.CsvPreview;
import dev.lifeboat.core.source.folder.MydumperFormat;
import dev.lifeboat.core.source.folder.ShellFormat;
import dev.lifeboat.core.source.folder.TabFormat;
import dev.lifeboat.core.source.input.Input;
import dev.lifeboat.core.source.script.ScriptFormat;
import dev.lifeboat.core.source.script.ScriptOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads another program's dump, or a CSV file, into a running server. */
public final class Import {
    public static final int DEFAULT_BATCH_BYTES = 4 * Units.MIB;

    private static final int MAX_BATCH_BYTES = 256 * Units.MIB;

    /**
     * What to import, and where to.
     *
     * @param input opens it, as with {@link Input#open(Path, Job)}; the import closes it
     * @param format a format's name, or empty to tell it from the content
     * @param batchBytes about how much text one transaction loads
     */
    public record Options(
            Function<Job, Input> input,
            Optional<String> format,
            ImportTarget destination,
            ScriptOptions script,
            CsvOptions csv,
            long batchBytes,
            ServerSettings server,
            RestoreOptions restore) {
        public Options {
            if (batchBytes < Units.KIB || batchBytes > MAX_BATCH_BYTES) {
                throw Failure.usage(
                        "Cannot import in chunks of %s.".formatted(Units.size(batchBytes)),
                        "Give %s from 1K to 256M.".formatted(Option.CHUNK_SIZE));
            }
        }

        /** For a file or a folder on this machine, with the defaults of the command line. */
        public static Options of(Path path, ImportTarget destination, ServerSettings server, RestoreOptions restore) {
            return new Options(
                    job -> Input.open(path, job),
                    Optional.empty(),
                    destination,
                    ScriptOptions.DEFAULTS,
                    CsvOptions.DEFAULTS,
                    DEFAULT_BATCH_BYTES,
                    server,
                    restore);
        }
    }

    /** What was planned and done. There is no report after planning alone. */
    public record Result(
            String input,
            String format,
            RestorePlan plan,
            @Nullable RestoreReport report) {}

    private Import() {}

    /** Changes nothing. The plan says whether the import would be refused. */
    public static Result plan(Options options, Job job) {
        return perform(options, true, plan -> {}, job);
    }

    /** Imports. {@code onPlan} sees the plan before anything is changed. */
    public static Result run(Options options, Consumer<RestorePlan> onPlan, Job job) {
        return perform(options, false, onPlan, job);
    }

    /** Whether an import would take this file for CSV. It needs no server. Refuses a folder that is no dump. */
    public static boolean isCsv(Path path, Job job) {
        try (Input input = Input.open(path, job)) {
            return format(input, Optional.empty(), ScriptOptions.DEFAULTS, CsvOptions.DEFAULTS) instanceof CsvFormat;
        }
    }

    /** Changes nothing. */
    public static CsvPreview previewCsv(Path path, ObjectName table, CsvOptions csv, ServerSettings settings, Job job) {
        try (Input input = Input.open(path, job);
                Server server = Server.connect(settings, job);
                Session session = server.open()) {
            return CsvPreview.of(input.repeatableFile(job), session, table, csv, job);
        }
    }

    private static Result perform(Options options, boolean dryRun, Consumer<RestorePlan> onPlan, Job job) {
        try (Input input = options.input().apply(job)) {
            Format format = format(input, options.format(), options.script(), options.csv());
            try (Server server = Server.connect(options.server(), job)) {
                Format.Dump dump = format.open(
                        input,
                        new Format.Context(
                                options.destination(), options.restore(), server, (int) options.batchBytes()),
                        job);
                RestoreOptions restore = options.restore().toBuilder()
                        .renames(Stream.concat(options.restore().renames().stream(), dump.renames().stream())
                                .distinct()
                                .toList())
                        .verify(false)
                        .build();
                Restorable source = new Restorable.Logical(dump.source(), restore, Optional.empty());
                LoadResult loaded = Objects.requireNonNull(
                        Restore.perform(source, new RunningServer(options.server(), job), dryRun, onPlan)
                                .logical());
                if (loaded.report() == null) {
                    return new Result(input.description(), format.name(), loaded.plan(), null);
                }
                RestoreReport report = dump.completeReport().apply(loaded.report());
                if (options.restore().verify() && report.tables() > 0) {
                    job.omit(
                            Option.VERIFY.toString(),
                            "there were no digests to compare with: only Lifeboat's own backups hold them");
                }
                return new Result(input.description(), format.name(), report.plan(), report);
            }
        }
    }

    private static Format format(Input input, Optional<String> named, ScriptOptions script, CsvOptions csv) {
        // CSV comes last, since any text could be CSV.
        List<Format> formats = List.of(
                new ShellFormat(),
                new MydumperFormat(),
                new TabFormat(csv),
                new ScriptFormat(script),
                new CsvFormat(csv));
        if (named.isPresent()) {
            String wanted = named.get();
            return formats.stream()
                    .filter(format -> format.name().equalsIgnoreCase(wanted))
                    .findFirst()
                    .orElseThrow(() -> Failure.usage(
                            "There is no format '%s'.".formatted(wanted),
                            "Give one of %s, or leave %s out."
                                    .formatted(
                                            formats.stream().map(Format::name).collect(Collectors.joining(", ")),
                                            Option.FORMAT)));
        }
        return formats.stream()
                .filter(format -> format.recognises(input))
                .findFirst()
                .orElseThrow(() -> Failure.usage(
                        "%s is not a dump that Lifeboat knows.".formatted(input.description()),
                        input.folders().isEmpty()
                                ? "Name a SQL script, a CSV file, or a folder from mysqldump --tab, mydumper or MySQL Shell."
                                : "Name the dump's own folder, perhaps %s."
                                        .formatted(input.folders().get(0))));
    }
}
