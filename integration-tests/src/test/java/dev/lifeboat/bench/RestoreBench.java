package dev.lifeboat.bench;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Restores the films database into a fresh server with default settings, beside the usual ways. Arguments, all optional:
 * the scale (4), the product (MYSQL or MARIADB), and a mode.
 *
 * <ul>
 *   <li>{@code all}: every contender.
 *   <li>{@code quick}: without the mysql client, which takes the longest.
 *   <li>{@code ours}: Lifeboat alone.
 *   <li>{@code myloader}: beside myloader, without and with the binary log. A fourth argument gives the rounds (3).
 *   <li>{@code settings}: what each setting is worth, on MySQL. Scale 1 is enough.
 * </ul>
 */
public final class RestoreBench {
    private static final double MOST_RSS_MB = 417;
    /** What {@code --tuning auto} gives an empty MySQL, as server options. A later option beats an earlier one. */
    private static final List<String> TUNED = List.of(
            "--local-infile=1",
            "--skip-log-bin",
            "--innodb-buffer-pool-size=2G",
            "--innodb-redo-log-capacity=2G",
            "--innodb-io-capacity-max=20000",
            "--innodb-io-capacity=10000",
            "--innodb-flush-log-at-trx-commit=2",
            "--innodb-log-writer-threads=OFF",
            "--innodb-ddl-buffer-size=16M",
            "--innodb-ddl-threads=4",
            "--innodb-parallel-read-threads=1");

    private static final List<String> ONE_CHANGE = List.of(
            "--local-infile=0",
            "--log-bin=binlog",
            "--innodb-buffer-pool-size=128M",
            "--innodb-redo-log-capacity=100M",
            "--innodb-io-capacity=200",
            "--innodb-flush-log-at-trx-commit=1",
            "--innodb-log-writer-threads=ON",
            "--innodb-adaptive-hash-index=ON",
            "--innodb-doublewrite=OFF",
            "--innodb-ddl-buffer-size=1M",
            "--innodb-ddl-buffer-size=256M",
            "--innodb-ddl-threads=1",
            "--innodb-parallel-read-threads=4");

    private final Product product;
    private final Path folder = Scratch.folderOnDisk();
    private List<String> fingerprint = List.of();

    private RestoreBench(Product product) {
        this.product = product;
    }

    public static void main(String[] arguments) throws IOException {
        double scale = arguments.length > 0 ? Double.parseDouble(arguments[0]) : 4;
        Product product = arguments.length > 1 ? Product.valueOf(arguments[1]) : Product.MYSQL;
        String mode = arguments.length > 2 ? arguments[2] : "all";
        Report.heading("Restoring films at scale %s into %s".formatted(scale, product));
        RestoreBench bench = new RestoreBench(product);
        switch (mode) {
            case "all", "quick", "ours" -> bench.race(scale, !mode.equals("ours"), mode.equals("all"));
            case "myloader" -> bench.raceMyloader(scale, arguments.length > 3 ? Integer.parseInt(arguments[3]) : 3);
            case "settings" -> bench.compareSettings(scale);
            default ->
                throw new IllegalArgumentException("The mode is all, quick, ours, myloader or settings, not " + mode);
        }
    }

    private void race(double scale, boolean byHand, boolean byClient) throws IOException {
        Path dump = folder.resolve("films.sql");
        Path files = Files.createDirectory(folder.resolve("files"));
        HandRecipe recipe;
        try (DatabaseServer source = Films.server(product, scale, "--secure-file-priv=" + files)) {
            backUp(source, "default");
            recipe = byHand ? new HandRecipe(source, files) : null;
            if (byClient) {
                source.client("mysqldump", "--single-transaction", "--databases", "films")
                        .stdout(dump)
                        .succeed();
            }
        }
        Measurement ours = run("lifeboat restore", fresh(), target -> restore(target, "default"));
        Measurement max = product.isMariaDb()
                ? ours
                : run(
                        "lifeboat restore --tuning max",
                        fresh(),
                        target -> restore(target, "default", "--tuning", "max"));
        Report.atMost("RSS in MB", Math.max(ours.rssMb(), max.rssMb()), MOST_RSS_MB);
        if (recipe != null) {
            Measurement hand = run("the hand recipe", recipe.target(product), recipe::load);
            Report.atLeast("times as fast as the hand recipe", ours.timesAsFastAs(hand), 1.75);
        }
        if (byClient) {
            Measurement client = run(
                    "mysql < dump.sql",
                    fresh(),
                    target -> target.client("mysql").stdin(dump));
            Report.atLeast("times as fast as the mysql client", ours.timesAsFastAs(client), 9);
            if (!product.isMariaDb()) {
                Report.atLeast("the same with --tuning max", max.timesAsFastAs(client), 11);
            }
            ImportBench.beside(dump, client, fingerprint, product);
        }
    }

