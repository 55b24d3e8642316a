package dev.lifeboat.bench;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.gui.App;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import javafx.application.Platform;

/** Works the app on 2,000 backups, 10,000 tables and a million transactions, and times how long its window stands still. */
public final class DesktopBench {
    private static final int BACKUPS = 2000;
    private static final int TABLES = 10_000;
    private static final int TRANSACTIONS = 1_000_000;
    private static final double LONGEST_STALL_MS = 250;

    private final AtomicLong longestNanos = new AtomicLong();

    private DesktopBench() {}

    public static void main(String[] arguments) {
        try (DatabaseServer server = DatabaseServer.start(
                Product.MARIADB,
                "--log-bin=binlog",
                "--binlog-format=ROW",
                "--innodb-file-per-table=0",
                "--innodb-flush-log-at-trx-commit=0")) {
            Repo repo = Repo.folder();
            long start = System.nanoTime();
            fill(server, repo);
            Report.heading("Made the data in %d s"
                    .formatted(Duration.ofNanos(System.nanoTime() - start).toSeconds()));
            Path home = App.configure(Scratch.folder(), repo, server, "root", "");
            try (App app = new App(home)) {
                new DesktopBench().work(app);
            }
        } catch (Exception | AssertionError e) {
            e.printStackTrace(System.err);
            // The UI thread would keep the process alive.
            System.exit(1);
        }
        System.exit(0);
    }

    private void work(App app) {
        Report.heading("The longest stall of the UI thread, in ms");
        app.usable("accident");
        Thread probe = new Thread(this::probe, "probe");
        probe.setDaemon(true);
        probe.start();
        step("Home", () -> app.waitFor("series-nightly", "1,999 backups"));
        step(
                "list 2,000 backups and 10,000 tables",
                () -> app.click("show-backups").waitFor("lacking", "(1)"));
        step("sort the backups", () -> app.clickText("Series"));
        step(
                "search the tables",
                () -> app.type("search", "t99").waitFor("contents", "t990").type("search", "t"));
        step(
                "tick them all",
                () -> app.click("select-all")
                        .waitFor("ticked", "10,000 tables")
                        .type("search", "")
                        .click("select-all"));
        step("plan their restore", () -> app.click("restore").click("review").waitFor("summary", "9,997 more"));
        step(
                "search a million transactions",
                () -> app.click("show-timeline").waitFor("found", "1,000,003 transactions"));
        step("choose one", () -> app.clickText("DROP TABLE").usable("undo"));
        // The first page with a table also loaded JavaFX's classes for that.
        step(
                "list the backups and tables again",
                () -> app.click("show-backups").waitFor("lacking", "(1)"));
    }

    private void step(String name, Runnable actions) {
        long start = System.nanoTime();
        longestNanos.set(0);
        actions.run();
        // What the step has set going is drawn only now.
        Job.silent().sleep(Duration.ofMillis(300));
        App.onUiThread(() -> null);
        Report.atMost(
                String.format(Locale.ROOT, "%s, in %.1f s", name, (System.nanoTime() - start) / 1e9),
                longestNanos.get() / 1e6,
                LONGEST_STALL_MS);
    }

    /** Times the wait of an event, as that of a click would be. */
    private void probe() {
        while (true) {
            long posted = System.nanoTime();
            CompletableFuture.runAsync(
                            () -> longestNanos.accumulateAndGet(System.nanoTime() - posted, Math::max),
                            Platform::runLater)
                    .join();
            Job.silent().sleep(Duration.ofMillis(5));
        }
    }

    private static void fill(DatabaseServer server, Repo repo) throws IOException {
        server.execute("CREATE DATABASE shop", "CREATE TABLE shop.visits (id INT PRIMARY KEY, n INT) ENGINE = MEMORY");
        Path nights = Scratch.folder();
        CompletableFuture<Void> earlier = CompletableFuture.runAsync(() -> writeEarlierBackups(nights));
        CompletableFuture<Void> transactions = CompletableFuture.runAsync(() -> server.execute(
                "USE shop", "FOR i IN 1..%d DO REPLACE INTO visits VALUES (1, i); END FOR".formatted(TRANSACTIONS)));
        server.execute(
                "SET sql_log_bin = 0",
                "USE shop",
                "FOR i IN 1..%d DO EXECUTE IMMEDIATE CONCAT('CREATE TABLE t', i, ' (id INT PRIMARY KEY)'); END FOR"
                        .formatted(TABLES - 1));
        transactions.join();
        Core.backUp(Core.root(server), Core.settings(repo), "tonight", "shop", Job.silent());
        server.execute("DROP TABLE shop.t7");
        Core.archiveBinlogs(Core.root(server), Core.settings(repo), Job.silent());
        earlier.join();
        try (Stream<Path> files = Files.walk(nights)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path target = repo.path().resolve(file.subpath(nights.getNameCount() + 1, file.getNameCount()));
                Files.createDirectories(target.getParent());
                Files.move(file, target, StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }

    /** Each into a repository of its own, since a commit reads all the backups before it. */
    private static void writeEarlierBackups(Path folder) {
        for (int night = 1; night < BACKUPS; night++) {
            Job then = new Job(event -> {}, Clock.offset(Clock.systemUTC(), Duration.ofDays(-night)));
            try (Repository repository = Repository.open(RepositorySettings.of(folder + "/" + night), then)) {
                NightsBench.writeNight(repository, "night-" + night);
            }
        }
    }
}
