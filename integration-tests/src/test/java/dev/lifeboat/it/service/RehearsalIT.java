package dev.lifeboat.it.service;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A drill proves only what a recovery would bring back. */
class RehearsalIT {
    private final Repo repo = Repo.folder();

    @Test
    void theReplayAndTheStoredCodeAreProvenOrNamed() {
        try (DatabaseServer source = DatabaseServer.start(
                Product.MARIADB, "--log-bin", "--binlog-format=ROW", "--innodb-log-file-size=8M")) {
            source.execute(
                    "CREATE USER owner IDENTIFIED BY 'unknown'",
                    "CREATE DATABASE shop",
                    "GRANT SELECT ON shop.* TO owner",
                    "CREATE TABLE shop.t (id INT PRIMARY KEY)",
                    "CREATE DEFINER = owner VIEW shop.v AS SELECT * FROM shop.t");
            Lifeboat.succeed("backup", repo, source, "--name", "b");
            source.execute("INSERT INTO shop.t VALUES (1)", "INSERT INTO shop.t VALUES (2)");
            String second = source.value("SELECT @@gtid_binlog_pos");
            Lifeboat.succeed("binlog", "archive", repo, source);

            drill("--until", second, "--assert", "SELECT COUNT(*) = 1 FROM shop.v")
                    .expectExit(0);
            assertThat(Lifeboat.succeed("check", repo, "--max-drill-age", "1d").stdout())
                    .contains("drill, with replay");

            // The log now changes a row that it never inserted.
            source.execute(
                    "SET sql_log_bin = 0",
                    "INSERT INTO shop.t VALUES (3)",
                    "SET sql_log_bin = 1",
                    "DELETE FROM shop.t");
            Lifeboat.succeed("binlog", "archive", repo, source);
            assertThat(drill().expectExit(1).stderr()).contains("restores, but its binary logs do not replay");
            JsonNode listed = Lifeboat.succeed("list", repo, "--json").json().get(0);
            assertThat(listed.get("lastProven").isTextual()).isTrue();
            assertThat(listed.get("replayProven").booleanValue()).isFalse();

            source.execute("CREATE DEFINER = gone PROCEDURE shop.p() DO 0", "REVOKE SELECT ON shop.* FROM owner");
            Lifeboat.succeed("backup", repo, source, "--name", "files", "--physical");
        }
        Result unusable =
                Lifeboat.run("drill", repo, "files", "--no-replay", "--json").expectExit(3);
        assertThat(unusable.stderr())
                .contains("procedure shop.p: it fails until its definer", "view shop.v: it cannot be opened");
        assertThat(unusable.json().get("recorded").booleanValue()).isFalse();
    }

    private Result drill(Object... words) {
        return Lifeboat.run("drill", repo, "b", List.of(words));
    }
}
