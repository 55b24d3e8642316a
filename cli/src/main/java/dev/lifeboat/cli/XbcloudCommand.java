package dev.lifeboat.cli;

import dev.lifeboat.cli.output.Text;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.Xbcloud;
import java.io.PrintStream;
import java.nio.channels.Channels;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Stack;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
        name = "xbcloud",
        description = "Stand in for Percona's xbcloud, with its flags and object layout.",
        customSynopsis = "xbcloud put|get|delete [OPTIONS] NAME [FILE...]",
        footer = {
            "",
            "NAME may be s3://BUCKET/NAME, google://BUCKET/NAME or azure://CONTAINER/NAME.",
            "FILE selects files for get and delete.",
            "Options also come from the [xbcloud] group of MySQL's option files, then from the environment.",
            "",
            "  --storage=s3|google|azure",
            "  --s3-bucket, --s3-endpoint, --s3-region, --s3-storage-class",
            "  --s3-access-key, --s3-secret-key, --s3-session-token",
            "  --s3-bucket-lookup=auto|dns|path, --s3-api-version=auto|4",
            "  --google-bucket, --google-endpoint, --google-region, --google-storage-class",
            "  --google-access-key, --google-secret-key, --google-session-token",
            "  --azure-container-name, --azure-storage-account, --azure-access-key",
            "  --azure-endpoint, --azure-tier-class, --azure-development-storage",
            "  --md5                   Accepted. NAME.md5 is always written, and get checks it.",
            "  --parallel=N            Requests at once. The default follows the throughput.",
            "  --header='NAME: VALUE'  Add a header to uploads and downloads. Repeatable.",
            "  --cacert=FILE, --insecure",
            "  --timeout=SECONDS, --max-retries=N, --max-backoff=MILLISECONDS",
            "  --defaults-file=FILE, --defaults-extra-file=FILE, --no-defaults",
            "  --verbose, --version, --help"
        },
        preprocessor = XbcloudCommand.TakeAllWords.class,
        exitCodeOnInvalidInput = 1)
final class XbcloudCommand implements Callable<Integer> {
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("yyMMdd HH:mm:ss", Locale.ROOT);

    @ParentCommand
    RootCommand root;

    @Spec
    CommandSpec spec;

    private final List<String> words = new ArrayList<>();

    @Override
    public Integer call() {
        Job job = new Job(this::log, root.host().clock());
        XbcloudArguments arguments = null;
        try {
            arguments = XbcloudArguments.parse(words);
            if (arguments.isOn("help")) {
                spec.commandLine().usage(spec.commandLine().getOut());
            } else if (arguments.isOn("version")) {
                spec.commandLine().getOut().println("xbcloud, from " + Main.version());
            } else {
                run(arguments, job);
            }
            return ExitCode.OK;
        } catch (RuntimeException | Error thrown) {
            boolean verbose = words.contains("--verbose") || words.contains("-v");
            Text.failure(Failure.of(thrown), verbose)
                    .replaceFirst("^Error: ", "")
                    .lines()
                    .forEach(this::log);
            if (arguments != null) {
                arguments.verb().ifPresent(verb -> log(verb.noun + " failed."));
            }
            return ExitCode.FAILED;
        }
    }

    private void run(XbcloudArguments arguments, Job job) {
        Map<String, String> environment = root.host().environment();
        XbcloudArguments.Verb verb = arguments
                .verb()
                .orElseThrow(() -> Failure.usage("The first word must be put, get or delete.", "Run xbcloud --help."));
        Xbcloud.Options options =
                new XbcloudSettings(arguments.over(arguments.optionFiles(environment), job), environment).options(job);
        switch (verb) {
            case PUT -> put(options, job);
            case GET -> Xbcloud.get(options, root.host().out(), job);
            case DELETE -> Xbcloud.delete(options, job);
        }
        log(verb.noun + " completed.");
    }

    /** Only a put has anything to clean up. A signal ends the other verbs outright, even one stuck on a full pipe. */
    private void put(Xbcloud.Options options, Job job) {
        Signals signals = Signals.cancelling(job);
        try (signals) {
            // Unlike the stream, its channel ends a waiting read when it is closed.
            Xbcloud.put(options, Channels.newInputStream(Host.standardInput().getChannel()), job);
        } catch (Failure failure) {
            if (failure.kind() == Failure.Kind.DAMAGED) {
                log("Upload failed: backup is incomplete.");
            }
            throw failure;
        }
    }

    private void log(Event event) {
        if (event instanceof Event.Note note) {
            log(note.text());
        } else if (event instanceof Event.Warning warning) {
            log("warning: " + warning.text());
        } else if (event instanceof Event.Retry retry) {
            log("Could not %s: %s. Sleeping for %s ms before retry %s."
                    .formatted(retry.action(), retry.reason(), retry.delay().toMillis(), retry.attempt()));
        }
    }

    private void log(String text) {
        String time = TIME.format(root.host().clock().instant().atZone(ZoneId.systemDefault()));
        PrintStream err = root.host().err();
        err.println(time + " xbcloud: " + Text.printable(text));
    }

    /** MySQL's option syntax is not picocli's, so the words go to {@link XbcloudArguments} untouched. */
    static final class TakeAllWords implements IParameterPreprocessor {
        @Override
        @SuppressWarnings("JdkObsolete") // picocli's interface has the Stack.
        public boolean preprocess(Stack<String> args, CommandSpec command, ArgSpec argument, Map<String, Object> info) {
            while (!args.isEmpty()) {
                ((XbcloudCommand) command.userObject()).words.add(args.pop());
            }
            return true;
        }
    }
}
