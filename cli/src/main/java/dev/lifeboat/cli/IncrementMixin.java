package dev.lifeboat.cli;

import dev.lifeboat.core.config.Environment;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.logical.IncrementKey;
import dev.lifeboat.core.operations.Increments;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code backup} that make it an increment. */
final class IncrementMixin extends SharedOptions {
    @Option(
            names = "--incremental",
            order = 10,
            description = "Store only what differs from the last backup of the series.")
    boolean incremental;

    @Option(
            names = "--full-every",
            paramLabel = "TIME",
            order = 11,
            description = "Take increments, and a full backup when the last is this old, such as 7d.")
    @Nullable
    Duration fullEvery;

    @Option(names = "--full", order = 12, description = "Take a full backup, whatever the profile says.")
    boolean full;

    @Option(
            names = "--increment-key",
            paramLabel = "FILE",
            order = 13,
            description =
                    "Encrypted and logical: a key from `lifeboat keygen` that opens only the chunks' hashes. Default: one that this host makes and keeps.")
    @Nullable
    Path key;

    Increments increments() {
        if (full && incremental) {
            throw Failure.usage("--full and --incremental contradict each other.", "Give one of them.");
        }
        Duration period = settings().get(Setting.FULL_EVERY).orElse(null);
        return full
                ? Increments.NEVER
                : new Increments(
                        period != null || settings().get(Setting.INCREMENTAL).orElse(false), period);
    }

    IncrementKey key() {
        return new IncrementKey(
                settings().get(Setting.INCREMENT_KEY).orElse(null),
                Environment.stateFolder(environment()).orElse(null));
    }

    @Override
    Settings over(Settings lower) {
        return Settings.NONE
                .with(Setting.INCREMENTAL, incremental ? true : null)
                .with(Setting.FULL_EVERY, fullEvery)
                .with(Setting.INCREMENT_KEY, key)
                .over(lower);
    }
}
