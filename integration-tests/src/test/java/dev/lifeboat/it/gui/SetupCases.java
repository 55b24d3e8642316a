package dev.lifeboat.it.gui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Azurite;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Toxiproxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javafx.application.Application;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Connections, secrets, and what the window remembers. */
abstract class SetupCases extends ShopCase {
    @Test
    void aNewcomerSetsUpAndAfterARestartIsAskedForTheSecrets() throws IOException {
        Repo bucket = Servers.minio().newRepo();
        Lifeboat.succeed("backup", bucket, server, "--name", "monday");
        List<String> backedUp = server.fingerprint("shop");
        server.execute("DROP TABLE shop.orders");
        try (App app = new App(home)) {
            app.click("add-repository").type("name", "nightly").type("location", bucket.location() + "/");
            app.type("endpoint", Servers.minio().endpoint()).type("region", Minio.REGION);
            app.type("access-key", Minio.ACCESS_KEY).type("secret-key", Minio.SECRET_KEY);
            app.click("test").waitFor("connection-result", "It holds 1 backup.").click("save");

            app.click("browse").tick("shop.orders").click("restore").click("add-server");
            app.type("name", "db1")
                    .type("host", "127.0.0.1")
                    .type("port", server.port())
                    .type("user", "dba");
            assertThat(app.click("test").waitFor("connection-result", "dba").text("connection-result"))
                    .contains("password")
                    .doesNotContain("-p");
            app.type("secret", PASSWORD)
                    .choose("colour", "purple")
                    .click("save")
                    .click("review")
                    .waitFor("summary", "Creates shop.orders on db1");
        }
        try (Stream<Path> files = Files.walk(home)) {
            assertThat(files.filter(Files::isRegularFile))
                    .allSatisfy(file -> assertThat(file).content().doesNotContain(PASSWORD, Minio.SECRET_KEY));
        }

        String command;
        try (App app = new App(home)) {
            app.waitFor("question", "nightly needs its secret key").waitForFocus("answer");
            assertThat(app.count("is-bad", "banner")).isZero();
            app.type("answer", Minio.SECRET_KEY).press(KeyCode.ENTER);
            app.click("browse").tick("shop.orders").click("restore").waitFor("question", "db1 needs its password");
            app.type("answer", "wrong").press(KeyCode.ENTER).waitFor("question", "refused that password");
            app.type("answer", PASSWORD)
                    .click("submit")
                    .waitFor("names", "its own name")
                    .click("review");
            command = app.click("show-command").text("command");
            assertThat(app.count("server-band", "server-purple")).isEqualTo(1);
        }
        assertThat(command).endsWith(" -p");
        Command.shell(command + "\"$1\" --no-defaults")
                .with(PASSWORD)
                .env(bucket.environment())
                .env("LIFEBOAT_CONFIG", home.resolve("lifeboat.toml"))
                .succeed();
        assertThat(server.fingerprint("shop")).as("after %s", command).isEqualTo(backedUp);
    }

    @Test
    void aConnectionIsForgottenOnlyAfterAQuestion() throws IOException {
        try (App app = open()) {
            app.click("show-connections")
                    .clickText("production")
                    .click("forget-server")
                    .waitForFocus("keep");
            assertThat(home.resolve("lifeboat.toml")).content().contains("servers.production");
            app.click("really-forget").waitFor("connections-result", "Forgot production");
        }
        assertThat(home.resolve("lifeboat.toml")).content().doesNotContain("servers.production");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void theThemeFollowsTheSystemUntilOneIsChosenAndTheWindowIsRemembered() throws IOException {
        Path desktop = Files.createDirectory(home.resolve("bin")).resolve("gsettings");
        Files.writeString(desktop, "#!/bin/sh\necho \"'prefer-dark'\"\n")
                .toFile()
                .setExecutable(true);
        try (App app = new App(home)) {
            app.until(
                    "the dark theme", () -> Application.getUserAgentStylesheet().contains("dark"));
            app.click("theme-light")
                    .until(
                            "the light theme",
                            () -> Application.getUserAgentStylesheet().contains("light"));
            app.until("a wider window", () -> {
                app.stage().setWidth(1100);
                app.stage().setHeight(720);
                return app.stage().getScene().getWidth() == 1100;
            });
        }
        try (App app = new App(home)) {
            app.usable("add-repository");
            assertThat(App.onUiThread(Application::getUserAgentStylesheet)).contains("light");
            app.until("the same width", () -> app.stage().getScene().getWidth() == 1100);
            app.click("theme-system")
                    .until(
                            "the dark theme",
                            () -> Application.getUserAgentStylesheet().contains("dark"));
        }
    }

    @Test
    @Tag("wide")
    void anAzureRepositoryIsSavedWithoutItsTypedKeyAndAsksForIt() throws IOException {
        Repo azure = Servers.azurite().newRepo();
        Lifeboat.command("put", azure, "in-azure").stdin(new byte[1]).succeed();
        try (App app = new App(home)) {
            app.click("add-repository").type("name", "cloud").type("location", azure.location());
            app.type("account", Azurite.ACCOUNT).type("account-key", Azurite.KEY);
            app.type("endpoint", Azurite.endpoint(Servers.azurite().port()));
            app.click("test")
                    .waitFor("connection-result", "It holds 1 backup.")
                    .click("save")
                    .waitFor("overall", "attention");
        }
        assertThat(home.resolve("lifeboat.toml"))
                .content()
                .contains("azure-account", "azure-endpoint")
                .doesNotContain(Azurite.KEY);
        assertThat(home.resolve(".local/state/lifeboat/desktop/preferences.properties"))
                .content()
                .contains("typed.cloud.");
        try (App app = new App(home)) {
            app.waitFor("question", "cloud needs its account key")
                    .type("answer", Azurite.KEY)
                    .click("submit");
            app.click("show-backups").waitFor("backups", "in-azure");
        }
    }

    @Test
    @Tag("wide")
    void anUnreachableBucketIsExplainedAndCanBeTriedAgain() throws IOException {
        Repo bucket = Servers.minio().newRepo();
        try (Toxiproxy.Link link = Toxiproxy.to(Servers.minio().port())) {
            link.proxy().disable();
            Repo cutOff = new Repo(bucket.location(), Servers.minio().environment(link.port()));
            try (App app = new App(App.configure(home, cutOff, server, "root", ""))) {
                assertThat(app.click("show-backups").text("trouble"))
                        .contains(String.valueOf(link.port()))
                        .containsIgnoringCase("check");
                link.proxy().enable();
                app.click("try-again").usable("back-up-first");
            }
        }
    }
}
