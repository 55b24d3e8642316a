package dev.lifeboat.it.dump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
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
}
