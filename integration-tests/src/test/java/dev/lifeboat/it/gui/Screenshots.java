package dev.lifeboat.it.gui;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.Recipient;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import dev.lifeboat.it.fixture.Toxiproxy;
import eu.rekawek.toxiproxy.model.ToxicDirection;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import javafx.scene.control.Button;
import javafx.scene.image.Image;
import javax.imageio.ImageIO;

/** Pictures every screen in both themes, into target/screenshots, and copies those that the manual shows. */
public final class Screenshots {
    private static final Path ALL = Tools.ROOT.resolve("target/screenshots");
    private static final List<String> IN_THE_MANUAL = List.of("backups-light", "plan-replace-light", "progress-dark");

    private static final Duration LAST_NIGHT = Duration.ofHours(-5);

    private Screenshots() {}

    public static void main(String[] args) {
        try {
            Files.createDirectories(ALL);
            walkThroughTheApp();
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

    private static void walkThroughTheApp() throws Exception {
        DatabaseServer server = DatabaseServer.start(Product.MYSQL);
        Repo stored = Servers.minio().newRepo();
        aWeekOfBackups(server, stored);
        Path home = Scratch.folder();
        try (App app = new App(home.resolve("lifeboat.toml"))) {
            app.usable("add-repository");
            take(app, "welcome");
            app.click("add-repository").type("name", "nightly").type("location", "s3://backups/films");
            take(app, "repository");
        }

        Toxiproxy.Link link = Toxiproxy.to(Servers.minio().port());
        try (App app =
                App.with(home, new Repo(stored.location(), Servers.minio().environment(link.port())), server, "root")) {
            app.clickText("nightly-" + LocalDate.now(Clock.offset(Clock.systemUTC(), LAST_NIGHT)));
            take(app.tick("films.movie_info"), "backups");
            take(app.click("restore"), "target");
            take(app.click("review").waitFor("objects", "create"), "plan");
            app.click("back").click("as-original").click("review").waitFor("objects", "replace");
            take(app, "plan-replace");

            app.click("show-backups")
                    .tick("films.movie_info")
                    .tick("films")
                    .click("restore")
                    .click("review")
                    .usable("start");
            var brake = link.proxy().toxics().bandwidth("brake", ToxicDirection.DOWNSTREAM, 40);
            app.click("start").waitFor("tables", "rows");
            Thread.sleep(7000);
            take(app, "progress");
            brake.remove();
            take(app.waitFor("result", "Restored"), "result");

            take(app.click("done").click("back-up"), "back-up");
            take(app.click("show-dump"), "dump");
            take(app.click("show-connections"), "connections");
            app.click("add-server").type("host", Loopback.HOST).type("port", server.port());
            app.type("user", "root").type("secret", "wrong").click("test").waitFor("connection-result", "root");
            take(app, "server");
            take(
                    app.click("show-backups")
                            .type("filter", "upgrade")
                            .clickText("before-upgrade")
                            .waitFor("unlock", "lock"),
                    "encrypted");
            take(app.type("filter", "files").clickText("files").waitFor("restore", "data directory"), "physical");
            take(app.click("restore"), "datadir");
            app.click("back");
            link.proxy().disable();
            take(app.click("refresh").waitFor("listing-failure", "."), "unreachable");
        }
    }

    private static void aWeekOfBackups(DatabaseServer server, Repo repo) throws IOException {
        Path local = Scratch.folder();
        RepositorySettings folder = RepositorySettings.of(local.toString());
        folder = folder.withTransfer(folder.transfer().withChunkSize(128 * 1024));
        ServerSettings source = Core.root(server);
        server.client("mysql", "--init-command=SET @scale=0.04")
                .stdin(Tools.data("films.sql"))
                .succeed();
        for (int daysAgo = 6; daysAgo >= 0; daysAgo--) {
            Clock then = Clock.offset(Clock.systemUTC(), LAST_NIGHT.minusDays(daysAgo));
            server.execute("INSERT INTO films.movie_info (movie_id, info_type, info)"
                    + " SELECT movie_id, info_type, REVERSE(info) FROM films.movie_info LIMIT 4000");
            Core.backUp(source, folder, "nightly-" + LocalDate.now(then), "nightly", new Job(event -> {}, then));
            if (daysAgo == 2) {
                String key = Command.shell("age-keygen | age-keygen -y")
                        .succeed()
                        .stdout()
                        .strip();
                Core.backUp(
                        source,
                        folder.withRecipients(List.of(new Recipient(key))),
                        "before-upgrade",
                        "manual",
                        new Job(event -> {}, Clock.offset(then, Duration.ofHours(9))));
            }
        }
        aPhysicalBackup(folder);
        Servers.minio()
                .mc("mirror", local, repo.location().replace("s3://", "test/"))
                .succeed();
    }

    private static void aPhysicalBackup(RepositorySettings repository) {
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB)) {
            Core.backUpFiles(
                    Core.root(server),
                    repository,
                    "files",
                    "weekly",
                    false,
                    new Job(event -> {}, Clock.offset(Clock.systemUTC(), Duration.ofDays(-4))));
        }
    }

    private static void take(App app, String name) throws IOException {
        for (String theme : List.of("light", "dark")) {
            Image image = App.onUiThread(() -> {
                Image picture = app.stage().getScene().snapshot(null);
                ((Button) app.stage().getScene().lookup("#theme")).fire();
                return picture;
            });
            BufferedImage copy =
                    new BufferedImage((int) image.getWidth(), (int) image.getHeight(), BufferedImage.TYPE_INT_RGB);
            for (int y = 0; y < copy.getHeight(); y++) {
                for (int x = 0; x < copy.getWidth(); x++) {
                    copy.setRGB(x, y, image.getPixelReader().getArgb(x, y));
                }
            }
            ImageIO.write(copy, "png", ALL.resolve(name + "-" + theme + ".png").toFile());
        }
    }
}
