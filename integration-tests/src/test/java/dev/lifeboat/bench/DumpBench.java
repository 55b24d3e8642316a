package dev.lifeboat.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;

/**
 * Logical backups beside mysqldump and mydumper. Arguments, all optional: the {@link Dataset} (2), the product (MYSQL or
 * MARIADB), and which of {@code peers}, {@code memory} and {@code tables} to run.
 */
public final class DumpBench {
    private static final int ROUNDS = 3;
    private static final int SMALL_TABLES = 10_000;
    private static final double MOST_RSS_MB = 417;

    private DumpBench() {}

    public static void main(String[] arguments) {
        Dataset data = Dataset.parse(arguments.length > 0 ? arguments[0] : "2");
        Product product = arguments.length > 1 ? Product.valueOf(arguments[1]) : Product.MYSQL;
        List<String> parts = arguments.length > 2
                ? List.of(arguments).subList(2, arguments.length)
                : List.of("peers", "memory", "tables");
        if (parts.contains("peers")) {
            peers(data, product);
        }
        if (parts.contains("memory")) {
            memory(data, product);
        }
        if (parts.contains("tables")) {
            smallTables(product, SMALL_TABLES);
        }
    }

    private static void peers(Dataset data, Product product) {
        Report.heading("Backing up %s from %s".formatted(data, product));

        String recipient = Command.shell("\"$1\" | \"$1\" -y")
                .with(Tools.program("age-keygen"))
                .succeed()
                .stdout()
                .strip();
        try (DatabaseServer server = data.server(product)) {
            // Unmeasured, so that no contender pays for reading the server's files from disk.
            Path repo = Scratch.folderOnDisk();
            Lifeboat.asShipped("backup", "-r", repo, server, "--database", data.schema())
                    .succeed();

            List<Measurement> theirs = new ArrayList<>();
            List<Measurement> parallel = new ArrayList<>();
            long theirBytes = 0;
            List<Measurement> plain = new ArrayList<>();
            List<Measurement> encrypted = new ArrayList<>();
            for (int round = 0; round < ROUNDS; round++) {
                Path folder = Scratch.folderOnDisk();
                theirs.add(Measurement.of(mysqldump(server, data.schema(), folder.resolve("dump.sql.zst"))));
                parallel.add(Measurement.of(Mydumper.dump(server, data.schema(), folder.resolve("mydumper"))));
                theirBytes = bytesIn(folder.resolve("mydumper"));
                Scratch.delete(folder);
                plain.add(backup(server, data.schema()));
                encrypted.add(backup(server, data.schema(), "--recipient", recipient));
            }
            Measurement peer = Report.row("mysqldump --single-transaction | zstd -3", Measurement.median(theirs));
            Measurement mydumper = Report.row(
                    "%s, %d MB".formatted(Mydumper.DUMPER, theirBytes / 1_000_000), Measurement.median(parallel));
            Measurement ours = Report.row(
                    "lifeboat backup, %d MB".formatted(bytesIn(repo) / 1_000_000), Measurement.median(plain));
            Measurement sealed = Measurement.median(encrypted);
            Report.row(
                    "the same encrypted, at %d%% of the time".formatted(Math.round(100 * ours.timesAsFastAs(sealed))),
                    sealed);
            Report.ratio("times as fast as mysqldump", ours.timesAsFastAs(peer));
            Report.atLeast("times as fast as mydumper", ours.timesAsFastAs(mydumper), 1.3);
            Report.atMost("size, against mydumper's", (double) bytesIn(repo) / theirBytes, 1.1);
            Report.atMost("RSS in MB", Math.max(ours.rssMb(), sealed.rssMb()), MOST_RSS_MB);
        }
    }

