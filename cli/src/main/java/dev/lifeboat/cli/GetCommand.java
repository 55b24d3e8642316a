package dev.lifeboat.cli;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.Get;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "get", description = "Write a stored stream to standard output, or extract its files.")
final class GetCommand extends Subcommand<Get.Result> {
    @Parameters(index = "0", paramLabel = "NAME", description = "A backup's name, or latest.")
    String name = "";

    @Parameters(index = "1..*", paramLabel = "FILE", description = "Only these files of an xbstream.")
    List<String> files = new ArrayList<>();

    @Option(names = "--extract", paramLabel = "DIR", order = 10, description = "Extract an xbstream into this folder.")
    @Nullable
    Path folder;

    @Mixin
    RepositoryMixin repository;

    @Mixin
    SeriesMixin series;

    @Mixin
    IdentityMixin identity;

    @Override
    Get.Result run(Job job) {
        return Get.run(
                new Get.Options(
                        repository.settings(job),
                        name,
                        series.series(),
                        files,
                        Optional.ofNullable(folder),
                        standardOutput()),
                job);
    }

    @Override
    Output output() {
        return folder == null ? Output.DATA : Output.SUMMARY;
    }

    @Override
    void print(Get.Result result, PrintWriter out) {
        if (result.folder() == null) {
            out.printf("Wrote %s.%n", result.name());
        } else {
            out.printf(
                    "Extracted %s of %s into %s.%n",
                    Units.count(result.files(), "file"), result.name(), result.folder());
        }
    }
}
