package dev.lifeboat.bench;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Searches an archive of row events beside the vendor's program, at a tenth of the size and at all of it. Then undoes and
 * diffs an UPDATE of every row of a table. Arguments, both optional: the log's size in MB (1000), and the table's rows (500000).
 */
public final class SearchBench {
    private static final double TIMES_AS_FAST = 3;
    private static final double MOST_RSS_MB = 417;
    private static final int COPIES = 10;
    private static final Product PRODUCT = Product.MYSQL;
    private static final Path NOWHERE = Path.of("/dev/null");

    private SearchBench() {}

    public static void main(String[] arguments) throws IOException {
        long bytes = 1_000_000 * (arguments.length > 0 ? Long.parseLong(arguments[0]) : 1000);
        long rows = arguments.length > 1 ? Long.parseLong(arguments[1]) : 500_000;
        try (DatabaseServer server = DatabaseServer.startOnDisk(
                PRODUCT,
                "--gtid-mode=ON",
                "--enforce-gtid-consistency=ON",
                "--sync-binlog=0",
                "--innodb-flush-log-at-trx-commit=0",
                "--innodb-buffer-pool-size=1G",
                "--cte-max-recursion-depth=100000000")) {
            server.execute(
                    "CREATE DATABASE shop",
                    "USE shop",
                    "CREATE TABLE orders (id INT PRIMARY KEY, customer INT, total DECIMAL(9, 2), status ENUM('new', 'paid'), placed DATETIME(3), email VARCHAR(60), note TEXT)",
                    fill(20_000),
                    // A thousand transactions of ten rows, and one of them all.
                    "CREATE PROCEDURE work() BEGIN DECLARE i INT DEFAULT 0; WHILE i < 1000 DO"
                            + " UPDATE orders SET total = total + 1 WHERE id BETWEEN i * 10 + 1 AND i * 10 + 10; SET i = i + 1; END WHILE;"
                            + " UPDATE orders SET customer = customer + 1; END");
            Repo repo = new Repo(Scratch.folderOnDisk().resolve("repo").toString(), Map.of());
            server.execute("RESET BINARY LOGS AND GTIDS");
            while (logged(server) < bytes / COPIES) {
                server.execute("CALL shop.work()");
            }
            server.execute("FLUSH BINARY LOGS");
            search(server, repo, false);
            repeatFirstFile(server);
            search(server, new Repo(Scratch.folderOnDisk().resolve("repo").toString(), Map.of()), true);
            server.execute("USE shop", "TRUNCATE orders", fill(rows), "RESET BINARY LOGS AND GTIDS");
            undo(server, rows);
        }
    }

    /** Writing it all would take the server minutes, and neither program keeps anything from one file for the next. */
    private static void repeatFirstFile(DatabaseServer server) throws IOException {
        server.stop();
        List<String> names = IntStream.rangeClosed(1, COPIES + 1)
                .mapToObj("./binlog.%06d"::formatted)
                .toList();
        Path folder = server.datadir();
        Files.move(folder.resolve(names.get(1)), folder.resolve(names.get(COPIES)));
        for (String name : names.subList(1, COPIES)) {
            Files.createLink(folder.resolve(name), folder.resolve(names.get(0)));
        }
        Files.write(folder.resolve("binlog.index"), names);
        server.startAgain();
    }

    /** The speed is a target at the full size, where one run of the vendor's program is long enough to go by. */
    private static void search(DatabaseServer server, Repo repo, boolean fullSize) {
        Lifeboat.succeed("binlog", "archive", repo, server);
        List<Path> files = server.column("SHOW BINARY LOGS").stream()
                .map(server.datadir()::resolve)
                .toList();
        long size = logged(server);
        Report.heading("Searching %d MB of binary log".formatted(size / 1_000_000));
        Measurement vendor = Report.row(
                "mysqlbinlog -v",
                median(
                        fullSize ? 1 : 3,
                        () -> Command.of(PRODUCT.program("mysqlbinlog"), "--no-defaults", "-v", files)),
                size);
        Measurement ours = Report.row(
                "lifeboat binlog search", median(3, () -> Lifeboat.asShipped("binlog", "search", repo)), size);
        if (fullSize) {
            Report.atLeast("search, times as fast as mysqlbinlog -v", ours.timesAsFastAs(vendor), TIMES_AS_FAST);
        }
        Report.atMost("search, RSS in MB", ours.rssMb(), MOST_RSS_MB);
    }

    private static void undo(DatabaseServer server, long rows) {
        Repo repo = new Repo(Scratch.folderOnDisk().resolve("repo").toString(), Map.of());
        Lifeboat.succeed("backup", repo, server, "--name", "before");
        List<String> wanted = server.fingerprint("shop");
        server.execute("UPDATE shop.orders SET total = 0");
        Lifeboat.succeed("binlog", "archive", repo, server);
        String accident = server.value("SELECT @@global.gtid_executed");
        Report.heading("An UPDATE of %d rows".formatted(rows));
        watch("lifeboat diff --rows", Lifeboat.asShipped("diff", "before", repo, server, "--rows"), 3);
        watch(
                "lifeboat undo --apply",
                Lifeboat.asShipped("undo", accident, repo, server, "--apply", "--server-bin", PRODUCT.bin()),
                0);
        if (!server.fingerprint("shop").equals(wanted)) {
            throw new AssertionError("The undo did not bring the table back");
        }
    }

    /** GNU time would report the private server's memory, so this asks for that of the process itself. */
    private static void watch(String contender, Command command, int exitCode) {
        long start = System.nanoTime();
        double rssMb = 0;
        Duration cpu = Duration.ZERO;
        try (Running running = command.timeout(Duration.ofHours(1)).start()) {
            while (running.process().isAlive()) {
                String kib = Command.of(
                                "ps", "-o", "rss=", "-p", running.process().pid())
                        .run()
                        .stdout()
                        .strip();
                rssMb = Math.max(rssMb, kib.isEmpty() ? 0 : Long.parseLong(kib) * 1024 / 1e6);
                cpu = running.process().info().totalCpuDuration().orElse(cpu);
                Job.silent().sleep(Duration.ofMillis(200));
            }
            running.await().expectExit(exitCode);
        }
        Report.row(contender, new Measurement((System.nanoTime() - start) / 1e9, cpu.toMillis() / 1e3, rssMb));
        Report.atMost(contender + ", RSS in MB", rssMb, MOST_RSS_MB);
    }

    private static Measurement median(int runs, Supplier<Command> command) {
        return Measurement.median(
                Stream.generate(() -> Measurement.of(command.get().stdout(NOWHERE)))
                        .limit(runs)
                        .toList());
    }

    private static long logged(DatabaseServer server) {
        return server.rows("SHOW BINARY LOGS").stream()
                .mapToLong(file -> Long.parseLong(file.get(1)))
                .sum();
    }

    private static String fill(long rows) {
        return ("INSERT INTO orders WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < %d)"
                        + " SELECT n, n DIV 7, n / 100, 'new', '2026-01-01' + INTERVAL n SECOND, CONCAT(LEFT(SHA2(n, 224), 12), '@example.com'), SHA2(-n, 256) FROM s")
                .formatted(rows);
    }
}
