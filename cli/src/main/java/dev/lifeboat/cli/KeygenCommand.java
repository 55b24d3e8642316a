package dev.lifeboat.cli;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.Keygen;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "keygen", description = "Make an age key pair for encrypted backups.")
final class KeygenCommand extends Subcommand<Keygen.Result> {
    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            order = 10,
            description = "Write the private key to this new file, and print the public key. Default: print both.")
    @Nullable
    Path file;

    @Override
    Keygen.Result run(Job job) {
        Keygen.Result key = Keygen.run(Optional.ofNullable(file), job);
        job.note(
                "Back up with --recipient %s. Keep the private key off this host, in two places: nothing can be restored without it."
                        .formatted(key.recipient()));
        return key;
    }

    @Override
    Output output() {
        return Output.ANSWER;
    }

    @Override
    void print(Keygen.Result key, PrintWriter out) {
        out.print(key.identity() == null ? key.recipient() + "\n" : key.identity());
    }
}
