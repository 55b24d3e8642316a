package dev.lifeboat.cli;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Units;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code lifeboat} itself: the list of commands, and the parser's settings. */
@Command(
        name = "lifeboat",
        description = "Backs up MySQL and MariaDB to a folder, S3, Google Cloud Storage or Azure, and restores them.",
        synopsisSubcommandLabel = "COMMAND",
        commandListHeading = "%nCommands:%n",
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:Done, nothing left out",
            "1:Failed",
            "2:Bad usage or configuration",
            "3:Done, but something named was skipped or is inexact",
            "4:The backup or input is damaged, incomplete or too old",
            "5:Refused before changing anything",
            "6:Server or storage out of reach after retries",
            "130, 143:Interrupted, after cleaning up"
        },
        footer = "%nRun 'lifeboat COMMAND --help' for a command's options.")
final class RootCommand {
    private static final List<Class<?>> COMMANDS = List.of(
            InitCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            UndoCommand.class,
            DiffCommand.class,
            ListCommand.class,
            ShowCommand.class,
            VerifyCommand.class,
            DrillCommand.class,
            CheckCommand.class,
            StatusCommand.class,
            PruneCommand.class,
            HoldCommand.class,
            CopyCommand.class,
            DeleteCommand.class,
            PutCommand.class,
            GetCommand.class,
            ImportCommand.class,
            ExportCommand.class,
            BinlogCommand.class,
            KeygenCommand.class,
            TuningCommand.class,
            DoctorCommand.class,
            GuiCommand.class,
            XbcloudCommand.class,
            CommandLine.HelpCommand.class);

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    private final Host host;

    private RootCommand(Host host) {
        this.host = host;
    }

    /** Every command, for help, man pages and completion. */
    static CommandLine wholeModel(Host host) {
        return model(COMMANDS, host);
    }

    /** Runs the command that the arguments name. Only its model is built: all of them would slow every start. */
    static int execute(Arguments arguments, Host host) {
        Optional<Class<?>> named =
                arguments.command().filter(name -> !name.equals("help")).flatMap(RootCommand::find);
        if (named.isEmpty()) {
            return execute(wholeModel(host), arguments.withCommandFirst(1), host);
        }
        boolean group = named.get().getAnnotation(Command.class).subcommands().length > 0;
        return execute(model(List.of(named.get()), host), arguments.withCommandFirst(group ? 2 : 1), host);
    }

    static int execute(CommandLine model, List<String> words, Host host) {
        List<String> spelled = takesPassword(model, words)
                ? new Arguments(words).withPasswordsSpelledOut().words()
                : words;
        int exitCode = model.execute(spelled.toArray(String[]::new));
        boolean helpWasLost = model.getOut().checkError();
        model.getErr().flush();
        return helpWasLost && exitCode == ExitCode.OK ? ExitCode.FAILED : exitCode;
    }

    static CommandLine model(List<?> commands, Host host) {
        CommandLine root = new CommandLine(new RootCommand(host));
        root.getCommandSpec().version(Main.version());
        commands.forEach(root::addSubcommand);
        // Each of these reaches only the commands that have been added by now.
        return root.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOverwrittenOptionsAllowed(true)
                .setUsageHelpWidth(100)
                .setUsageHelpLongOptionsMaxWidth(28)
                .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
                .registerConverter(Duration.class, text -> convert(text, Units::parseDuration))
                .registerConverter(Path.class, text -> convert(text, RootCommand::path))
                .setExecutionStrategy(RootCommand::runUnlessMistyped)
                .setParameterExceptionHandler(new UsageErrors(host))
                .setOut(new PrintWriter(host.out(), false, StandardCharsets.UTF_8))
                .setErr(new PrintWriter(host.err(), true, StandardCharsets.UTF_8));
    }

    /** Applies one of the core's parsers to an option's value, so that a complaint names the option. */
    static <T> T convert(String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (Failure failure) {
            CommandLine.TypeConversionException invalid =
                    new CommandLine.TypeConversionException(failure.problem() + " " + failure.remedy());
            invalid.initCause(failure);
            throw invalid;
        }
    }

    /** An empty path would mean the current folder, and is nearly always a variable that was never set. */
    static Path path(String text) {
        if (text.isEmpty()) {
            throw Failure.usage("The path is empty.", "If it comes from a variable, set that.");
        }
        return Path.of(text);
    }

    Host host() {
        return host;
    }

    /**
     * picocli forgives every unknown word once help is asked for. But after a mistyped command -h was meant as a host,
     * and help with exit 0 would pass for a backup.
     */
    private static int runUnlessMistyped(CommandLine.ParseResult parsed) {
        for (CommandLine.ParseResult level = parsed; level != null; level = level.subcommand()) {
            CommandLine command = level.commandSpec().commandLine();
            if (!command.getSubcommands().isEmpty() && !level.unmatched().isEmpty()) {
                throw new CommandLine.UnmatchedArgumentException(command, level.unmatched());
            }
        }
        return new CommandLine.RunLast().execute(parsed);
    }

    private static boolean takesPassword(CommandLine model, List<String> words) {
        CommandLine command = model;
        for (String word : words) {
            command = command.getSubcommands().getOrDefault(word, command);
        }
        return command.getCommandSpec().findOption(ServerMixin.ASK_PASSWORD) != null;
    }

    private static Optional<Class<?>> find(String name) {
        // A command's class is named after it, which saves reading the annotations of all the others.
        return COMMANDS.stream()
                .filter(type -> type.getSimpleName().equalsIgnoreCase(name + "Command"))
                .filter(type -> type.getAnnotation(Command.class).name().equals(name))
                .findFirst();
    }
}
