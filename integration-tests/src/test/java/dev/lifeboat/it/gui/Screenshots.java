package dev.lifeboat.it.gui;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Recipient;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import javafx.scene.Scene;
import javafx.scene.control.ToggleButton;
import javafx.scene.image.Image;
import javafx.scene.image.PixelFormat;
import javax.imageio.ImageIO;
import org.testfx.util.WaitForAsyncUtils;

/** Pictures every screen in both themes and two sizes, into target/screenshots, and copies those that the manual shows. */
public final class Screenshots {
    private static final Path ALL = Tools.ROOT.resolve("target/screenshots");
    private static final List<String> IN_THE_MANUAL =
            List.of("home-light", "timeline-dark", "undo-light", "backups-light", "plan-replace-light", "csv-light");
    private static final Duration LAST_NIGHT = Duration.ofHours(-5);

    private final DatabaseServer server =
            DatabaseServer.start(Product.MARIADB, "--log-bin=binlog", "--binlog-format=ROW");
    private final Repo repo = Repo.folder();
    private final Path home = Scratch.folder();

    private Screenshots() {}

    public static void main(String[] args) {
        try {
            Files.createDirectories(ALL);
            new Screenshots().walkThroughTheApp();
            Path manual = Files.createDirectories(Tools.ROOT.resolve("docs/images"));
            for (String name : IN_THE_MANUAL) {
                Files.copy(
                        ALL.resolve(name + ".png"), manual.resolve(name + ".png"), StandardCopyOption.REPLACE_EXISTING);
            }
            System.exit(0);
        } catch (Exception | AssertionError e) {
            e.printStackTrace(System.err);
            // The UI thread would keep the process alive.
            System.exit(1);
        }
    }

    private void walkThroughTheApp() throws Exception {
        aWeekWithTwoAccidents();
        try (App app = new App(home)) {
            app.usable("add-repository");
            take(app, "welcome");
            take(
                    app.click("add-repository").type("name", "nightly").type("location", "s3://backups/shop"),
                    "repository");
            take(app.click("show-history"), "history-empty");
        }
        try (App app = new App(App.configure(home, repo, server, "root", ""))) {
            app.clickIn("series-nightly", "prove").waitFor("result", "proven");
            take(app, "proof");
            take(app.click("done").click("show-home").waitFor("series-nightly", "Safe"), "home");
            accidents(app);
            backups(app);
            restores(app);
            imports(app);
            take(app.click("show-history"), "history");
            take(app.click("show-connections"), "connections");
            take(app.clickText("production").click("forget-server"), "forget");
            take(app.click("add-server").type("name", "staging"), "server");
        }
    }

    private void accidents(App app) throws IOException {
        take(app.click("accident").clickText("UPDATE orders SET status = 'paid'"), "timeline");
        take(app.click("archive"), "archive");
        take(app.click("back").click("restore-server"), "datadir");
        take(app.click("back").click("undo").waitFor("summary", "to change back"), "undo");
        take(app.clickText("Conflicts"), "undo-conflicts");
    }

    private void backups(App app) throws IOException {
        take(app.click("show-backups").waitFor("contents", "missing").tick("shop.coupons"), "backups");
        take(app.tick("shop.coupons").tick("shop.orders").click("look").waitFor("rows", "new"), "rows");
        take(app.clickText("Definition"), "definition");
        take(app.clickText("Against").waitFor("verdict", "changed"), "difference");
        take(app.click("export"), "export");
        take(app.click("show-backups").click("back-up").waitFor("schemas", "shop"), "back-up");
        take(app.click("back").type("filter", "upgrade").waitFor("question", "encrypted"), "encrypted");
    }

    private void restores(App app) throws Exception {
        app.click("show-backups")
                .tick("shop.coupons")
                .tick("shop.orders")
                .click("restore")
                .waitFor("names", "orders_restored");
        take(app.click("later"), "target");
        take(app.click("later").click("review").click("show-tuning").click("show-command"), "plan");
        take(app.click("back").type("new-name", "customers").click("review").waitFor("refusal", "already"), "refusal");
        take(app.click("in-place").click("review").waitFor("summary", "Replaces"), "plan-replace");
        try (java.sql.Connection reader = server.connect();
                java.sql.Statement statement = reader.createStatement()) {
            statement.execute("START TRANSACTION; SELECT COUNT(*) FROM shop.orders");
            take(app.type("confirm", "production").click("start").waitFor("log", "Trying again"), "progress");
            take(app.askToClose(), "closing");
            take(app.click("keep-running").click("cancel").waitFor("result", "Stopped"), "stopped");
        }
        take(app.click("follow-up").waitFor("leftovers", "intact"), "unfinished");
    }

