package dev.lifeboat.core.config;

import dev.lifeboat.core.io.TextFiles;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.job.Units;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A secret's three keys in the file, {@code NAME-env}, {@code NAME-file} and {@code NAME-command}, and fetching it. */
final class Secrets {
    private static final Duration COMMAND_LIMIT = Duration.ofMinutes(2);
    private static final int OUTPUT_LIMIT = 64 * Units.KIB;

    private Secrets() {}

    private static Optional<SecretSource> read(Section section, String name, List<SecretSource> sources) {
        section.text(name + "-env").map(SecretSource.Variable::new).ifPresent(sources::add);
        section.path(name + "-file").map(SecretSource.File::new).ifPresent(sources::add);
        String commandKey = name + "-command";
        section.value(commandKey).ifPresent(value -> {
            List<String> words = section.list(commandKey, word -> word).orElseThrow();
            if (words.isEmpty()) {
                throw section.error(commandKey, commandKey + " is empty.", "Name a program that prints the secret.");
            }
            sources.add(
                    value instanceof String line ? SecretSource.Command.shell(line) : new SecretSource.Command(words));
        });
        if (sources.size() > 1) {
            throw section.error(name, "The %s has more than one source.".formatted(name), "Keep one of them.");
        }
        return sources.stream().findFirst();
    }

    /** For a value that is only sometimes secret, and so may stand in the file itself. */
    static Optional<SecretSource> readAnywhere(Section section, String name) {
        List<SecretSource> sources = new ArrayList<>();
        section.text(name).ifPresent(text -> sources.add(new SecretSource.Given(new Secret(text))));
        return read(section, name, sources);
    }

    /** For a secret that must not stand in the file itself. */
    static Optional<SecretSource> readIndirect(Section section, String name) {
        if (section.has(name)) {
            throw section.error(
                    name,
                    "A %s cannot stand in this file as plain text.".formatted(name),
                    "Use %1$s-env, %1$s-file or %1$s-command.".formatted(name));
        }
        return read(section, name, new ArrayList<>());
    }

    /** A secret that was given outright is left out. */
    static void write(String name, SecretSource source, Map<String, Object> values) {
        if (source instanceof SecretSource.Variable variable) {
            values.put(name + "-env", variable.name());
        } else if (source instanceof SecretSource.File file) {
            values.put(name + "-file", file.path().toAbsolutePath().toString());
        } else if (source instanceof SecretSource.Command command) {
            String last = command.words().get(command.words().size() - 1);
            values.put(name + "-command", command.equals(SecretSource.Command.shell(last)) ? last : command.words());
        }
    }

    static Secret fromText(String text, String origin) {
        String secret = text.replaceFirst("[\r\n]++\\z", "");
        if (secret.isEmpty() || secret.contains("\n")) {
            throw Failure.usage(
                    "Expected a secret on one line from %s, and got %s."
                            .formatted(origin, secret.isEmpty() ? "nothing" : "several lines"),
                    "Make it give the secret and nothing else.");
        }
        return new Secret(secret);
    }

    static Secret fromCommand(List<String> words, Job job) {
        String origin = "the secret's command (%s)".formatted(words.get(0));
        Process process = start(words, origin);
        FutureTask<byte[]> output = new FutureTask<>(() -> {
            byte[] bytes = process.getInputStream().readNBytes(OUTPUT_LIMIT);
            process.getInputStream().close();
            process.waitFor();
            return bytes;
        });
        Thread reader = new Thread(output, "secret-command");
        reader.setDaemon(true);
        reader.start();
        try {
            byte[] bytes = await(output, job);
            if (process.exitValue() != 0 || bytes.length == OUTPUT_LIMIT) {
                throw Failure.usage(
                        "Got no secret from %s: it exited %d after %s."
                                .formatted(origin, process.exitValue(), Units.count(bytes.length, "byte")),
                        "Run it by hand as the same user. It must print the secret and exit 0.");
            }
            return fromText(TextFiles.decode(bytes, origin), origin);
        } catch (ExecutionException | TimeoutException e) {
            job.checkCancelled();
            throw Failure.usage(
                            "Got no secret from %s within %s.".formatted(origin, Units.duration(COMMAND_LIMIT)),
                            "Check that it does not wait for input.")
                    .because(e);
        } finally {
            if (process.isAlive()) {
                process.descendants().forEach(ProcessHandle::destroy);
                process.destroy();
            }
        }
    }

    private static byte[] await(FutureTask<byte[]> output, Job job) throws ExecutionException, TimeoutException {
        long deadline = System.nanoTime() + COMMAND_LIMIT.toNanos();
        while (!output.isDone() && System.nanoTime() - deadline < 0) {
            job.sleep(Duration.ofMillis(10));
        }
        try {
            return output.get(0, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.cancelled().because(e);
        }
    }

    private static Process start(List<String> words, String origin) {
        try {
            // Its standard input is closed: ours may carry a backup.
            Process process = new ProcessBuilder(words)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            process.getOutputStream().close();
            return process;
        } catch (IOException e) {
            throw Failure.usage("Could not start %s.".formatted(origin), "Give its full path: cron's PATH is short.")
                    .because(e);
        }
    }
}
