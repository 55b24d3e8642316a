package dev.lifeboat.it.dump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class HiddenSchemaIT {
    @Test
    void aSchemaThatAPartialRevokeHidesIsNamed() {
        try (DatabaseServer server = DatabaseServer.start(Product.MYSQL, "--partial-revokes")) {
            server.execute(
                    "CREATE DATABASE seen",
                    "CREATE DATABASE hidden",
                    "CREATE USER reader IDENTIFIED BY 'sesame'",
                    "GRANT SELECT, SHOW VIEW, TRIGGER, EVENT ON *.* TO reader",
                    "REVOKE SELECT, SHOW VIEW, TRIGGER, EVENT ON hidden.* FROM reader");
            assertThat(Lifeboat.run("backup", Repo.folder(), server.as("reader", "sesame"))
                            .expectExit(3)
                            .stderr())
                    .contains("schema hidden: Not saved");
        }
    }

    @Test
    void onlySchemasCountAndAllOfThemDo() throws IOException {
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB)) {
            for (String folder : List.of(".cache", "lost+found", "old-copies")) {
                Files.createDirectory(server.datadir().resolve(folder));
            }
            server.execute("CREATE DATABASE shop", "CREATE DATABASE shop_hidden", "CREATE TABLE shop.t (n INT)");
            TestBackup.createAccount(server, "reader", "ALL ON shop.*");
            Command.Target reader = server.as("reader", TestBackup.PASSWORD);

            Repo repo = Repo.folder();
            Lifeboat.succeed("backup", repo, server);
            assertThat(Lifeboat.succeed("export", repo, "latest", "--format=sql", "--output=-")
                            .stdout())
                    .contains("shop_hidden")
                    .doesNotContain("#mysql50#");
            for (List<String> selection : List.of(List.<String>of(), List.of("--database", "shop*"))) {
                assertThat(Lifeboat.run("backup", Repo.folder(), reader, selection)
                                .expectExit(3)
                                .stderr())
                        .contains("other schemas");
            }
            Lifeboat.succeed("backup", Repo.folder(), reader, "--database", "shop");
        }
    }
}