    private void raceMyloader(double scale, int rounds) {
        Path theirs = folder.resolve("mydumper");
        try (DatabaseServer source = Films.server(product, scale)) {
            backUp(source, "default");
            Mydumper.dump(source, "films", theirs).timeout(Duration.ofHours(1)).succeed();
        }
        // A MariaDB with default settings has no binary log.
        for (boolean logged : product.isMariaDb() ? List.of(false) : List.of(false, true)) {
            String how = logged ? ", logged" : "";
            List<String> options = logged ? List.of("--binlog", "on") : List.of();
            List<Measurement> peer = new ArrayList<>();
            List<Measurement> ours = new ArrayList<>();
            for (int round = 0; round < rounds; round++) {
                peer.add(run(Mydumper.LOADER + how, fresh(), target -> Mydumper.load(target, theirs, logged)));
                ours.add(run("lifeboat restore" + how, fresh(), target -> restore(target, "default", options)));
            }
            Report.atLeast(
                    "times as fast as myloader" + how,
                    Measurement.median(ours).timesAsFastAs(Measurement.median(peer)),
                    product.isMariaDb() ? 1.5 : logged ? 1.6 : 2.2);
        }
    }

    private void compareSettings(double scale) {
        try (DatabaseServer source = Films.server(product, scale)) {
            backUp(source, "default");
            backUp(source, "small", "--chunk-size", "1M");
        }
        Function<DatabaseServer, Command> untuned = target -> restore(target, "default", "--tuning", "none");
        run("every setting", tuned(), untuned);
        for (String change : ONE_CHANGE) {
            run("but " + change.substring(2), tuned(change), untuned);
        }
        run("but 1 MiB chunks", tuned(), target -> restore(target, "small", "--tuning", "none"));
        for (int threads : List.of(1, 4)) {
            run(
                    "but --threads " + threads,
                    tuned(),
                    target -> untuned.apply(target).with("--threads", threads));
        }
        run("every setting, again", tuned(), untuned);
    }

    private void backUp(DatabaseServer source, String name, Object... options) {
        Lifeboat.asShipped("backup", "-r", folder.resolve("repo"), source, "--name", name)
                .with(options)
                .timeout(Duration.ofHours(1))
                .succeed();
        if (fingerprint.isEmpty()) {
            fingerprint = source.fingerprint("films");
        }
    }

    private Command restore(DatabaseServer target, String name, Object... options) {
        return Lifeboat.asShipped("restore", "-r", folder.resolve("repo"), name, target)
                .with(options);
    }

    private DatabaseServer fresh() {
        return DatabaseServer.startOnDisk(product);
    }

    private DatabaseServer tuned(String... changes) {
        return DatabaseServer.startOnDisk(
                product, Stream.concat(TUNED.stream(), Stream.of(changes)).toArray(String[]::new));
    }

    private Measurement run(String contender, DatabaseServer target, Function<DatabaseServer, Command> command) {
        try (target) {
            Duration before = cpu(target);
            Measurement run = Measurement.of(command.apply(target));
            Report.row(
                    "%s (server CPU %.1f s)"
                            .formatted(contender, cpu(target).minus(before).toMillis() / 1000.0),
                    run);
            if (!target.fingerprint("films").equals(fingerprint)) {
                throw new AssertionError("What " + contender + " restored differs from the source");
            }
            return run;
        }
    }

    private static Duration cpu(DatabaseServer server) {
        return server.process().process().info().totalCpuDuration().orElse(Duration.ZERO);
    }
}
