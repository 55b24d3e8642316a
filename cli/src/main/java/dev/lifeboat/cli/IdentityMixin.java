package dev.lifeboat.cli;

import dev.lifeboat.core.config.Environment;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The private keys that open encrypted backups. */
final class IdentityMixin extends SharedOptions {
    @Option(
            names = "--identity",
            paramLabel = "FILE",
            order = 402,
            description = "An age identity file, to decrypt with (or LIFEBOAT_IDENTITY). Repeatable.")
    @Nullable
    List<Path> files;

    @Override
    Settings over(Settings lower) {
        return Optional.ofNullable(files)
                .or(() ->
                        Environment.variable(environment(), "LIFEBOAT_IDENTITY").map(file -> List.of(Path.of(file))))
                .map(given -> lower.with(Setting.IDENTITY, given))
                .orElse(lower);
    }
}
