package dev.lifeboat.it.spine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SakilaIT {
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void reachesASecondServerUnchangedThroughEveryKindOfStorage(Product product) {
        Database source = Servers.source(product);
        Database target = Servers.target(product);
        try {
            source.load(Tools.sharedData("sakila/schema.sql"), Tools.sharedData("sakila/data.sql"));
            List<String> original = source.fingerprint("sakila");
            assertThat(original).anyMatch(line -> line.contains("`rental`") && line.contains("rows=16044"));

            for (Repo repo : List.of(
                    Repo.folder(), Servers.minio().newRepo(), Servers.gcs().newRepo())) {
                Lifeboat.succeed("backup", repo, source, "--database", "sakila");
                Lifeboat.succeed("restore", repo, target, "latest");

                assertThat(target.fingerprint("sakila")).as("through %s", repo).isEqualTo(original);
                target.dropSchemas("sakila");
            }
        } finally {
            source.dropSchemas("sakila");
            target.dropSchemas("sakila");
        }
    }
}
