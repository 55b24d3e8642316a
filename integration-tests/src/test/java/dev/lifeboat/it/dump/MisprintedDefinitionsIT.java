package dev.lifeboat.it.dump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.util.List;
import org.junit.jupiter.api.Test;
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

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void valuesThatAServerWouldNotAcceptAgainComeBack(Product product) {
        Database source = Servers.source(product);
        Database target = Servers.target(product);
        String localInfile = target.value("SELECT @@GLOBAL.local_infile");
        try {
            source.load(Tools.data("awkward/extremes.sql"));
            Repo repo = Repo.folder();
            Lifeboat.succeed("backup", repo, source, "--database", "extremes");

            for (int allowed : List.of(1, 0)) {
                target.execute("SET GLOBAL local_infile = " + allowed);
                Lifeboat.succeed("restore", repo, "latest", target, "--tuning", "session", "--overwrite");

                assertThat(target.fingerprint("extremes")).isEqualTo(source.fingerprint("extremes"));
            }
        } finally {
            target.execute("SET GLOBAL local_infile = " + localInfile);
            source.dropSchemas("extremes");
            target.dropSchemas("extremes");
        }
    }

    @Test
    void aViewOverAnUnnamedLongExpressionComesBack() {
        Database source = Servers.mysql();
        Database target = Servers.secondMysql();
        try {
            source.load(Tools.data("cases/view-long-expression.sql"));
            Repo repo = Repo.folder();
            Lifeboat.succeed("backup", repo, source, "--database", "till");

            Lifeboat.succeed("restore", repo, "latest", target);

            assertThat(target.rows("SELECT day, Name_exp_2 FROM till.daily"))
                    .containsExactly(List.of("2024-01-01", "-5.00"));
        } finally {
            source.dropSchemas("till");
            target.dropSchemas("till");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void viewsOnViewsComeBackWithoutTheirDefiner(Product product) {
        Database source = Servers.source(product);
        Database target = Servers.target(product);
        try {
            source.load(Tools.data("cases/view-on-view.sql"));
            source.execute("CREATE VIEW desk.above AS SELECT id FROM desk.oldest");
            Repo repo = Repo.folder();
            Lifeboat.succeed("backup", repo, source, "--database", "desk");

            Result restore = Lifeboat.run("restore", repo, "latest", target).expectExit(3);

            assertThat(restore.stderr()).contains("desk.waiting", "desk.oldest").doesNotContain("could not be created");
            target.execute("CREATE USER clerk@localhost", "GRANT SELECT ON desk.* TO clerk@localhost");
            assertThat(target.fingerprint("desk")).isEqualTo(source.fingerprint("desk"));
        } finally {
            for (Database server : List.of(source, target)) {
                server.dropSchemas("desk");
                server.execute("DROP USER IF EXISTS clerk@localhost");
            }
        }
    }
}
