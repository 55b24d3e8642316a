package dev.lifeboat.core.config;

import dev.lifeboat.core.io.TextFiles;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Where a secret is to be found. It is fetched only when needed. */
public sealed interface SecretSource {
    Secret fetch(Map<String, String> environment, Job job);

    /** Typed by the user. {@link ConfigEditor} never saves it. */
    record Given(Secret secret) implements SecretSource {
        @Override
        public Secret fetch(Map<String, String> environment, Job job) {
            return secret;
        }
    }

    record Variable(String name) implements SecretSource {
        @Override
        public Secret fetch(Map<String, String> environment, Job job) {
            String value = environment.get(name);
            if (value == null) {
                throw Failure.usage(
                        "The environment variable %s, which the configuration names, is not set.".formatted(name),
                        "Set it. Cron and systemd do not read your shell's variables.");
            }
            return new Secret(value);
        }
    }

    /** The file's content, less the line ending that an editor adds. */
    record File(Path path) implements SecretSource {
        @Override
        public Secret fetch(Map<String, String> environment, Job job) {
            return Secrets.fromText(TextFiles.read(path), path.toString());
        }
    }

    /** What a program prints, less its last line ending. It must exit 0. */
    record Command(List<String> words) implements SecretSource {
        public Command {
            words = List.copyOf(words);
            if (words.isEmpty()) {
                throw Failure.usage("The command for a secret is empty.", "Name a program that prints the secret.");
            }
        }

        public static Command shell(String line) {
            return new Command(List.of("/bin/sh", "-c", line));
        }

        @Override
        public Secret fetch(Map<String, String> environment, Job job) {
            return Secrets.fromCommand(words, job);
        }

        /** Without the arguments, where a careless command may hold the secret itself. */
        @Override
        public String toString() {
            return "Command[" + words.get(0) + "]";
        }
    }
}
