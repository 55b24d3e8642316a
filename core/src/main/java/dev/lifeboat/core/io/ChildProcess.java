package dev.lifeboat.core.io;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A vendor's program at work. Cancelling the job or closing this kills it. The end of its messages is kept. */
public final class ChildProcess implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ChildProcess.class);
    private static final int KEPT_LINES = 200;
    private static final int SHOWN_LINES = 8;
    private static final int LONGEST_LINE = 500;
    private static final Pattern SECRET_OPTION =
            Pattern.compile("(--[\\w-]*(transition[-_]key|encrypt[-_]key|filekey|password)=).+");
    private static final Pattern HIDDEN_VARIABLES = Pattern.compile("(MYSQL|MARIADB|LIBMYSQL|AWS|LIFEBOAT)_.*");

    /**
     * Runs its arguments, and watches its own input: a line there is a signal to pass on, and the end of it, which comes
     * however Lifeboat dies, kills the program.
     */
    private static final String TETHER = """
            trap '' INT HUP
            exec 3<&0
            "$@" </dev/null 3<&- &
            child=$!
            { while read -r signal; do kill -s "$signal" "$child"; done; kill -s KILL "$child"; } <&3 >/dev/null 2>&1 &
            watcher=$!
            wait "$child" 2>/dev/null
            status=$?
            kill -s KILL "$watcher" 2>/dev/null
            exit "$status"
            """;

    private final String name;
    private final Process process;
    private final boolean tethered;
    private final Job job;
    private final Deque<String> messages = new ArrayDeque<>();
    private final Thread listener;
    private final Job.Subscription cancellation;

    private ChildProcess(String name, Process process, boolean tethered, InputStream messageStream, Job job) {
        this.name = name;
        this.process = process;
        this.tethered = tethered;
        this.job = job;
        this.listener = new Thread(() -> listen(messageStream), name + "-messages");
        listener.setDaemon(true);
        listener.start();
        this.cancellation = job.onCancel(this::kill);
    }

    /** A program whose {@link #output()} is data. It never outlives Lifeboat, even after {@code kill -9}. */
    public static ChildProcess producing(List<String> command, Job job) {
        return start(command, Map.of(), true, false, job);
    }

    /** The same for a program that writes only messages. */
    public static ChildProcess working(List<String> command, Job job) {
        return working(command, Map.of(), job);
    }

    /** The same, with more in its environment. */
    public static ChildProcess working(List<String> command, Map<String, String> variables, Job job) {
        return start(command, variables, true, true, job);
    }

    /** A program that reads {@link #input()} to its end, and writes data to {@link #output()}. */
    public static ChildProcess filtering(List<String> command, Job job) {
        return start(command, Map.of(), false, false, job);
    }

    /** Runs a program to its end, and returns its last messages. Fails unless it exits 0. */
    public static String run(List<String> command, String remedy, Job job) {
        try (ChildProcess child = working(command, job)) {
            child.succeed(remedy);
            return String.join("\n", child.messages());
        }
    }

    public OutputStream input() {
        return process.getOutputStream();
    }

    public InputStream output() {
        return process.getInputStream();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Its last 200 lines of messages, with earlier errors in place of the first of them. */
    public synchronized List<String> messages() {
        return List.copyOf(messages);
    }

    /** Waits for the end, and returns the exit status. */
    public int await() {
        try {
            int status = process.waitFor();
            listener.join(TimeUnit.SECONDS.toMillis(5));
            job.checkCancelled();
            return status;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.cancelled().because(e);
        }
    }

    /** Waits for the end, and fails in the program's own last words unless it exits 0. */
    public void succeed(String remedy) {
        int status = await();
        if (status != 0) {
            throw failure("failed with exit status " + status, remedy);
        }
    }

    /** A failure that says "NAME {@code what}", followed by the program's errors or else its last messages. */
    public Failure failure(String what, String remedy) {
        List<String> all = messages();
        List<String> errors =
                all.stream().filter(line -> line.contains("ERROR")).toList();
        List<String> shown = errors.isEmpty() ? all : errors;
        String words = shown.stream()
                .skip(Math.max(0, shown.size() - SHOWN_LINES))
                .map(line -> "\n  " + line)
                .collect(Collectors.joining());
        return Failure.failed(Subject.OTHER, name + " " + what + (words.isEmpty() ? "." : ":" + words), remedy);
    }

    /** Sends SIGTERM. */
    public void terminate() {
        if (!tethered) {
            process.toHandle().destroy();
            return;
        }
        try {
            input().write("TERM\n".getBytes(US_ASCII));
            input().flush();
        } catch (IOException e) {
            LOG.debug("{} has ended already", name, e);
        }
    }

    /** Sends SIGKILL, also to whatever the program started. */
    public void kill() {
        // The tether and its watcher are spared: they kill the program, and wait until it has let go of its files.
        Stream<ProcessHandle> programs = tethered ? process.children() : Stream.of(process.toHandle());
        List<ProcessHandle> offspring =
                programs.flatMap(ProcessHandle::descendants).toList();
        try {
            if (tethered) {
                input().close();
            } else {
                process.toHandle().destroyForcibly();
            }
        } catch (IOException e) {
            LOG.debug("{} has ended already", name, e);
        }
        offspring.forEach(ProcessHandle::destroyForcibly);
    }

    @Override
    public void close() {
        cancellation.close();
        if (process.isAlive()) {
            kill();
        }
        process.onExit().join();
        process.destroy(); // Closes the pipes.
    }

    private static ChildProcess start(
            List<String> command, Map<String, String> variables, boolean tethered, boolean onlyMessages, Job job) {
        job.checkCancelled();
        List<String> words = new ArrayList<>(tethered ? List.of("/bin/sh", "-c", TETHER, "lifeboat") : List.of());
        words.addAll(command);
        ProcessBuilder builder = new ProcessBuilder(words).redirectErrorStream(onlyMessages);
        builder.environment().keySet().removeIf(HIDDEN_VARIABLES.asMatchPredicate());
        builder.environment().putAll(variables);
        // MySQL's programs read login paths even under --defaults-file, and those could lead to another server.
        builder.environment().put("MYSQL_TEST_LOGIN_FILE", "/dev/null/none");
        LOG.debug(
                "Running {}", command.stream().map(ChildProcess::withoutSecrets).toList());
        try {
            Process process = builder.start();
            String name = Path.of(command.get(0)).getFileName().toString();
            return new ChildProcess(
                    name, process, tethered, onlyMessages ? process.getInputStream() : process.getErrorStream(), job);
        } catch (IOException e) {
            throw Failure.failed(
                            Subject.OTHER,
                            "Could not run %s: %s.".formatted(command.get(0), IoErrors.innermost(e)),
                            "Check that it is installed.")
                    .because(e);
        }
    }

    private static String withoutSecrets(String text) {
        return SECRET_OPTION.matcher(text).replaceAll("$1*");
    }

    private void listen(InputStream stream) {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        try (stream) {
            for (int c = stream.read(); c >= 0; c = stream.read()) {
                if (c == '\n') {
                    keep(line);
                } else if (line.size() < LONGEST_LINE) {
                    line.write(c);
                }
            }
        } catch (IOException e) {
            LOG.debug("Lost the messages of {}", name, e);
        }
        keep(line);
    }

    private synchronized void keep(ByteArrayOutputStream line) {
        String text = withoutSecrets(line.toString(UTF_8).strip());
        line.reset();
        if (!text.isEmpty()) {
            if (messages.size() == KEPT_LINES) {
                // Errors stay longest: the dump of one bad page has more lines than are kept.
                messages.remove(messages.stream()
                        .filter(old -> !old.contains("ERROR"))
                        .findFirst()
                        .orElse(messages.getFirst()));
            }
            messages.addLast(text);
        }
    }
}
