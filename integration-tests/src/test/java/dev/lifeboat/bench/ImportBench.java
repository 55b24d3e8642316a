package dev.lifeboat.bench;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/**
 * Loads an ordinary mysqldump file of the films database into a fresh server with default settings, beside the vendor's
 * client. Arguments, all optional: the scale (4), the product (MYSQL or MARIADB), and {@code ours} to leave the client out
 * or {@code myloader} to load mydumper's folder instead, beside myloader.
 */
public final class ImportBench {
    private static final double TIMES_AS_FAST = 6;
    private static final double MOST_RSS_MB = 417;

    private ImportBench() {}

    public static void main(String[] arguments) {
        double scale = arguments.length > 0 ? Double.parseDouble(arguments[0]) : 4;
        Product product = arguments.length > 1 ? Product.valueOf(arguments[1]) : Product.MYSQL;
        Report.heading("Importing a dump of films at scale %s into %s".formatted(scale, product));
        String mode = arguments.length > 2 ? arguments[2] : "all";
        if (mode.equals("myloader")) {
            besideMyloader(product, scale);
            return;
        }
        Path dump = Scratch.folderOnDisk().resolve("films.sql");
        List<String> fingerprint;
        try (DatabaseServer source = Films.server(product, scale)) {
            source.client("mysqldump", "--single-transaction", "--databases", "films")
                    .stdout(dump)
                    .timeout(Duration.ofHours(1))
                    .succeed();
            fingerprint = source.fingerprint("films");
        }
        if (mode.equals("ours")) {
            ours(dump, fingerprint, product);
        } else {
            Measurement client =
                    run("mysql < dump.sql", target -> target.client("mysql").stdin(dump), fingerprint, product);
            beside(dump, client, fingerprint, product);
        }
    }

    /** For a benchmark that has already measured the client on this dump, which takes far longer than the import. */
    static void beside(Path dump, Measurement client, List<String> fingerprint, Product product) {
        Measurement ours = ours(dump, fingerprint, product);
        Report.atLeast("import, times as fast as the mysql client", ours.timesAsFastAs(client), TIMES_AS_FAST);
    }

    private static void besideMyloader(Product product, double scale) {
        Path folder = Scratch.folderOnDisk().resolve("mydumper");
        List<String> fingerprint;
        try (DatabaseServer source = Films.server(product, scale)) {
            Mydumper.dump(source, "films", folder).timeout(Duration.ofHours(1)).succeed();
            fingerprint = source.fingerprint("films");
        }
        Measurement peer = run(Mydumper.LOADER, target -> Mydumper.load(target, folder, false), fingerprint, product);
        Report.atLeast(
                "times as fast as myloader", ours(folder, fingerprint, product).timesAsFastAs(peer), 1);
    }

    private static Measurement ours(Path dump, List<String> fingerprint, Product product) {
        Measurement ours = run(
                "lifeboat import " + dump.getFileName(),
                target -> Lifeboat.asShipped("import", dump, target),
                fingerprint,
                product);
        Report.atMost("import, RSS in MB", ours.rssMb(), MOST_RSS_MB);
        return ours;
    }

    private static Measurement run(
            String contender, Function<DatabaseServer, Command> command, List<String> fingerprint, Product product) {
        try (DatabaseServer target = DatabaseServer.startOnDisk(product)) {
            Measurement run = Measurement.of(command.apply(target));
            Duration cpu = target.process().process().info().totalCpuDuration().orElse(Duration.ZERO);
            Report.row("%s (server CPU %d s)".formatted(contender, cpu.toSeconds()), run);
            if (!target.fingerprint("films").equals(fingerprint)) {
                throw new AssertionError("What " + contender + " loaded differs from the source");
            }
            return run;
        }
    }
}
