package dev.lifeboat.bench;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Measures loads of one database, and holds each contender's first result against the source. */
final class Loads {
    private final String schema;
    private final List<String> fingerprint;
    private final Set<String> checked = new HashSet<>();

    Loads(Dataset data, DatabaseServer source) {
        this.schema = data.schema();
        this.fingerprint = source.fingerprint(schema);
    }

    static double cpuSeconds(DatabaseServer server) {
        Duration used = server.process().process().info().totalCpuDuration().orElseThrow();
        return used.toMillis() / 1000.0;
    }

    /** Closes the target. */
    Measurement run(String contender, DatabaseServer target, Function<DatabaseServer, Command> command) {
        try (target) {
            double before = cpuSeconds(target);
            Measurement run = Measurement.of(command.apply(target));
            Report.row("%s (server CPU %.1f s)".formatted(contender, cpuSeconds(target) - before), run);
            if (checked.add(contender) && !target.fingerprint(schema).equals(fingerprint)) {
                throw new AssertionError("What " + contender + " loaded differs from the source");
            }
            return run;
        }
    }
}
