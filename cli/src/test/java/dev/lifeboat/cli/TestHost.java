package dev.lifeboat.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs commands in this process, and keeps what they print. */
final class TestHost {
    final Map<String, String> environment = new HashMap<>();

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();

    int run(String... words) {
        return RootCommand.execute(new Arguments(List.of(words)), host(out));
    }

    int runOnly(Object command, String... words) {
        return runWritingTo(out, command, words);
    }

    int runWritingTo(OutputStream target, Object command, String... words) {
        Host host = host(target);
        return RootCommand.execute(RootCommand.model(List.of(command), host), List.of(words), host);
    }

    String out() {
        return out.toString(UTF_8);
    }

    String err() {
        return err.toString(UTF_8);
    }

    JsonNode json() throws IOException {
        return new ObjectMapper().readTree(out());
    }

    private Host host(OutputStream target) {
        out.reset();
        err.reset();
        return new Host(target, new PrintStream(err, true, UTF_8), false, environment, Clock.systemUTC());
    }
}
