package dev.lifeboat.bench;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Backs the films database up from MySQL to MinIO by CLONE, beside CLONE LOCAL and a pipe, at one scale and at a tenth of
 * it. Then it goes from the bucket to a server that answers, beside a logical restore. Arguments, all optional: the scale
 * (4), the number of rounds (3), and which of {@code backup} and {@code restore} to run.
 */
public final class PhysicalBench {
    private static final double MOST_RSS_MB = 417;
    private static final String LIFEBOAT = "lifeboat backup --physical";
    private static final String OVER_TLS = "the same over TCP and TLS";
    private static final String BY_HAND = "CLONE LOCAL, then tar | zstd | aws s3 cp";

    private static final String RECIPE = """
            "$1" --no-defaults --socket="$2" -u root -e "CLONE LOCAL DATA DIRECTORY '$3'"
            tar -C "$3" -cf - . | zstd -q -T0 | "$4" --endpoint-url "$AWS_ENDPOINT_URL" s3 cp --quiet - "$5"
            """;

    private final Minio minio;
    private final String bucket;
    private final Repo repo;
    private final Path folder = Scratch.folderOnDisk();

    private PhysicalBench(Minio minio) {
        this.minio = minio;
        this.bucket = minio.newBucket();
        this.repo = new Repo("s3://" + bucket + "/repo", minio.environment(minio.port()));
    }

    public static void main(String[] arguments) {
        double scale = arguments.length > 0 ? Double.parseDouble(arguments[0]) : 4;
        int rounds = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 3;
        List<String> parts =
                arguments.length > 2 ? List.of(arguments).subList(2, arguments.length) : List.of("backup", "restore");
        try (Minio minio = Minio.start()) {
            PhysicalBench bench = new PhysicalBench(minio);
            if (parts.contains("backup")) {
                try (DatabaseServer small = donor(scale / 10)) {
                    bench.backUp(small, scale / 10, rounds);
                }
            }
            try (DatabaseServer source = donor(scale)) {
                if (parts.contains("backup")) {
                    bench.backUp(source, scale, rounds);
                }
                if (parts.contains("restore")) {
                    bench.restore(source, scale);
                }
            }
        }
        System.exit(0);
    }

    private void backUp(DatabaseServer source, double scale, int rounds) {
        Report.heading("Backing up films at scale %s from MySQL to MinIO".formatted(scale));
        Path clone = folder.resolve("clone");
        Map<String, Supplier<Command>> contenders = new LinkedHashMap<>();
        contenders.put(
                BY_HAND,
                () -> Command.shell(RECIPE)
                        .with(
                                Product.MYSQL.program("mysql"),
                                source.socket(),
                                clone,
                                Tools.program("aws"),
                                "s3://" + bucket + "/clone.tar.zst")
                        .env(repo.environment()));
        contenders.put(
                LIFEBOAT,
                () -> Lifeboat.asShipped(
                        "backup", repo, "--no-defaults", "--socket", source.socket(), "--user=root", "--physical"));
        contenders.put(OVER_TLS, () -> Lifeboat.asShipped("backup", repo, source, "--physical"));
        long bytes = source.number("SELECT SUM(FILE_SIZE) FROM information_schema.INNODB_TABLESPACES");
        Map<String, Measurement> results = StreamBench.race(contenders, rounds, bytes, () -> {
            Scratch.delete(clone);
            StreamBench.empty(minio, bucket);
        });
        Report.atLeast("times as fast as by hand", results.get(LIFEBOAT).timesAsFastAs(results.get(BY_HAND)), 1.5);
        Report.atMost(
                "RSS, MB",
                Math.max(results.get(LIFEBOAT).rssMb(), results.get(OVER_TLS).rssMb()),
                MOST_RSS_MB);
    }

    private void restore(DatabaseServer source, double scale) {
        Report.heading("From MinIO to a server that answers, at scale " + scale);

        Lifeboat.asShipped("backup", repo, source, "--name=physical", "--physical")
                .succeed();
        Lifeboat.asShipped("backup", repo, source, "--name=logical").succeed();
        List<List<String>> checksums = checksums(source);
        source.kill();
        Path datadir = folder.resolve("data");
        Measurement files = Report.row(
                "lifeboat restore --datadir",
                Measurement.of(Lifeboat.asShipped("restore", repo, "physical", "--datadir", datadir)));
        long start = System.nanoTime();
        Measurement physical;
        try (DatabaseServer copy = DatabaseServer.open(Product.MYSQL, datadir)) {
            double startSeconds = (System.nanoTime() - start) / 1e9;
            physical = Report.row(
                    "the same, until the server answers",
                    new Measurement(files.seconds() + startSeconds, files.cpuSeconds(), files.rssMb()));
            if (!checksums(copy).equals(checksums)) {
                throw new AssertionError("What was restored differs from the source");
            }
        }
        try (DatabaseServer target = DatabaseServer.startOnDisk(Product.MYSQL)) {
            Measurement logical = Report.row(
                    "the logical restore, into a running server",
                    Measurement.of(Lifeboat.asShipped("restore", repo, "logical", target)));
            Report.atLeast("times as fast as the logical restore", physical.timesAsFastAs(logical), 4);
        }
    }

    private static DatabaseServer donor(double scale) {
        DatabaseServer server = Dataset.films(scale).server(Product.MYSQL, "--plugin-load-add=mysql_clone.so");
        // Otherwise the first contender would pay for writing out the copy of the data directory.
        Command.of("sync").succeed();
        return server;
    }

    private static List<List<String>> checksums(DatabaseServer server) {
        return server.rows("CHECKSUM TABLE films." + String.join(", films.", server.column("SHOW TABLES FROM films")));
    }
}
