package dev.lifeboat.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.cli.output.Json;
import dev.lifeboat.core.config.SecretSource;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.config.WebhookOn;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.operations.monitoring.CommandRun;
import dev.lifeboat.core.operations.monitoring.Gauge;
import dev.lifeboat.core.operations.monitoring.MetricsFile;
import dev.lifeboat.core.operations.monitoring.Webhook;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** Reports how a command ended. A report that fails is a warning: it does not make a good backup a bad one. */
final class MonitoringMixin extends SharedOptions {
    @Option(
            names = "--metrics-file",
            paramLabel = "FILE",
            order = 700,
            description = "Record the outcome there, in Prometheus's text format.")
    @Nullable
    Path metricsFile;

    @Option(
            names = "--webhook",
            paramLabel = "URL",
            order = 701,
            description = "POST the outcome there as JSON, on success and on failure.")
    @Nullable
    String webhookUrl;

    @Option(
            names = "--webhook-on",
            paramLabel = "always|failure",
            order = 702,
            description = "Default: always. A failure is any exit but 0.")
    @Nullable
    WebhookOn webhookOn;

    private Settings targets = Settings.NONE;
    private @Nullable Webhook webhook;

    @Override
    Settings over(Settings lower) {
        return Settings.NONE
                .with(Setting.METRICS_FILE, metricsFile)
                .with(Setting.WEBHOOK_ON, webhookOn)
                .with(Setting.WEBHOOK, webhookUrl == null ? null : new SecretSource.Given(new Secret(webhookUrl)))
                .over(lower);
    }

    /** Finds the targets before anything else can fail, so that they hear of it: a broken profile, too. */
    void prepare(Job job) {
        if (isOn("--dry-run")) {
            return;
        }
        targets = over(Settings.NONE);
        try {
            targets = over(profile().settings());
        } finally {
            webhook = targets.secret(Setting.WEBHOOK, environment(), job)
                    .map(url -> Webhook.at(url, environment()))
                    .orElse(null);
        }
    }

    void report(Instant started, Outcome<?> outcome, List<Gauge> gauges, Job job) {
        Optional<Path> file = targets.get(Setting.METRICS_FILE);
        Webhook hook = webhook;
        if (file.isEmpty() && hook == null) {
            return;
        }
        CommandRun run = describe(started, outcome, job);
        JsonNode result = Json.tree(outcome.result());
        List<Gauge> all = new ArrayList<>(gauges);
        if (result.path("storedBytes").isNumber()) {
            all.add(Gauge.of(
                    "last_run_stored_bytes",
                    "The stored size of the last run's backup.",
                    result.path("storedBytes").asLong()));
        }
        file.ifPresent(path -> warnOnFailure(job, () -> MetricsFile.update(path, run, all, job.uncancellable())));
        // SIGTERM is how a service is stopped. If it stays down, `check` says so.
        boolean stopped = run.exitCode() == ExitCode.TERMINATED && isOn("--follow");
        if (hook != null
                && !stopped
                && (run.exitCode() != ExitCode.OK
                        || targets.get(Setting.WEBHOOK_ON).orElse(WebhookOn.ALWAYS) == WebhookOn.ALWAYS)) {
            warnOnFailure(job, () -> hook.post(WebhookMessage.of(run, outcome, result), run.exitCode(), job));
        }
    }

    /** For a command that does not end, whose metrics would otherwise keep showing how its last run was stopped. */
    void stillWorking(Instant started, Job job) {
        List<Event.Omission> omissions = job.omissions();
        Outcome<?> soFar = new Outcome<>(null, omissions, null, omissions.isEmpty() ? ExitCode.OK : ExitCode.INEXACT);
        targets.get(Setting.METRICS_FILE)
                .ifPresent(path -> warnOnFailure(
                        job,
                        () -> MetricsFile.update(path, describe(started, soFar, job), List.of(), job.uncancellable())));
    }

    /** The labels come from the options and not from the result, so that a failed run has the same as a good one. */
    private CommandRun describe(Instant started, Outcome<?> outcome, Job job) {
        OptionSpec seriesOption = mixee.findOption("--series");
        String series = seriesOption == null ? null : seriesOption.getValue();
        return new CommandRun(
                mixee.qualifiedName().replaceFirst("^lifeboat ", ""),
                profile().askedFor().orElse(""),
                Objects.requireNonNullElse(series, ""),
                started,
                job.clock().instant(),
                outcome.exitCode(),
                outcome.omissions().size());
    }

    private boolean isOn(String flag) {
        OptionSpec option = mixee.findOption(flag);
        return option != null && Boolean.TRUE.equals(option.getValue());
    }

    private static void warnOnFailure(Job job, Runnable report) {
        try {
            report.run();
        } catch (RuntimeException e) {
            Failure failure = Failure.of(e);
            job.warn(failure.problem() + " " + failure.remedy());
        }
    }
}
