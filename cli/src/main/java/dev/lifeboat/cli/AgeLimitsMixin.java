package dev.lifeboat.cli;

import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How old the newest backup, drill and archived binary log may be. */
final class AgeLimitsMixin extends SharedOptions {
    @Option(names = "--max-age", paramLabel = "TIME", description = "The limit for the newest backup, such as 26h.")
    @Nullable
    Duration maxAge;

    @Option(
            names = "--max-drill-age",
            paramLabel = "TIME",
            description = "The limit for the last drill, which must have passed.")
    @Nullable
    Duration maxDrillAge;

    @Option(names = "--max-binlog-age", paramLabel = "TIME", description = "The limit for the archived binary log.")
    @Nullable
    Duration maxBinlogAge;

    @Override
    Settings over(Settings lower) {
        return Settings.NONE
                .with(Setting.MAX_AGE, maxAge)
                .with(Setting.MAX_DRILL_AGE, maxDrillAge)
                .with(Setting.MAX_BINLOG_AGE, maxBinlogAge)
                .over(lower);
    }
}
