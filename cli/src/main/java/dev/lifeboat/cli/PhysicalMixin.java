package dev.lifeboat.cli;

import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.physical.PhysicalMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code backup} that make it a physical one. */
final class PhysicalMixin {
    @Option(
            names = "--physical",
            order = 20,
            description = "Copy the server's files with CLONE, xtrabackup or mariabackup.")
    boolean physical;

    @Option(
            names = "--method",
            paramLabel = "METHOD",
            order = 21,
            description =
                    "Physical: vendor, clone, or auto (default): the vendor's program if it fits and the files are local.")
    PhysicalMethod.@Nullable Choice method;

    @Option(
            names = "--backup-option",
            paramLabel = "OPTION",
            parameterConsumer = PassedOn.class,
            order = 23,
            description = "Physical: pass this on to the backup program, as --backup-option=--slave-info. Repeatable.")
    List<String> programOptions = new ArrayList<>();

    /** @param implied asked only if neither the flags nor the profile say */
    boolean isChosen(ProfileMixin profile, BooleanSupplier implied) {
        boolean chosen = physical || profile.settings().get(Setting.PHYSICAL).orElseGet(implied::getAsBoolean);
        if (!chosen && (method != null || !programOptions.isEmpty())) {
            throw Failure.usage(
                    (method != null ? "--method" : "--backup-option") + " is for a physical backup.",
                    "Add --physical, or leave it out.");
        }
        return chosen;
    }

    PhysicalMethod.Choice method(ProfileMixin profile) {
        return Optional.ofNullable(method)
                .or(() -> profile.settings().get(Setting.METHOD))
                .orElse(PhysicalMethod.Choice.AUTO);
    }
}
