package dev.lifeboat.cli;

import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a private server is started with, besides the settings of the backup's source. */
final class ServerOptionsMixin extends SharedOptions {
    @Option(
            names = "--server-option",
            paramLabel = "OPTION",
            parameterConsumer = PassedOn.class,
            order = 351,
            description = "For a private server, as in --server-option=--innodb-buffer-pool-size=4G. Repeatable.")
    @Nullable
    List<String> given;

    List<String> options() {
        return settings().list(Setting.SERVER_OPTIONS);
    }

    @Override
    Settings over(Settings lower) {
        return given == null ? lower : lower.with(Setting.SERVER_OPTIONS, given);
    }
}
