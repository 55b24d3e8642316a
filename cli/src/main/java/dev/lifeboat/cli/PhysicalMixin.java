package dev.lifeboat.cli;

import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.job.Failure;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options of {@code backup} that make it a physical one. */
final class PhysicalMixin {
    @Option(names = "--physical", order = 20, description = "Copy the server's files with xtrabackup or mariabackup.")
    boolean physical;

    @Option(
            names = "--incremental",
            order = 21,
            description = "Physical: only the pages changed since the last backup of the series.")
    boolean incremental;

    @Option(
            names = "--backup-option",
            paramLabel = "OPTION",
            parameterConsumer = PassedOn.class,
            order = 22,
            description = "Physical: pass this on to the backup program, as --backup-option=--slave-info. Repeatable.")
    List<String> programOptions = new ArrayList<>();

    boolean isChosen(ProfileMixin profile) {
        boolean chosen = physical
                || incremental
                || profile.settings().get(Setting.PHYSICAL).orElse(false);
        if (!chosen && !programOptions.isEmpty()) {
            throw Failure.usage("--backup-option is for a physical backup.", "Add --physical, or leave it out.");
        }
        return chosen;
    }
}
