package dev.lifeboat.cli;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.Verify;
import java.io.PrintWriter;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "verify", description = "Read a whole backup, and name every damaged or missing object.")
final class VerifyCommand extends Subcommand<Verify.Result> {
    @Parameters(paramLabel = "NAME", description = "A backup's name, or latest.")
    String name = "";

    @Mixin
    RepositoryMixin repository;

    @Mixin
    SeriesMixin series;

    @Mixin
    IdentityMixin identity;

    @Mixin
    MonitoringMixin monitoring;

    private boolean inDoubt;

    @Override
    Verify.Result run(Job job) {
        Verify.Result result = Verify.run(new Verify.Options(repository.settings(job), name, series.series()), job);
        inDoubt = !job.omissions().isEmpty();
        return result;
    }

    @Override
    Optional<Failure> verdict(Verify.Result result) {
        return result.verdict();
    }

    @Override
    void print(Verify.Result result, PrintWriter out) {
        result.damage().forEach(out::println);
        if (result.damage().isEmpty()) {
            out.printf(
                    "%s %s: %s, %s.%n",
                    result.name(),
                    inDoubt ? "shows no damage in what could be checked" : "is intact",
                    Units.count(result.objects(), "object"),
                    Units.size(result.storedBytes()));
            if (!result.decoded()) {
                out.println("It was not decrypted. Give --identity to check that too.");
            }
        }
    }
}
