package dev.lifeboat.cli;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which backups stand in for one another. */
final class SeriesMixin extends SharedOptions {
    @Option(
            names = "--series",
            paramLabel = "NAME",
            order = 110,
            description = "The series of backups. Default: the profile's name.")
    @Nullable
    String series;

    /** The series to read from. */
    Optional<String> series() {
        return settings().get(Setting.SERIES);
    }

    /** The series to add to. */
    Optional<String> seriesFor(Selection selection) {
        return Optional.ofNullable(series).or(() -> profile().settings().seriesFor(selection));
    }

    @Override
    Settings over(Settings lower) {
        return series == null ? lower : lower.with(Setting.SERIES, series);
    }
}
