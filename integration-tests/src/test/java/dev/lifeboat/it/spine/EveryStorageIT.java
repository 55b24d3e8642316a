package dev.lifeboat.it.spine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A whole database reaches a second server unchanged, through every kind of storage. */
class EveryStorageIT {
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void films(Product product) {
        roundTrip(
                product,
                "films",
                "rows=4000",
                List.of(
                        Repo.folder(),
                        Servers.minio().newRepo(),
                        Servers.gcs().newRepo(),
                        Servers.azurite().newRepo()),
                source -> source.client("mysql", "--init-command=SET @scale = 0.002")
                        .stdin(Tools.data("films.sql"))
                        .succeed());
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void sakila(Product product) {
        roundTrip(
                product,
                "sakila",
                "rows=16044",
                List.of(Servers.minio().newRepo()),
                source -> source.load(Tools.sharedData("sakila/schema.sql"), Tools.sharedData("sakila/data.sql")));
    }

    private static void roundTrip(
            Product product, String schema, String largest, List<Repo> repos, Consumer<Database> fill) {
        Database source = Servers.source(product);
        Database target = Servers.target(product);
        try {
            fill.accept(source);
            List<String> original = source.fingerprint(schema);
            assertThat(original).anyMatch(line -> line.contains(largest));
            for (Repo repo : repos) {
                Lifeboat.succeed("backup", repo, source, "--database", schema);
                Lifeboat.succeed("restore", repo, target, "latest");

                assertThat(target.fingerprint(schema)).as("through %s", repo).isEqualTo(original);
                target.dropSchemas(schema);
            }
        } finally {
            source.dropSchemas(schema);
            target.dropSchemas(schema);
        }
    }
}
