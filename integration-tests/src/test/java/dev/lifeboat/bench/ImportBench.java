package dev.lifeboat.bench;

import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Scratch;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Loads an ordinary mysqldump file into a fresh server with default settings, beside the vendor's client. Arguments, all
 * optional: the {@link Dataset} (2), the product (MYSQL or MARIADB), and {@code myloader} to load mydumper's folder
 * instead, beside myloader.
 */
public final class ImportBench {
    private static final double MOST_RSS_MB = 417;

    private ImportBench() {}

    public static void main(String[] arguments) {
        Dataset data = Dataset.parse(arguments.length > 0 ? arguments[0] : "2");
        Product product = arguments.length > 1 ? Product.valueOf(arguments[1]) : Product.MYSQL;
        boolean myloader = arguments.length > 2 && arguments[2].equals("myloader");
        Report.heading("Importing a dump of %s into %s".formatted(data, product));
        Path dump = Scratch.folderOnDisk().resolve(myloader ? "mydumper" : "dump.sql");
        Loads loads;
        try (DatabaseServer source = data.server(product)) {
            if (myloader) {
                Mydumper.dump(source, data.schema(), dump)
                        .timeout(Duration.ofHours(1))
                        .succeed();
            } else {
                mysqldump(source, data, dump);
            }
            loads = new Loads(data, source);
        }
        Measurement peer = myloader
                ? loads.run(
                        Mydumper.LOADER,
                        DatabaseServer.startOnDisk(product),
                        target -> Mydumper.load(target, dump, false))
                : client(loads, dump, product);
        Report.ratio("times as fast", ours(loads, dump, product).timesAsFastAs(peer));
    }

    static void mysqldump(DatabaseServer source, Dataset data, Path dump) {
        source.client("mysqldump", "--single-transaction", "--databases", data.schema())
                .stdout(dump)
                .timeout(Duration.ofHours(1))
                .succeed();
    }

    static Measurement client(Loads loads, Path dump, Product product) {
        return loads.run(
                "mysql < dump.sql",
                DatabaseServer.startOnDisk(product),
                target -> target.client("mysql").stdin(dump));
    }

    static Measurement ours(Loads loads, Path dump, Product product) {
        Measurement ours = loads.run(
                "lifeboat import " + dump.getFileName(),
                DatabaseServer.startOnDisk(product),
                target -> Lifeboat.asShipped("import", dump, target));
        Report.atMost("import, RSS in MB", ours.rssMb(), MOST_RSS_MB);
        return ours;
    }
}
