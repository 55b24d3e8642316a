package dev.lifeboat.cli;

import dev.lifeboat.cli.output.RestoreText;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.operations.Import;
import dev.lifeboat.core.source.ImportTarget;
import dev.lifeboat.core.source.input.Input;
import dev.lifeboat.core.source.script.ScriptOptions;
import dev.lifeboat.core.storage.Location;
import java.io.PrintWriter;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "import",
        description = {
            "Load another program's dump, or a CSV file, into a server.",
            "--database also names the schema for a dump that has none, or only one other. A CSV file needs --table."
        })
final class ImportCommand extends Subcommand<Import.Result> {
    @Parameters(
            paramLabel = "PATH",
            description =
                    "A file, a folder, s3://BUCKET/KEY, gs://BUCKET/KEY, az://CONTAINER/KEY, or - for standard input. It may be compressed, or in a tar or zip archive.")
    String path = "";

    @Option(
            names = "--format",
            paramLabel = "NAME",
            order = 10,
            description = "sql, csv, tab, mydumper or shell. Default: told from the content.")
    @Nullable
    String format;

    @Option(
            names = "--default-character-set",
            paramLabel = "NAME",
            order = 11,
            description = "What a script without SET NAMES is written in. Default: utf8mb4.")
    String characterSet = ScriptOptions.DEFAULTS.characterSet();

    @Option(
            names = "--allow-unfinished",
            order = 12,
            description = "Load a script that lacks the closing lines of the program that wrote it.")
    boolean allowUnfinished;

    @Mixin
    RepositoryMixin storage;

    @Mixin
    ServerMixin server;

    @Mixin
    SelectionMixin selection;

    @Mixin
    RestoreMixin restore;

    @Mixin
    ThreadsMixin threads;

    @Mixin
    CsvMixin csv;

    @Mixin
    MonitoringMixin monitoring;

    @Override
    Import.Result run(Job job) {
        Settings settings = storage.settings();
        RestoreOptions.Builder how =
                restore.options(host()).threads(threads.threads().orElse(0));
        settings.get(Setting.MEMORY).ifPresent(how::memory);
        Import.Options options = new Import.Options(
                input(settings),
                Optional.ofNullable(format),
                new ImportTarget(orNone(selection.databases), orNone(selection.tables), orNone(selection.excludes)),
                new ScriptOptions(characterSet, allowUnfinished),
                csv.options(),
                storage.chunkSize == null ? Import.DEFAULT_BATCH_BYTES : storage.chunkSize,
                server.server(job),
                how.build());
        return restore.dryRun
                ? Import.plan(options, job)
                : Import.run(options, plan -> RestoreText.announce(plan, job), job);
    }

    @Override
    Optional<Failure> verdict(Import.Result result) {
        return result.plan().refusal();
    }

    @Override
    Output output() {
        return restore.dryRun ? Output.ANSWER : Output.SUMMARY;
    }

    @Override
    void print(Import.Result result, PrintWriter out) {
        RestoreText.outcome(result.plan(), result.report(), out);
    }

    private Function<Job, Input> input(Settings settings) {
        if (path.equals("-")) {
            // Unlike System.in, a channel gives up a waiting read when it is closed.
            return job -> Input.open(
                    "standard input",
                    Channels.newInputStream(Host.standardInput().getChannel()),
                    job);
        }
        if (path.isBlank()) {
            throw Failure.usage("The path is empty.", "Name a file or a folder, or - for standard input.");
        }
        Location location = Location.parse(path);
        if (location instanceof Location.Folder) {
            return job -> Input.open(Path.of(path), job);
        }
        return job -> Input.open(
                settings.with(Setting.LOCATION, location).storage(host().environment(), job), settings.transfer(), job);
    }

    private static List<String> orNone(@Nullable List<String> values) {
        return values == null ? List.of() : values;
    }
}
