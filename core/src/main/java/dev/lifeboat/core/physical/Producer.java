package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A user's command whose output is a backup. Unlike a vendor's program, it shares our environment, standard input and
 * standard error. It does not outlive {@link #close()}.
 */
public final class Producer implements AutoCloseable {
    private static final Duration GRACE = Duration.ofSeconds(3);

    private final String program;
    private final List<Process> pipeline;
    private final Job job;
    private final Job.Subscription cancellation;

    public Producer(List<String> command, Job job) {
        this.program = command.get(0);
        this.job = job;
        try {
            // Java closes a process's output when that process exits, which would silently cut off whatever its own
            // children still have to write. cat reads on until the last of them is done.
            this.pipeline = ProcessBuilder.startPipeline(List.of(
                    new ProcessBuilder(command).redirectInput(Redirect.INHERIT).redirectError(Redirect.INHERIT),
                    new ProcessBuilder("/bin/sh", "-c", "command -p cat").redirectError(Redirect.INHERIT)));
        } catch (IOException e) {
            throw Failure.failed(Subject.INPUT, e.getMessage() + ".", "Check that the program may be run.")
                    .because(e);
        }
        this.cancellation = job.onCancel(this::stop);
    }

    /** For failing before a name has been claimed. */
    public static void requireRunnable(String program) {
        Stream<Path> candidates = program.contains("/")
                ? Stream.of(Path.of(program))
                : Arrays.stream(System.getenv()
                                .getOrDefault("PATH", "/usr/bin:/bin")
                                .split(":", -1))
                        .map(folder -> Path.of(folder, program));
        if (candidates.noneMatch(file -> Files.isRegularFile(file) && Files.isExecutable(file))) {
            throw Failure.usage(
                    "There is no program named '%s' to run.".formatted(program.replaceFirst("(?s)\\s.*", " ...")),
                    "Check its spelling and PATH. Give each argument as a word of its own, or use sh -c.");
        }
    }

    public InputStream output() {
        return pipeline.get(1).getInputStream();
    }

    /** Waits for the end, and fails unless the command exited 0. */
    public void awaitSuccess() {
        for (Process process : pipeline) {
            int status = process.onExit().join().exitValue();
            job.checkCancelled();
            if (status != 0) {
                throw Failure.failed(
                        Subject.INPUT,
                        "%s exited with status %d, so its output is not a backup.".formatted(program, status),
                        "Put right what it reports, and try again.");
            }
        }
    }

    @Override
    public void close() {
        cancellation.close();
        stop();
    }

    private void stop() {
        List<ProcessHandle> alive = pipeline.stream()
                .filter(Process::isAlive)
                .flatMap(process -> Stream.concat(Stream.of(process.toHandle()), process.descendants()))
                .toList();
        alive.forEach(ProcessHandle::destroy);
        awaitExit();
        alive.forEach(ProcessHandle::destroyForcibly);
        awaitExit();
    }

    private void awaitExit() {
        for (Process process : pipeline) {
            process.onExit()
                    .completeOnTimeout(process, GRACE.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        }
    }
}
