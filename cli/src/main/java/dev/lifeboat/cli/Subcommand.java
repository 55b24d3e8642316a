package dev.lifeboat.cli;

import dev.lifeboat.cli.output.Reporter;
import dev.lifeboat.cli.output.Text;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.monitoring.Gauge;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * What all commands share: a job whose events are drawn on standard error, signals that cancel it, a result rendered
 * on standard output, and an exit code.
 *
 * @param <R> the result, which {@code --json} prints as it is
 */
@Command(
        sortOptions = false,
        abbreviateSynopsis = true,
        optionListHeading = "%nOptions:%n",
        parameterListHeading = "%n")
abstract class Subcommand<R> implements Callable<Integer> {
    /** What a command's standard output is for. */
    enum Output {
        /** A summary of work done, which {@code --quiet} drops. */
        SUMMARY,
        /** The answer to a question, printed even with {@code --quiet}. */
        ANSWER,
        /** Data, written to {@link Subcommand#standardOutput()}. The summary, or the JSON, goes to standard error. */
        DATA
    }

    @Spec
    CommandSpec spec;

    @Mixin
    ProfileMixin profile;

    @Option(names = "--json", order = 900, description = "Print the result, or the failure, as JSON.")
    boolean json;

    @Option(
            names = {"-q", "--quiet"},
            order = 901,
            description = "Print only warnings and failures.")
    boolean quiet;

    @Option(
            names = {"-v", "--verbose"},
            order = 902,
            description = "Log details, and stack traces of failures.")
    boolean verbose;

    @Option(names = "--help", order = 903, usageHelp = true, description = "Show this help.")
    boolean help;

    /** Does the work. Throws {@link Failure} where there is no result to show. */
    abstract R run(Job job);

    /** Renders the result for a person. */
    abstract void print(R result, PrintWriter out);

    /** The failure that a result amounts to, such as damage found. The result is printed all the same. */
    Optional<Failure> verdict(R result) {
        return Optional.empty();
    }

    /** Whether the result is an answer that a script must be able to tell from plain success, with exit 3. */
    boolean differs(R result) {
        return false;
    }

    /** Figures for {@code --metrics-file}, beyond those that every run has. */
    List<Gauge> gauges(R result) {
        return List.of();
    }

    /** Runs however {@link #run} has ended, and may add omissions. */
    void afterwards(Outcome<R> outcome, Job job) {}

    Output output() {
        return Output.SUMMARY;
    }

    final Host host() {
        return ((RootCommand) spec.root().userObject()).host();
    }

    /** Unbuffered, and throws when a write fails. {@code System.out} leads to standard error. */
    final OutputStream standardOutput() {
        return host().out();
    }

    @Override
    public final Integer call() {
        Reporter reporter = Reporter.start(host().err(), style(), verbose, host().clock());
        Job job = new Job(reporter, host().clock());
        Instant started = job.clock().instant();
        try (Signals signals = Signals.cancelling(job)) {
            Outcome<R> outcome;
            try (reporter) {
                outcome = attempt(job, signals);
            }
            Outcome<R> shown = show(outcome);
            R result = shown.result();
            monitoring()
                    .ifPresent(targets ->
                            targets.report(started, shown, result == null ? List.of() : gauges(result), job));
            return shown.exitCode();
        }
    }

    private Outcome<R> attempt(Job job, Signals signals) {
        R result = null;
        Failure failure;
        try {
            monitoring().ifPresent(targets -> targets.prepare(job));
            result = run(job);
            failure = verdict(result).orElse(null);
        } catch (RuntimeException | Error thrown) {
            failure = Failure.of(thrown);
        }
        afterwards(outcome(result, failure, job, signals), job);
        return outcome(result, failure, job, signals);
    }

    private Outcome<R> outcome(@Nullable R result, @Nullable Failure failure, Job job, Signals signals) {
        return new Outcome<>(
                result, job.omissions(), failure, signals.exitCode().orElse(exitCode(result, failure, job)));
    }

    /** Prints the outcome, which turns into a failure if that cannot be done. */
    private Outcome<R> show(Outcome<R> outcome) {
        Outcome<R> shown = outcome;
        try {
            render(outcome);
        } catch (RuntimeException thrown) {
            if (outcome.failure() == null) {
                shown = new Outcome<>(outcome.result(), outcome.omissions(), Failure.of(thrown), ExitCode.FAILED);
            }
        }
        Failure failure = shown.failure();
        if (failure != null) {
            host().err().print(Text.failure(failure, verbose));
        } else if (shown.exitCode() == ExitCode.INEXACT && !shown.omissions().isEmpty()) {
            host().err()
                    .printf(
                            "Done, but check the %s marked \"Skipped or inexact\" above.%n",
                            Units.count(shown.omissions().size(), "item"));
        }
        return shown;
    }

    private Optional<MonitoringMixin> monitoring() {
        return spec.mixins().values().stream()
                .map(CommandSpec::userObject)
                .filter(MonitoringMixin.class::isInstance)
                .map(MonitoringMixin.class::cast)
                .findFirst();
    }

    private int exitCode(@Nullable R result, @Nullable Failure failure, Job job) {
        if (failure != null) {
            return ExitCode.of(failure);
        }
        return job.omissions().isEmpty() && (result == null || !differs(result)) ? ExitCode.OK : ExitCode.INEXACT;
    }

    private Reporter.Style style() {
        if (quiet) {
            return Reporter.Style.QUIET;
        }
        // Log lines would tear a bar apart.
        return host().terminal() && !verbose ? Reporter.Style.BAR : Reporter.Style.LINES;
    }

    private void render(Outcome<R> outcome) {
        R result = outcome.result();
        if (json) {
            write(outcome.json());
        } else if (result != null && (!quiet || outcome.failure() != null || output() == Output.ANSWER)) {
            StringWriter text = new StringWriter();
            print(result, new PrintWriter(text));
            write(Text.printable(text.toString()));
        }
    }

    private void write(String text) {
        OutputStream target = output() == Output.DATA ? host().err() : host().out();
        try {
            target.write(text.getBytes(StandardCharsets.UTF_8));
            target.flush();
        } catch (IOException e) {
            throw Failure.failed(
                            Subject.DISK,
                            "Could not write the result to standard output: %s.".formatted(e.getMessage()),
                            "Check the disk or the program that it leads to. Work already done is not undone.")
                    .because(e);
        }
    }
}
