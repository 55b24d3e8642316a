package dev.lifeboat.cli;

import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How much a command does at once. */
final class ThreadsMixin extends SharedOptions {
    @Option(
            names = "--threads",
            paramLabel = "N",
            order = 500,
            description = "Connections or workers at once. Default: follows the cores.")
    @Nullable
    Integer threads;

    /** Empty for the operation's own default. */
    Optional<Integer> threads() {
        return settings().get(Setting.THREADS);
    }

    @Override
    Settings over(Settings lower) {
        if (threads != null && (threads < 1 || threads > Setting.MAX_THREADS)) {
            throw Failure.usage(
                    "Cannot work with %d threads.".formatted(threads),
                    "Give --threads from 1 to %d.".formatted(Setting.MAX_THREADS));
        }
        return threads == null ? lower : lower.with(Setting.THREADS, threads);
    }
}
