package dev.lifeboat.cli;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Objects;

/** Asks on the terminal itself. {@link System#console()} is absent as soon as a dump is piped in or out. */
final class PasswordPrompt {
    private static final File TERMINAL = new File("/dev/tty");

    private PasswordPrompt() {}

    static Secret ask(Job job) {
        try (InputStream in = new FileInputStream(TERMINAL);
                OutputStream out = new FileOutputStream(TERMINAL)) {
            stty("-echo");
            try {
                out.write("Enter password: ".getBytes(StandardCharsets.UTF_8));
                // A terminal offers its input once the line is complete. A blocked read could not be cancelled.
                while (in.available() == 0) {
                    job.sleep(Duration.ofMillis(20));
                }
                String line = new BufferedReader(new InputStreamReader(in, StandardCharsets.UTF_8)).readLine();
                return new Secret(Objects.requireNonNullElse(line, ""));
            } finally {
                stty("echo");
                out.write('\n');
            }
        } catch (IOException e) {
            throw Failure.usage(
                            "There is no terminal on which to ask for the password.",
                            "Leave -p out, and put the password in ~/.my.cnf, MYSQL_PWD or a profile's password-file.")
                    .because(e);
        }
    }

    private static void stty(String setting) throws IOException {
        Process stty =
                new ProcessBuilder("stty", setting).redirectInput(TERMINAL).start();
        if (stty.onExit().join().exitValue() != 0) {
            throw new IOException("stty " + setting + " failed");
        }
    }
}
