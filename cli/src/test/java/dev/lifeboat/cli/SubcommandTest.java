package dev.lifeboat.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

class SubcommandTest {
    record Report(String name, Instant finished, Duration took, Secret password) {}

    @Command(name = "try")
    static final class Try extends Subcommand<Report> {
        @Option(names = "--name")
        String name = "monday";

        @Option(names = "--damaged")
        boolean damaged;

        @Option(names = "--output")
        Output output = Output.SUMMARY;

        private final Consumer<Job> work;

        Try(Consumer<Job> work) {
            this.work = work;
        }

        @Override
        Report run(Job job) {
            work.accept(job);
            return new Report(name, Instant.EPOCH, Duration.ofMillis(1500), new Secret("hunter2"));
        }

        @Override
        void print(Report report, PrintWriter out) {
            out.println("Stored " + report.name());
        }

        @Override
        Optional<Failure> verdict(Report report) {
            return damaged
                    ? Optional.of(Failure.damaged(Subject.STORAGE, "A chunk is missing.", "Use a copy."))
                    : Optional.empty();
        }

        @Override
        Output output() {
            return output;
        }
    }

    private final TestHost host = new TestHost();

    @ParameterizedTest
    @CsvSource({"FAILED,1", "USAGE,2", "DAMAGED,4", "REFUSED,5", "UNREACHABLE,6", "CANCELLED,130"})
    void eachKindOfFailureHasItsExitCode(Failure.Kind kind, int exitCode) {
        assertThat(host.runOnly(failing(new Failure(kind, "It broke.", "Mend it.", null)), "try"))
                .isEqualTo(exitCode);
        assertThat(host.err()).isEqualTo("Error: It broke.\nMend it.\n");
        assertThat(host.out()).isEmpty();
    }

    @Test
    void stackTraceNeedsVerbose() {
        assertThat(host.runOnly(failing(new IllegalStateException("odd")), "try"))
                .isEqualTo(1);
        assertThat(host.err()).contains("odd", "--verbose").doesNotContain("\tat ");
        host.runOnly(failing(new IllegalStateException("odd")), "try", "--verbose");
        assertThat(host.err()).contains("\tat ");
    }

    @Test
    void omissionIsNamedEvenWhenQuiet() throws IOException {
        Try command = new Try(job -> job.omit("shop.log", "its engine holds no rows"));
        assertThat(host.runOnly(command, "try", "--quiet", "--json")).isEqualTo(3);
        assertThat(host.err()).contains("shop.log: its engine holds no rows");
        assertThat(host.json().at("/omissions/0/object").asText()).isEqualTo("shop.log");
    }

    @Test
    void quietPrintsNothingOnSuccessButAnAnswer() {
        Consumer<Job> chatty = job -> {
            job.phase("Working", 1);
            job.note("Nearly there.");
        };
        assertThat(host.runOnly(new Try(chatty), "try", "--quiet")).isZero();
        assertThat(host.out() + host.err()).isEmpty();
        host.runOnly(new Try(chatty), "try", "--quiet", "--output", "answer");
        assertThat(host.out()).isEqualTo("Stored monday\n");
    }

    @Test
    void jsonHoldsTheResultAndTheFailureButNoSecret() throws IOException {
        assertThat(host.runOnly(new Try(job -> {}), "try", "--json", "--damaged"))
                .isEqualTo(4);
        assertThat(host.json().get("finished").asText()).isEqualTo("1970-01-01T00:00:00Z");
        assertThat(host.json().get("took").asDouble()).isEqualTo(1.5);
        assertThat(host.json().at("/error/remedy").asText()).isEqualTo("Use a copy.");
        assertThat(host.json().at("/error/exitCode").asInt()).isEqualTo(4);
        assertThat(host.out()).doesNotContain("hunter2");
    }

    @Test
    void nothingButDataReachesTheOutputOfADataCommand() {
        host.runOnly(new Try(job -> {}), "try", "--output", "data", "--json");
        assertThat(host.out()).isEmpty();
        assertThat(host.err()).contains("monday");
    }

    @Test
    void failedWriteOfTheResultFailsTheCommand() {
        OutputStream full = new OutputStream() {
            @Override
            public void write(int b) throws IOException {
                throw new IOException("No space left on device");
            }
        };
        assertThat(host.runWritingTo(full, new Try(job -> {}), "try")).isEqualTo(1);
        assertThat(host.err()).contains("standard output: No space left on device");
        assertThat(host.runWritingTo(full, new Try(job -> {}), "try", "--help")).isEqualTo(1);
    }

    @Test
    void namesStayText() {
        host.runOnly(new Try(job -> {}), "try", "--name", "@pom.xml");
        assertThat(host.out()).isEqualTo("Stored @pom.xml\n");
        host.runOnly(new Try(job -> {}), "try", "--name", "\033[2J");
        assertThat(host.out()).isEqualTo("Stored \\x1b[2J\n");
    }

    private static Try failing(RuntimeException thrown) {
        return new Try(job -> {
            throw thrown;
        });
    }
}
