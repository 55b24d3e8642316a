package dev.lifeboat.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Stack;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** Another program's option may be spelled like one of ours, which picocli would refuse as a value. */
final class PassedOn implements IParameterConsumer {
    @Override
    public void consumeParameters(Stack<String> args, ArgSpec option, CommandSpec command) {
        if (args.isEmpty()) {
            throw new ParameterException(command.commandLine(), "An option to pass on is missing.");
        }
        List<String> before = Objects.requireNonNullElse(option.getValue(), List.of());
        option.setValue(
                Stream.concat(before.stream(), Stream.of(args.pop())).collect(Collectors.toCollection(ArrayList::new)));
    }
}
