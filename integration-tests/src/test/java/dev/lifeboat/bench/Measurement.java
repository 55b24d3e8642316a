package dev.lifeboat.bench;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** A whole process, from launch to exit. {@code rssMb} is the peak of its largest process, in millions of bytes. */
record Measurement(double seconds, double cpuSeconds, double rssMb) {
    /** Runs the command under GNU time, and fails unless it exits 0. */
    static Measurement of(Command command) {
        Path time = Tools.program(System.getProperty("os.name").startsWith("Mac") ? "gtime" : "time");
        Path figures = Scratch.folder().resolve("time");
        command.asShipped()
                .under(time, "-f", "%e %U %S %M", "-o", figures)
                .timeout(Duration.ofHours(2))
                .succeed();
        try {
            String[] fields = Files.readString(figures).strip().split(" ", -1);
            return new Measurement(
                    Double.parseDouble(fields[0]),
                    Double.parseDouble(fields[1]) + Double.parseDouble(fields[2]),
                    Long.parseLong(fields[3]) * 1024 / 1e6);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The median times, and the highest memory of any run. */
    static Measurement median(List<Measurement> runs) {
        return new Measurement(
                middle(runs, Measurement::seconds),
                middle(runs, Measurement::cpuSeconds),
                runs.stream().mapToDouble(Measurement::rssMb).max().orElseThrow());
    }

    double timesAsFastAs(Measurement other) {
        return other.seconds / seconds;
    }

    private static double middle(List<Measurement> runs, ToDoubleFunction<Measurement> figure) {
        return runs.stream().mapToDouble(figure).sorted().toArray()[runs.size() / 2];
    }
}
