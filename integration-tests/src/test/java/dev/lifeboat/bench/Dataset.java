package dev.lifeboat.bench;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;

/**
 * A benchmark database, made by the script that has its schema's name. Generating one takes minutes, so each is kept with
 * the tools.
 */
record Dataset(String schema, double scale) {
    static Dataset films(double scale) {
        return new Dataset("films", scale);
    }

    /** A scale of films, such as {@code 2}, or another schema with its scale, such as {@code events:1}. */
    static Dataset parse(String argument) {
        String[] parts = argument.split(":", 2);
        return parts.length == 1
                ? films(Double.parseDouble(argument))
                : new Dataset(parts[0], Double.parseDouble(parts[1]));
    }

    Dataset aTenth() {
        return new Dataset(schema, scale / 10);
    }

    @Override
    public String toString() {
        return "%s at scale %s".formatted(schema, scale);
    }

    /** A server of the caller's own that holds the schema. */
    DatabaseServer server(Product product, String... options) {
        Path copy = Scratch.folderOnDisk().resolve("data");
        Command.of("cp", "-R", generated(product), copy).succeed();
        return DatabaseServer.open(product, copy, options);
    }

    private Path generated(Product product) {
        try {
            Path script = Tools.data(schema + ".sql");
            Path kept = Tools.HOME.resolve("datadirs/%s-%s-%s-%08x"
                    .formatted(schema, product, scale, Arrays.hashCode(Files.readAllBytes(script))));
            if (Files.exists(kept)) {
                return kept;
            }
            try (DatabaseServer server = DatabaseServer.startOnDisk(
                    product,
                    "--skip-log-bin",
                    "--innodb-buffer-pool-size=3G",
                    "--innodb-doublewrite=0",
                    "--innodb-flush-log-at-trx-commit=0")) {
                if (!product.isMariaDb()) {
                    server.execute("ALTER INSTANCE DISABLE INNODB REDO_LOG");
                }
                server.client("mysql", "--init-command=SET @scale=" + scale)
                        .stdin(script)
                        .timeout(Duration.ofHours(2))
                        .succeed();
                if (!product.isMariaDb()) {
                    server.execute("ALTER INSTANCE ENABLE INNODB REDO_LOG");
                }
                server.stop();
                Path arriving =
                        Files.createTempDirectory(kept.getParent(), "new").resolve("data");
                Command.of("mv", server.datadir(), arriving).succeed();
                Files.move(arriving, kept);
                Files.delete(arriving.getParent());
            }
            return kept;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
