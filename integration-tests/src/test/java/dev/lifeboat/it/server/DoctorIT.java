package dev.lifeboat.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DoctorIT {
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void theGrantsThatItPrintsAreEnoughForABackupAndARestore(Product product) {
        Database database = Servers.source(product);
        database.execute(
                "CREATE DATABASE doctor_shop",
                "CREATE TABLE doctor_shop.t (id INT PRIMARY KEY)",
                "CREATE PROCEDURE doctor_shop.p() SELECT 1",
                "CREATE DEFINER = doctor_gone PROCEDURE doctor_shop.orphan() SELECT 1",
                "CREATE USER doctor_user IDENTIFIED BY 'sesame'",
                "GRANT SELECT ON doctor_shop.* TO doctor_user");
        try {
            Repo repo = Repo.folder();
            List<Object> common = List.of(repo, database.as("doctor_user", "sesame"), "--database", "doctor_shop");
            String report = Lifeboat.run(
                            "doctor", common, "--database", "doctorunseen", "--for", "backup,binlog,restore")
                    .expectExit(1)
                    .stdout();
            assertThat(report)
                    .contains("GRANT SHOW VIEW, TRIGGER, EVENT ON `doctor_shop`.* TO `doctor_user`@`%`;")
                    .contains("GRANT SELECT, SHOW VIEW, TRIGGER, EVENT ON `doctorunseen`.*")
                    .doesNotContain("sesame");

            database.execute(report.lines()
                    .map(String::strip)
                    .filter(line -> line.startsWith("GRANT "))
                    .toArray(String[]::new));

            assertThat(Lifeboat.succeed(
                                    "doctor", common, "--for", "backup,binlog,restore", "--server-bin", product.bin())
                            .stdout())
                    .contains("can be written and read")
                    .doesNotContain("GRANT");
            assertThat(Lifeboat.succeed("backup", common, "--json")
                            .json()
                            .findValue("binlog")
                            .has("position"))
                    .isTrue();

            database.execute("DROP DATABASE doctor_shop");
            assertThat(Lifeboat.run("restore", "latest", common).expectExit(3).stderr())
                    .contains("doctor_shop.orphan: it fails until its definer", "check the 1 item");
            assertThat(
                            database.column(
                                    "SELECT ROUTINE_NAME FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA = 'doctor_shop'"))
                    .containsExactlyInAnyOrder("p", "orphan");
        } finally {
            database.execute("DROP DATABASE IF EXISTS doctor_shop", "DROP USER doctor_user");
        }
    }

    @Test
    void goesOnToTheRepositoryWhenTheServerIsOutOfReach() {
        Result result = Lifeboat.run(
                "doctor",
                Repo.folder(),
                "--no-defaults",
                "--socket",
                Scratch.folder().resolve("nobody"),
                "--json");
        assertThat(result.expectExit(6).json().findValuesAsText("status")).contains("unreachable", "ok");
    }
}
