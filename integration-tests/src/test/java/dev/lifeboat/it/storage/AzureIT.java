package dev.lifeboat.it.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Azurite;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The built program against Azurite. */
class AzureIT {
    private final Repo azure = Servers.azurite().newRepo();
    private final Path folder = Scratch.folder();

    @Test
    void sakilaGoesThroughAzureAndFromThereToS3() {
        Database server = Servers.mysql();
        try {
            server.load(Tools.sharedData("sakila/schema.sql"), Tools.sharedData("sakila/data.sql"));
            List<String> original = server.fingerprint("sakila");
            assertThat(Lifeboat.succeed("doctor", azure, server).stdout()).contains("can be written and read");
            Lifeboat.succeed("backup", azure, server, "--database", "sakila", "--storage-class", "Cool");

            for (Repo repo : List.of(azure, copiedToS3())) {
                server.dropSchemas("sakila");
                Lifeboat.succeed("restore", repo, server, "latest");
                assertThat(server.fingerprint("sakila")).isNotEmpty().isEqualTo(original);
            }
        } finally {
            server.dropSchemas("sakila");
        }
    }

    @Test
    void aPhysicalChainGoesThroughAzureAndFromThereToS3() {
        List<String> original;
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB, "--innodb-log-file-size=16M")) {
            server.execute(
                    "CREATE DATABASE shop",
                    "USE shop",
                    "CREATE TABLE t (id INT PRIMARY KEY) SELECT seq id FROM seq_1_to_999");
            Lifeboat.succeed("backup", azure, server, "--physical");
            server.execute("DELETE FROM shop.t WHERE id % 3 = 0");
            Lifeboat.succeed("backup", azure, server, "--physical", "--incremental");
            original = server.fingerprint("shop");
        }
        for (Repo repo : List.of(azure, copiedToS3())) {
            Path datadir = Scratch.folder().resolve("data");
            Lifeboat.succeed("restore", repo, "latest", "--datadir", datadir, "--server-bin", Product.MARIADB.bin());
            try (DatabaseServer restored = DatabaseServer.open(Product.MARIADB, datadir)) {
                assertThat(restored.fingerprint("shop")).isNotEmpty().isEqualTo(original);
            }
            Scratch.delete(datadir);
        }
    }

    @Test
    void thePlanNamesAnArchivedBlob() {
        Database server = Servers.mariadb();
        try {
            server.execute("CREATE DATABASE cold_shop", "CREATE TABLE cold_shop.t (id INT PRIMARY KEY) SELECT 1 id");
            Lifeboat.succeed(
                    "backup", azure, server, "--database", "cold_shop", "--name", "b", "--storage-class", "Archive");
            server.dropSchemas("cold\\_shop");

            assertThat(Lifeboat.run("restore", azure, server, "b", "--dry-run")
                            .expectExit(5)
                            .stderr())
                    .contains(azure + "/b/", "archive tier");
            Lifeboat.succeed("delete", azure, "b");
            assertThat(Lifeboat.succeed("list", azure, "--json").json()).isEmpty();
        } finally {
            server.dropSchemas("cold\\_shop");
        }
    }

    @Test
    void aSavedRepositoryBringsItsOwnAccount() throws IOException {
        Path config = Files.writeString(folder.resolve("lifeboat.toml"), """
                [repositories.cloud]
                location = "%s"
                azure-account = "%s"
                azure-endpoint = "%s"
                azure-key-env = "THE_KEY"
                [profiles.default]
                repository = "cloud"
                """.formatted(
                azure, Azurite.ACCOUNT, Azurite.endpoint(Servers.azurite().port())));
        Lifeboat.command("put", "--config", config, "b")
                .env("THE_KEY", Azurite.KEY)
                .env("AZURE_STORAGE_CONNECTION_STRING", "of another account")
                .stdin(new byte[] {42})
                .succeed();

        assertThat(Lifeboat.succeed("get", azure, "b").stdoutBytes()).containsExactly(42);
    }

    @Test
    void xbcloudTakesPerconasFlagsAndVariables() throws IOException {
        Files.writeString(folder.resolve("t.frm"), "table");
        Result stream = Command.of(Product.MARIADB.program("mbstream"), "-c", "t.frm")
                .in(folder)
                .succeed();
        int port = Servers.azurite().port();

        xbcloud("put", "--storage=azure", "--azure-container-name=made-by-put", "--azure-tier-class=Cool", "full")
                .with("--azure-storage-account=" + Azurite.ACCOUNT, "--azure-access-key=" + Azurite.KEY)
                .with("--azure-development-storage", "--azure-endpoint=" + Loopback.url(port))
                .stdin(stream.stdoutFile())
                .succeed();
        Map<String, String> variables = Map.of(
                "AZURE_STORAGE_ACCOUNT", Azurite.ACCOUNT,
                "AZURE_ACCESS_KEY", Azurite.KEY,
                "AZURE_ENDPOINT", Azurite.endpoint(port));
        Command get = xbcloud("get", "azure://made-by-put/full").env(variables);
        assertThat(get.succeed().stdoutBytes()).isEqualTo(stream.stdoutBytes());

        xbcloud("delete", "azure://made-by-put/full").env(variables).succeed();
        assertThat(get.run().expectExit(1).stderr()).contains("Cannot list full");
    }

    @Test
    void anS3JobLoadsNoneOfAzuresSdk() throws IOException {
        Path log = folder.resolve("classes");
        Lifeboat.command("list", Servers.minio().newRepo())
                .javaOptions("-Xlog:class+load:file=" + log)
                .succeed();

        assertThat(Files.readString(log).replaceAll(" source: .*", ""))
                .contains("software.amazon")
                .doesNotContain("com.azure", "reactor.", "com.google.cloud");
    }

    /** The class is S3's own, which Azure as the source would refuse. */
    private Repo copiedToS3() {
        Repo s3 = Servers.minio().newRepo();
        Lifeboat.command("copy", azure, "latest", "--to", s3.location(), "--storage-class", "REDUCED_REDUNDANCY")
                .env(s3.environment())
                .succeed();
        return s3;
    }

    private static Command xbcloud(Object... words) {
        return Lifeboat.command("xbcloud").with(words).with("--no-defaults");
    }
}
