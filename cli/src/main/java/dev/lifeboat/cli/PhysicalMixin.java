package dev.lifeboat.cli;

import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.job.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Stack;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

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

    /** Another program's option may be spelled like one of ours, which picocli would refuse as a value. */
    static final class PassedOn implements IParameterConsumer {
        @Override
        public void consumeParameters(Stack<String> args, ArgSpec option, CommandSpec command) {
            if (args.isEmpty()) {
                throw new ParameterException(command.commandLine(), "An option to pass on is missing.");
            }
            List<String> before = Objects.requireNonNullElse(option.getValue(), List.of());
            option.setValue(Stream.concat(before.stream(), Stream.of(args.pop()))
                    .collect(Collectors.toCollection(ArrayList::new)));
        }
    }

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