    private static void memory(Dataset data, Product product) {
        Report.heading("Memory of a backup from " + product);
        List<Measurement> runs = new ArrayList<>();
        for (Dataset each : List.of(data.aTenth(), data)) {
            try (DatabaseServer server = each.server(product)) {
                runs.add(Report.row(each.toString(), backup(server, each.schema())));
            }
        }
        Report.atMost(
                "RSS with ten times the rows, against that",
                runs.get(1).rssMb() / runs.get(0).rssMb(),
                1.25);
        Path repo = Scratch.folderOnDisk();
        try (DatabaseServer source = DatabaseServer.startOnDisk(product, "--max-allowed-packet=1G");
                DatabaseServer target = DatabaseServer.startOnDisk(product, "--max-allowed-packet=1G")) {
            // Hashes, which zstd cannot shorten.
            source.execute(
                    "SET sql_log_bin = 0, group_concat_max_len = 1000000000",
                    "CREATE DATABASE long_row",
                    "USE long_row",
                    "CREATE TABLE n WITH RECURSIVE n (n) AS (SELECT 1 UNION SELECT n + 1 FROM n WHERE n < 1000) SELECT n FROM n",
                    "CREATE TABLE t (value LONGBLOB)",
                    "INSERT INTO t SELECT GROUP_CONCAT(UNHEX(SHA2(CONCAT(a.n, ' ', b.n, ' ', c.n), 512)) SEPARATOR '') FROM n a, n b, n c WHERE a.n <= 625 AND c.n <= 5");
            Measurement out = Report.row(
                    "backup of a 200 MB row", Measurement.of(Lifeboat.asShipped("backup", "-r", repo, source)));
            Measurement back = new Loads(new Dataset("long_row", 1), source)
                    .run("its restore", target, server -> Lifeboat.asShipped("restore", "-r", repo, "latest", server));
            Report.atMost(
                    "RSS in MB",
                    Math.max(out.rssMb(), back.rssMb()),
                    runs.get(1).rssMb() + 1.1 * 200);
        }
    }

    private static void smallTables(Product product, int count) {
        Report.heading("Small tables out and back on " + product);
        try (DatabaseServer source = DatabaseServer.startOnDisk(product)) {
            createTables(source, "few", count / 10);
            createTables(source, "many", count);
            double few = outAndBack(source, "few", count / 10);
            double many = outAndBack(source, "many", count);
            Path dump = Scratch.folderOnDisk().resolve("many.sql.zst");
            Measurement out = Report.row(
                    "mysqldump, %,d tables".formatted(count), Measurement.of(mysqldump(source, "many", dump)));
            try (DatabaseServer target = DatabaseServer.startOnDisk(product)) {
                Command load = Command.shell("zstd -dc \"$1\" | \"${@:2}\"")
                        .with(dump, target.client("mysql").words());
                Measurement back = Report.row("mysql, %,d tables".formatted(count), Measurement.of(load));
                Report.atMost("time for ten times the tables", many / few, 10);
                Report.atLeast("times as fast as mysqldump and mysql", (out.seconds() + back.seconds()) / many, 1);
            }
        }
    }

    /** Returns the seconds for both ways. */
    private static double outAndBack(DatabaseServer source, String schema, int count) {
        Path repo = Scratch.folderOnDisk();
        Measurement out = Report.row(
                "lifeboat backup, %,d tables".formatted(count),
                Measurement.of(Lifeboat.asShipped("backup", "-r", repo, source, "--database", schema)));
        try (DatabaseServer target = DatabaseServer.startOnDisk(source.product())) {
            Measurement back = Report.row(
                    "lifeboat restore, %,d tables".formatted(count),
                    Measurement.of(Lifeboat.asShipped("restore", "-r", repo, "latest", target)));
            if (!target.fingerprint(schema).equals(source.fingerprint(schema))) {
                throw new AssertionError("The restored tables of " + schema + " differ from their source");
            }
            return out.seconds() + back.seconds();
        }
    }

    private static void createTables(DatabaseServer server, String schema, int count) {
        StringBuilder script =
                new StringBuilder("SET sql_log_bin = 0; CREATE DATABASE %1$s; USE %1$s;\n".formatted(schema));
        for (int table = 0; table < count; table++) {
            script.append("CREATE TABLE t%d (id INT PRIMARY KEY, name VARCHAR(40), added DATETIME, KEY (name));\n"
                    .formatted(table));
            script.append(IntStream.rangeClosed(1, 10)
                    .mapToObj(id -> "(%1$d, 'name %1$d', '2020-01-02 03:04:05')".formatted(id))
                    .collect(joining(", ", "INSERT INTO t" + table + " VALUES ", ";\n")));
        }
        server.execute("SET GLOBAL innodb_flush_log_at_trx_commit = 0");
        server.client("mysql")
                .stdin(script.toString().getBytes(UTF_8))
                .timeout(Duration.ofHours(1))
                .succeed();
    }

    private static Measurement backup(DatabaseServer server, String schema, Object... options) {
        Path repo = Scratch.folderOnDisk();
        Measurement run = Measurement.of(Lifeboat.asShipped("backup", "-r", repo, server, "--database", schema)
                .with(options));
        Scratch.delete(repo);
        return run;
    }

    private static long bytesIn(Path folder) {
        return FileUtils.sizeOfDirectory(folder.toFile());
    }

    private static Command mysqldump(DatabaseServer server, String schema, Path output) {
        return Command.shell("\"$@\" | zstd -3")
                .with(server.client("mysqldump", "--single-transaction", "--databases", schema)
                        .words())
                .stdout(output);
    }
}
