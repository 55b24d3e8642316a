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
import java.util.stream.Stream;

/**
 * Restores a database into a fresh server with default settings, beside the usual ways. Arguments, all optional: the
 * {@link Dataset} (2), the product (MYSQL or MARIADB), a mode, and the rounds (3).
 *
 * <ul>
 *   <li>{@code myloader}, the default: beside myloader, without and with the binary log.
 *   <li>{@code client}: beside {@code mysql < dump.sql}, which takes long and runs once.
 *   <li>{@code hand}: beside the {@link HandRecipe}, and with {@code --tuning max}.
 * </ul>
 */
public final class RestoreBench {
    private static final double MOST_RSS_MB = 417;

    private final Dataset data;
    private final Product product;
    private final int rounds;
    private final Path folder = Scratch.folderOnDisk();

    private RestoreBench(Dataset data, Product product, int rounds) {
        this.data = data;
        this.product = product;
        this.rounds = rounds;
    }

    public static void main(String[] arguments) throws IOException {
        Dataset data = Dataset.parse(arguments.length > 0 ? arguments[0] : "2");
        Product product = arguments.length > 1 ? Product.valueOf(arguments[1]) : Product.MYSQL;
        String mode = arguments.length > 2 ? arguments[2] : "myloader";
        Report.heading("Restoring %s into %s".formatted(data, product));
        RestoreBench bench = new RestoreBench(data, product, arguments.length > 3 ? Integer.parseInt(arguments[3]) : 3);
        switch (mode) {
            case "myloader" -> bench.raceMyloader();
            case "client" -> bench.raceClient();
            case "hand" -> bench.raceHandRecipe();
            default -> throw new IllegalArgumentException("The mode is myloader, client or hand, not " + mode);
        }
    }

    private void raceMyloader() {
        Path theirs = folder.resolve("mydumper");
        Loads loads;
        try (DatabaseServer source = data.server(product)) {
            loads = backUp(source);
            Mydumper.dump(source, data.schema(), theirs)
                    .timeout(Duration.ofHours(1))
                    .succeed();
        }
        // A MariaDB with default settings has no binary log.
        for (boolean logged : product.isMariaDb() ? List.of(false) : List.of(false, true)) {
            String how = logged ? ", logged" : "";
            List<String> options = logged ? List.of("--binlog", "on") : List.of();
            List<Measurement> peer = new ArrayList<>();
            List<Measurement> runs = new ArrayList<>();
            for (int round = 0; round < rounds; round++) {
                peer.add(loads.run(Mydumper.LOADER + how, fresh(), target -> Mydumper.load(target, theirs, logged)));
                runs.add(loads.run("lifeboat restore" + how, fresh(), target -> restore(target, options)));
            }
            Measurement ours = Measurement.median(runs);
            Report.atLeast(
                    "times as fast as myloader" + how,
                    ours.timesAsFastAs(Measurement.median(peer)),
                    product.isMariaDb() ? 1.5 : logged ? 1.6 : 2.2);
            Report.atMost("RSS in MB", ours.rssMb(), MOST_RSS_MB);
        }
    }

    private void raceClient() {
        Path dump = folder.resolve("dump.sql");
        Loads loads;
        try (DatabaseServer source = data.server(product)) {
            loads = backUp(source);
            ImportBench.mysqldump(source, data, dump);
        }
        Measurement client = ImportBench.client(loads, dump, product);
        Report.ratio("times as fast as the client", ours(loads).timesAsFastAs(client));
        if (!product.isMariaDb()) {
            Report.ratio(
                    "the same logged, as the client's load is",
                    ours(loads, "--binlog", "on").timesAsFastAs(client));
        }
        Report.ratio(
                "the same for import", ImportBench.ours(loads, dump, product).timesAsFastAs(client));
    }

    private void raceHandRecipe() throws IOException {
        Path files = Files.createDirectory(folder.resolve("files"));
        Loads loads;
        HandRecipe recipe;
        try (DatabaseServer source = data.server(product, "--secure-file-priv=" + files)) {
            loads = backUp(source);
            recipe = new HandRecipe(source, data.schema(), files);
        }
        Measurement hand = loads.run("the hand recipe", recipe.target(product), recipe::load);
        Report.atLeast("times as fast as the hand recipe", ours(loads).timesAsFastAs(hand), 1.75);
        if (!product.isMariaDb()) {
            Report.ratio(
                    "the same with --tuning max", ours(loads, "--tuning", "max").timesAsFastAs(hand));
        }
    }

    private Measurement ours(Loads loads, String... options) {
        String name = "lifeboat restore " + String.join(" ", options);
        return Measurement.median(Stream.generate(
                        () -> loads.run(name.strip(), fresh(), target -> restore(target, List.of(options))))
                .limit(rounds)
                .toList());
    }

    private Loads backUp(DatabaseServer source) {
        Lifeboat.asShipped("backup", "-r", folder.resolve("repo"), source)
                .timeout(Duration.ofHours(1))
                .succeed();
        return new Loads(data, source);
    }

    private Command restore(DatabaseServer target, List<String> options) {
        return Lifeboat.asShipped("restore", "-r", folder.resolve("repo"), "latest", target, options);
    }

    private DatabaseServer fresh() {
        return DatabaseServer.startOnDisk(product);
    }
}
