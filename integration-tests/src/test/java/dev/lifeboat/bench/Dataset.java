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

/** The benchmark database. Generating it takes minutes, so each product and scale is kept with the tools. */
final class Films {
    private Films() {}

    /** A server of the caller's own that holds the schema {@code films}. */
    static DatabaseServer server(Product product, double scale, String... options) {
        Path copy = Scratch.folderOnDisk().resolve("data");
        Command.of("cp", "-R", generated(product, scale), copy).succeed();
        return DatabaseServer.open(product, copy, options);
    }

    private static Path generated(Product product, double scale) {
        try {
            Path script = Tools.data("films.sql");
            Path kept = Tools.HOME.resolve(
                    "datadirs/films-%s-%s-%08x".formatted(product, scale, Arrays.hashCode(Files.readAllBytes(script))));
            if (Files.exists(kept)) {
                return kept;
            }
            try (DatabaseServer server = DatabaseServer.startOnDisk(
                    product, "--skip-log-bin", "--innodb-buffer-pool-size=3G", "--innodb-doublewrite=0")) {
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
