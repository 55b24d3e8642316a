package dev.lifeboat.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Asks on standard error, and reads the answers from standard input. */
final class Questions {
    private final Host host;
    private final boolean takeDefaults;
    private final Job job;
    private final Supplier<BufferedReader> input =
            Suppliers.memoize(() -> new BufferedReader(new InputStreamReader(Host.standardInput(), UTF_8)));

    Questions(Host host, boolean takeDefaults, Job job) {
        this.host = host;
        this.takeDefaults = takeDefaults;
        this.job = job;
    }

    /** Empty if the user takes the default, which {@code usual} describes. */
    Optional<String> ask(String question, String usual) {
        if (takeDefaults) {
            return Optional.empty();
        }
        host.err().print(question + (usual.isEmpty() ? " " : " [" + usual + "] "));
        host.err().flush();
        // A blocked read could not be cancelled.
        CompletableFuture<Optional<String>> line = CompletableFuture.supplyAsync(this::readLine, task -> {
            Thread reader = new Thread(task, "question");
            reader.setDaemon(true);
            reader.start();
        });
        while (!line.isDone()) {
            job.sleep(Duration.ofMillis(20));
        }
        String answer = line.exceptionally(unreadable -> Optional.empty())
                .join()
                .orElseThrow(() -> Failure.usage(
                        "The input ended before this was answered: " + question,
                        "Run it on a terminal, or give --yes to take the defaults."));
        return Optional.of(answer.strip()).filter(text -> !text.isEmpty());
    }

    boolean confirm(String question, boolean usual) {
        while (true) {
            String answer = ask(question, usual ? "Y/n" : "y/N").orElse(usual ? "y" : "n");
            if (answer.matches("(?i)y|yes|n|no")) {
                return answer.matches("(?i)y.*");
            }
        }
    }

    private Optional<String> readLine() {
        try {
            return Optional.ofNullable(input.get().readLine());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
