package dev.lifeboat.it.dump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Objects for which SHOW CREATE prints a statement that runs, and creates something else. */
class MisprintedDefinitionsIT {
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void comeBackAsTheyWere(Product product) {
        Database source = Servers.source(product);
        Database target = Servers.target(product);
        try {
            source.load(Tools.data("awkward/misprinted.sql"));
            Repo repo = Repo.folder();
            Lifeboat.succeed("backup", repo, source, "--database", "misprinted");
            Lifeboat.succeed("restore", repo, "latest", target);
            assertThat(target.fingerprint("misprinted")).isEqualTo(source.fingerprint("misprinted"));
        } finally {
            source.dropSchemas("misprinted");
            target.dropSchemas("misprinted");
        }
    }
}
