package dev.lifeboat.cli;

import dev.lifeboat.cli.output.Text;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.Copy;
import dev.lifeboat.core.storage.s3.S3Provider;
import java.io.PrintWriter;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "copy", description = "Copy a backup to another repository. It needs no key, and resumes.")
final class CopyCommand extends Subcommand<Copy.Result> {
    @Parameters(arity = "0..1", paramLabel = "NAME", description = "A backup, or 'latest'. Its parents go with it.")
    @Nullable
    String name;

    @Option(names = "--all", description = "Copy every complete backup, of the series if one is given.")
    boolean all;

    @Option(
            names = "--to",
            paramLabel = "REPO",
            description = "The target, spelled as for --repo. With @NAME it has keys of its own.")
    @Nullable
    String to;

    @Option(names = "--to-s3-endpoint", paramLabel = "URL", description = "The target's endpoint, where it differs.")
    @Nullable
    String toEndpoint;

    @Option(names = "--to-s3-region", paramLabel = "REGION", description = "The target's region, where it differs.")
    @Nullable
    String toRegion;

    @Option(names = "--no-verify", description = "Rely on the target's check of each upload, and read nothing back.")
    boolean noVerify;

    @Mixin
    RepositoryMixin repository;

    @Mixin
    SeriesMixin series;

    @Mixin
    MonitoringMixin monitoring;

    @Override
    Copy.Result run(Job job) {
        if (all == (name != null)) {
            throw Failure.usage("Say what to copy.", "Give either a backup's name, 'latest' or --all.");
        }
        Settings target = target();
        return Copy.run(
                new Copy.Options(
                        repository.sourceFor(target, job),
                        target.repository(host().environment(), job),
                        name,
                        series.series().orElse(null),
                        !noVerify),
                job);
    }

    @Override
    void print(Copy.Result result, PrintWriter out) {
        for (Copy.Copied backup : result.backups()) {
            if (backup.copiedObjects() == 0) {
                out.printf("%s is in %s already.%n", backup.name(), result.to());
            } else {
                out.printf(
                        "Copied %s to %s: %s, %s%s.%n",
                        backup.name(),
                        result.to(),
                        Units.count(backup.copiedObjects(), "object"),
                        Units.size(backup.copiedBytes()),
                        backup.alreadyThere() == 0
                                ? ""
                                : "; %s already there".formatted(Text.number(backup.alreadyThere())));
            }
        }
        if (result.binlogs().copiedObjects() > 0) {
            out.printf(
                    "Copied %s, %s.%n",
                    Units.count(result.binlogs().copiedObjects(), "binary log segment"),
                    Units.size(result.binlogs().copiedBytes()));
        }
    }

    private Settings target() {
        String spelling = Optional.ofNullable(to)
                .or(() -> profile.settings().get(Setting.COPY_TO).map(saved -> "@" + saved))
                .orElseThrow(() -> Failure.usage("No target was given.", "Add --to REPO, or copy-to in the profile."));
        return Settings.NONE
                .with(Setting.textOf(S3Provider.ENDPOINT), toEndpoint)
                .with(Setting.textOf(S3Provider.REGION), toRegion)
                .over(repository.beside(spelling));
    }
}
