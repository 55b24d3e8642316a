package dev.lifeboat.cli;

import dev.lifeboat.cli.output.Json;
import dev.lifeboat.cli.output.Text;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.storage.Provider;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Explains arguments that do not parse, without repeating any that might be a password. */
final class UsageErrors implements CommandLine.IParameterExceptionHandler {
    private static final Pattern SECRET_OPTION = Pattern.compile("-p|--[\\w-]*(pass|secret|key|token)[\\w-]*");

    private final Host host;

    UsageErrors(Host host) {
        this.host = host;
    }

    @Override
    public int handleParseException(ParameterException error, String[] args) {
        CommandLine command = error.getCommandLine();
        if (args.length == 0) {
            command.usage(command.getErr());
            return ExitCode.USAGE;
        }
        List<String> words = List.of(args);
        String help = "Run '%s --help' to see what it takes."
                .formatted(command.getCommandSpec().qualifiedName());
        Failure failure = explain(error, words, help);
        int exitCode = command.getCommandSpec().exitCodeOnInvalidInput();
        host.err().print(Text.failure(failure, false));
        if (new Arguments(words).has("--json")) {
            PrintWriter out = command.getOut();
            out.print(Json.outcome(null, List.of(), failure, exitCode));
            out.flush();
        }
        return exitCode;
    }

    private static Failure explain(ParameterException error, List<String> words, String help) {
        if (error instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            return unmatched(unmatched, words, help);
        }
        if (error instanceof MissingParameterException missing
                && !missing.getMissing().isEmpty()
                && missing.getMissing().stream().allMatch(ArgSpec::isPositional)) {
            ArgSpec first = missing.getMissing().get(0);
            return Failure.usage(
                    "%s is missing.".formatted(first.paramLabel()),
                    "%s: %s %s".formatted(first.paramLabel(), String.join(" ", first.description()), help));
        }
        return Failure.usage(withoutSecrets(String.valueOf(error.getMessage()), words), help);
    }

    private static Failure unmatched(UnmatchedArgumentException error, List<String> words, String help) {
        String word = error.getUnmatched().get(0);
        int index = words.indexOf(word);
        if (index > 0
                && !word.startsWith("-")
                && SECRET_OPTION.matcher(words.get(index - 1)).matches()) {
            return Failure.usage(
                    "Unexpected argument after %s."
                            .formatted(words.get(index - 1).replace(ServerMixin.ASK_PASSWORD, "-p")),
                    "Write a password with no space before it, as -pSECRET or --password=SECRET. " + help);
        }
        if (word.startsWith("-")) {
            return Failure.usage(
                    "Unknown option '%s'.".formatted(optionName(word)),
                    suggestion(closest(word, error.getSuggestions())) + help);
        }
        return error.getCommandLine().getSubcommands().isEmpty()
                ? Failure.usage(
                        "Unexpected argument '%s'.".formatted(word),
                        forgottenOption(error.getCommandLine(), words) + help)
                : Failure.usage("Unknown command '%s'.".formatted(word), suggestion(error.getSuggestions()) + help);
    }

    /** Other programs take a bucket or a schema as a bare word. */
    private static String forgottenOption(CommandLine command, List<String> words) {
        Set<String> options = command.getCommandSpec().optionsMap().keySet();
        if (options.contains("-r")
                && words.stream().noneMatch(word -> word.matches("-r.*|--repo(=.*)?"))
                && words.stream()
                        .anyMatch(word ->
                                word.matches("[./].*") || Provider.of(word).isPresent())) {
            return "A repository goes after -r. ";
        }
        return options.contains("--database") ? "A schema goes after --database, and a table after --table. " : "";
    }

    /** picocli offers every option that starts with the same two letters: --drop-first for --dryrun. */
    private static List<String> closest(String word, List<String> options) {
        ToIntFunction<String> shared = option -> Arrays.mismatch(word.toCharArray(), option.toCharArray());
        int most = options.stream().mapToInt(shared).max().orElse(0);
        return options.stream()
                .filter(option -> shared.applyAsInt(option) == most)
                .toList();
    }

    private static String suggestion(List<String> similar) {
        return similar.isEmpty()
                ? ""
                : "Did you mean %s? ".formatted(String.join(" or ", similar.subList(0, Math.min(3, similar.size()))));
    }

    private static String withoutSecrets(String message, List<String> words) {
        String safe = message;
        for (String word : words) {
            if (word.startsWith("-") && SECRET_OPTION.matcher(optionName(word)).matches()) {
                safe = safe.replace("'" + word + "'", "'" + optionName(word) + "'");
            }
        }
        return safe;
    }

    private static String optionName(String word) {
        return word.startsWith("-p") ? "-p" : word.split("=", 2)[0];
    }
}
