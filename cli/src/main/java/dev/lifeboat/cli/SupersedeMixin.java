package dev.lifeboat.cli;

import dev.lifeboat.core.repository.RepositorySettings;
import picocli.CommandLine.Option;

/** The way to move a series on to other data. It has no profile key, since it is meant for one run. */
final class SupersedeMixin {
    @Option(
            names = "--supersede",
            order = 111,
            description =
                    "Stand in for the series' earlier backups, even if those are of another server or hold far more.")
    boolean supersede;

    RepositorySettings over(RepositorySettings settings) {
        return settings.with(RepositorySettings.Consent.SUPERSEDE, supersede);
    }
}
