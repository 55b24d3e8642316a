package dev.lifeboat.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.cli.output.Json;
import dev.lifeboat.cli.output.Text;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.monitoring.Hook;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The user's commands around a backup. */
final class HookMixin extends SharedOptions {
    @Option(
            names = "--before",
            paramLabel = "COMMAND",
            order = 710,
            description = "Run this shell command first. If it fails, so does the backup.")
    @Nullable
    String before;

    @Option(
            names = "--after",
            paramLabel = "COMMAND",
            order = 711,
            description = "Run this one last, however the backup ends, with the result in LIFEBOAT_BACKUP_*.")
    @Nullable
    String after;

    private final Map<String, String> variables = new HashMap<>();
    private Optional<Hook> pending = Optional.empty();

    /** From here on {@link #after} has work, even if this fails: it may have to undo the first half of it. */
    void before(Job job) {
        Settings settings = settings();
        variables.put("LIFEBOAT_BACKUP_REPO", settings.location().toString());
        variables.put("LIFEBOAT_BACKUP_PROFILE", profile().name().orElse(""));
        variables.put("LIFEBOAT_BACKUP_HOST", settings.get(Setting.HOST).orElse(""));
        pending = settings.get(Setting.AFTER).map(command -> new Hook(dev.lifeboat.core.job.Option.AFTER, command));
        settings.get(Setting.BEFORE)
                .ifPresent(command -> new Hook(dev.lifeboat.core.job.Option.BEFORE, command).run(variables, job));
    }

    /** A command that fails is an omission: the backup stands, but something that was asked for was not done. */
    void after(Outcome<?> outcome, Job job) {
        pending.ifPresent(hook -> {
            JsonNode result = Json.tree(outcome.result());
            Failure failure = outcome.failure();
            variables.put("LIFEBOAT_BACKUP_STATUS", outcome.status());
            variables.put("LIFEBOAT_BACKUP_EXIT_CODE", Integer.toString(outcome.exitCode()));
            variables.put("LIFEBOAT_BACKUP_NAME", result.path("name").asText());
            variables.put("LIFEBOAT_BACKUP_SERIES", result.path("series").asText());
            variables.put(
                    "LIFEBOAT_BACKUP_STORED_BYTES", result.path("storedBytes").asText());
            variables.put("LIFEBOAT_BACKUP_ERROR", failure == null ? "" : Text.oneLine(failure.problem()));
            try {
                hook.run(variables, job.uncancellable());
            } catch (Failure failed) {
                job.omit("--after", failed.problem());
            }
        });
    }

    @Override
    Settings over(Settings lower) {
        return Settings.NONE
                .with(Setting.BEFORE, before)
                .with(Setting.AFTER, after)
                .over(lower);
    }
}
