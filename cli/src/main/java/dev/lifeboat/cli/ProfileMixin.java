package dev.lifeboat.cli;

import dev.lifeboat.core.config.Config;
import dev.lifeboat.core.config.Environment;
import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The configuration file, which is read only if something asks for a part of it. */
final class ProfileMixin {
    private static final String DEFAULT_PROFILE = "default";

    @Spec(Spec.Target.MIXEE)
    CommandSpec mixee;

    @Option(
            names = "--profile",
            paramLabel = "NAME",
            order = 800,
            description = "Take unset options from this profile (or LIFEBOAT_PROFILE).")
    @Nullable
    String name;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            order = 801,
            description = "The TOML file, if not in ~/.config/lifeboat or /etc/lifeboat (or LIFEBOAT_CONFIG).")
    @Nullable
    Path file;

    private @Nullable Config config;

    Path file() {
        return file != null ? file : Config.defaultFile(environment());
    }

    Config config() {
        if (config == null) {
            if (Files.notExists(file())) {
                throw Failure.usage(
                        "Cannot read %s: there is no such file.".formatted(file()),
                        "Give the path of your lifeboat.toml with --config FILE, or in LIFEBOAT_CONFIG. `lifeboat init` writes one.");
            }
            config = Config.load(file(), environment());
        }
        return config;
    }

    Optional<String> askedFor() {
        return Optional.ofNullable(name).or(() -> Environment.variable(environment(), "LIFEBOAT_PROFILE"));
    }

    /** The chosen profile or, with {@code --config} alone, the one named {@code default}. */
    Optional<String> name() {
        return askedFor()
                .or(() -> Optional.of(DEFAULT_PROFILE)
                        .filter(fallback ->
                                file != null && config().entries(Group.PROFILES).containsKey(fallback)));
    }

    /** The profile, less what the environment overrides. */
    Settings settings() {
        return name().map(chosen -> Environment.over(config().profile(chosen), environment()))
                .orElse(Settings.NONE);
    }

    private Map<String, String> environment() {
        return ((Subcommand<?>) mixee.userObject()).host().environment();
    }
}