    private void imports(App app) throws IOException {
        take(app.click("show-import"), "import");
        System.setProperty("user.home", home.toString());
        Files.writeString(home.resolve("payments.csv"), """
                id;paid;amount;note
                1;01/02/2026;1.234,50;Müller & Söhne
                2;03/02/2026;89,90;
                3;04/02/2026;12,00;refund of 2
                4;09/02/2026;640,15;Café Lindström
                """);
        take(app.type("dump", "~/payments.csv").waitFor("refusal", "could be"), "csv");
    }

    /** Each night's backup is dated back, and the log has a morning's work at the times that it says. */
    private void aWeekWithTwoAccidents() {
        server.execute(
                "CREATE DATABASE shop",
                "USE shop",
                "CREATE TABLE customers (id INT PRIMARY KEY, email VARCHAR(60))",
                "INSERT INTO customers SELECT seq, CONCAT('c', seq, '@example.com') FROM seq_1_to_900",
                "CREATE TABLE coupons (code CHAR(8) PRIMARY KEY, percent INT)",
                "INSERT INTO coupons SELECT LEFT(MD5(seq), 8), seq % 30 FROM seq_1_to_240",
                "CREATE TABLE payments (id INT PRIMARY KEY, paid DATE, amount DECIMAL(9, 2), note VARCHAR(40))",
                "CREATE TABLE orders (id INT PRIMARY KEY AUTO_INCREMENT, customer INT, total DECIMAL(9, 2), status VARCHAR(9), note TEXT, KEY (customer))");
        RepositorySettings folder = Core.settings(repo);
        for (int daysAgo = 6; daysAgo >= 0; daysAgo--) {
            Clock then = Clock.offset(Clock.systemUTC(), LAST_NIGHT.minusDays(daysAgo));
            server.execute(
                    "USE shop",
                    "INSERT INTO orders SELECT NULL, seq, seq * 1.37, ELT(1 + seq % 3, 'new', 'shipped', 'returned'), IF(seq % 4, MD5(RAND()), NULL) FROM seq_1_to_300");
            if (daysAgo == 0) {
                server.execute("RESET MASTER");
            }
            Core.backUp(
                    Core.root(server), folder, "nightly-" + LocalDate.now(then), "nightly", new Job(event -> {}, then));
        }
        long now = Instant.now().getEpochSecond();
        List<String> work = new ArrayList<>(List.of("USE shop"));
        for (int minute = 240; minute > 0; minute--) {
            work.add("SET timestamp = " + (now - 60L * minute));
            work.add(
                    switch (minute) {
                        case 4 -> "UPDATE orders SET status = 'paid'";
                        case 2 -> "UPDATE orders SET status = 'cancelled' WHERE id = 12";
                        case 70 -> "DROP TABLE coupons";
                        default ->
                            "UPDATE customers SET email = CONCAT('c%d-', id, '@example.com') WHERE id <= %d"
                                    .formatted(minute, 20 + minute * minute * 37 % 211 + (240 - minute));
                    });
        }
        // So that the archive reaches a few seconds past the newest backup.
        work.add("DO SLEEP(3)");
        server.execute(work.toArray(String[]::new));
        Core.archiveBinlogs(Core.root(server), folder, Job.silent());
        String key =
                Command.shell("age-keygen | age-keygen -y").succeed().stdout().strip();
        Core.backUp(
                Core.root(server),
                folder.withRecipients(List.of(new Recipient(key))),
                "before-upgrade",
                "manual",
                new Job(event -> {}, Clock.offset(Clock.systemUTC(), Duration.ofHours(-60))));
    }

    private static void take(App app, String name) throws IOException {
        for (String theme : List.of("dark", "light")) {
            App.onUiThread(() -> {
                ((ToggleButton) app.stage().getScene().lookup("#theme-" + theme)).setSelected(true);
                return null;
            });
            save(app, 1920, 1050, name + "-" + theme + "-large");
            save(app, 1024, 700, name + "-" + theme);
        }
    }

    private static void save(App app, int width, int height, String name) throws IOException {
        Scene scene = app.stage().getScene();
        app.until("the window resized", () -> {
            app.stage().setWidth(width);
            app.stage().setHeight(height);
            return scene.getWidth() == width && scene.getHeight() == height;
        });
        WaitForAsyncUtils.waitForFxEvents(8);
        Image image = App.onUiThread(() -> scene.snapshot(null));
        int[] pixels = new int[width * height];
        image.getPixelReader().getPixels(0, 0, width, height, PixelFormat.getIntArgbInstance(), pixels, 0, width);
        BufferedImage copy = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        copy.setRGB(0, 0, width, height, pixels, 0, width);
        ImageIO.write(copy, "png", ALL.resolve(name + ".png").toFile());
    }
}
