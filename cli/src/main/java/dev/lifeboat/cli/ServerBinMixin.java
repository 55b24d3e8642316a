package dev.lifeboat.cli;

import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the vendor's programs are. */
final class ServerBinMixin extends SharedOptions {
    @Option(
            names = "--server-bin",
            paramLabel = "DIR",
            order = 350,
            description = "The folder of mysqld, xtrabackup and the like. Default: PATH.")
    @Nullable
    Path folder;

    Optional<Path> folder() {
        return settings().get(Setting.SERVER_BIN);
    }

    @Override
    Settings over(Settings lower) {
        return folder == null ? lower : lower.with(Setting.SERVER_BIN, folder);
    }
}
