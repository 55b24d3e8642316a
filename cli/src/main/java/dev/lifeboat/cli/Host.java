package dev.lifeboat.cli;

import dev.lifeboat.core.job.Failure;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;

/**
 * What the process takes from its surroundings. Tests supply their own.
 *
 * @param out unbuffered and, unlike {@code System.out}, throws when a write fails
 * @param terminal whether {@code err} is a terminal that can redraw a line
 */
record Host(OutputStream out, PrintStream err, boolean terminal, Map<String, String> environment, Clock clock) {
    static Host system() {
        return new Host(
                new FileOutputStream(FileDescriptor.out),
                new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8),
                !"dumb".equals(System.getenv("TERM")) && standardErrorIsTerminal(),
                System.getenv(),
                Clock.systemUTC());
    }

    /** Standard input, unbuffered. Only the launcher can tell that there was none. */
    static FileInputStream standardInput() {
        if (Boolean.getBoolean("lifeboat.stdin.closed")) {
            throw Failure.usage(
                    "Standard input is closed, so there is nothing to read.",
                    "Pipe the data in, or redirect a file with <.");
        }
        return new FileInputStream(FileDescriptor.in);
    }

    // System.console() speaks for standard input and output, which are pipes in `put` and `get`.
    private static boolean standardErrorIsTerminal() {
        Path descriptor = Path.of("/proc/self/fd/2");
        try {
            if (Files.isSymbolicLink(descriptor)) {
                String device = Files.readSymbolicLink(descriptor).toString();
                return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
            }
            ProcessBuilder test = new ProcessBuilder("/bin/sh", "-c", "test -t 2");
            return test.redirectError(ProcessBuilder.Redirect.INHERIT).start().waitFor() == 0;
        } catch (IOException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
