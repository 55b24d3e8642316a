package dev.lifeboat.core.physical;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A program that works for a job. It does not outlive {@link #close()} or the job's cancellation. */
public final class Child implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Child.class);
    private static final int LINES_KEPT = 12;
    private static final Duration GRACE = Duration.ofSeconds(3);

    private final String program;
    private final List<Process> processes;
    private final Job job;
    private final Job.Subscription cancellation;
    private final Deque<String> lastLines = new ArrayDeque<>();
    private final CompletableFuture<Boolean> saidCompleted = new CompletableFuture<>();

    private Child(List<ProcessBuilder> pipeline, Job job) {
        this.program = pipeline.get(0).command().get(0);
        this.job = job;
        try {
            this.processes = ProcessBuilder.startPipeline(pipeline);
        } catch (IOException e) {
            throw Failure.failed(e.getMessage() + ".", "Check that the program is installed and may be run.")
                    .because(e);
        }
        this.cancellation = job.onCancel(this::stop);
    }

    /** Fails unless {@link #producer} would find the command's program. */
    public static void requireRunnable(String program) {
        Optional<Path> found = program.contains("/")
                ? Optional.of(Path.of(program)).filter(Child::isProgram)
                : find(List.of(program), Optional.empty());
        if (found.isEmpty()) {
            throw Failure.usage(
                    "There is no program named '%s' to run.".formatted(program),
                    "Check its spelling and PATH. Give each argument as a word of its own, or use sh -c.");
        }
    }

    /** A user's command, which shares our standard input and standard error. */
    public static Child producer(List<String> command, Job job) {
        ProcessBuilder producer = new ProcessBuilder(command)
                .redirectInput(ProcessBuilder.Redirect.INHERIT)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        // Java closes a process's output when that process exits, which would silently cut off whatever its own
        // children still have to write. cat reads on until the last of them is done.
        Child child = new Child(
                List.of(
                        producer,
                        new ProcessBuilder("/bin/sh", "-c", "command -p cat")
                                .redirectError(ProcessBuilder.Redirect.INHERIT)),
                job);
        child.saidCompleted.complete(true);
        return child;
    }

    /** xtrabackup or mariabackup. Its log goes to ours, and must say that it completed. */
    static Child vendor(List<String> command, boolean streams, Job job) {
        LOG.debug("Running {}", command.get(0));
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectInput(new File("/dev/null")).redirectErrorStream(!streams);
        // These would override the connection that we checked.
        builder.environment()
                .keySet()
                .removeAll(Set.of("MYSQL_PWD", "MYSQL_HOST", "MYSQL_TCP_PORT", "MYSQL_UNIX_PORT"));
        Child child = new Child(List.of(builder), job);
        Process process = child.processes.get(0);
        Thread reader = new Thread(
                () -> child.follow(streams ? process.getErrorStream() : process.getInputStream()), "vendor-log");
        reader.setDaemon(true);
        reader.start();
        return child;
    }

    static Optional<Path> find(List<String> names, Optional<Path> folder) {
        Stream<Path> onPath = Arrays.stream(
                        System.getenv().getOrDefault("PATH", "/usr/bin:/bin").split(":", -1))
                .map(Path::of);
        return Stream.concat(folder.stream(), onPath)
                .flatMap(place -> names.stream().map(name -> place.resolve(name).toAbsolutePath()))
                .filter(Child::isProgram)
                .findFirst();
    }

    public InputStream output() {
        return processes.get(processes.size() - 1).getInputStream();
    }

    /** Waits for the end, and fails unless the program succeeded. */
    public void awaitSuccess() {
        int status = await();
        if (status != 0) {
            throw failure("exited with status " + status);
        }
        if (!saidCompleted.join()) {
            throw failure("exited without saying that it had completed");
        }
    }

    /** Waits for the end, and gives the last lines of a vendor's log. */
    String awaitLog() {
        await();
        saidCompleted.join();
        return log();
    }

    @Override
    public void close() {
        cancellation.close();
        stop();
    }

    private int await() {
        int status = 0;
        try {
            for (Process process : processes) {
                int own = process.waitFor();
                status = status == 0 ? own : status;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.cancelled().because(e);
        }
        job.checkCancelled();
        return status;
    }

    private Failure failure(String how) {
        String log = awaitLog();
        return Failure.failed(
                "%s %s.%s".formatted(program, how, log.isEmpty() ? "" : " Its last words:\n" + log),
                "Put right what it reports, and try again.");
    }

    private void follow(InputStream log) {
        boolean completed = false;
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(log, UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                LOG.debug("{}", line);
                completed |= line.stripTrailing().endsWith("completed OK!");
                remember(line);
            }
        } catch (IOException e) {
            LOG.debug("The log of {} broke off", program, e);
        } finally {
            saidCompleted.complete(completed);
        }
    }

    private synchronized void remember(String line) {
        lastLines.add("  " + line);
        if (lastLines.size() > LINES_KEPT) {
            lastLines.remove();
        }
    }

    private synchronized String log() {
        return String.join("\n", lastLines);
    }

    private void stop() {
        List<ProcessHandle> alive = processes.stream()
                .filter(Process::isAlive)
                .flatMap(process -> Stream.concat(Stream.of(process.toHandle()), process.descendants()))
                .toList();
        alive.forEach(ProcessHandle::destroy);
        awaitExit();
        alive.forEach(ProcessHandle::destroyForcibly);
        awaitExit();
    }

    private void awaitExit() {
        for (Process process : processes) {
            process.onExit()
                    .completeOnTimeout(process, GRACE.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        }
    }

    private static boolean isProgram(Path file) {
        return Files.isRegularFile(file) && Files.isExecutable(file);
    }
}
