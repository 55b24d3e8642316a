package dev.lifeboat.it.nightly;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a new user is told, from {@code init} to the undo of an UPDATE, on MySQL with its default log settings. */
@Tag("wide")
class FirstAccidentIT {

    private final Path folder = Scratch.folder();
    private final Path setup = folder.resolve("setup");
    private final Path metrics = folder.resolve("lifeboat.prom");

    @Test
    void theRunbookRaisesNoAlarmAndSaysWhatItDid() throws IOException {
        try (DatabaseServer server = DatabaseServer.start(Product.MYSQL, "--log-bin=binlog");
                Hook hook = new Hook()) {
            server.execute(
                    "CREATE DATABASE shop; USE shop",
                    "CREATE TABLE orders (id INT PRIMARY KEY, status VARCHAR(9), note TEXT,"
                            + " updated_at DATETIME(6) DEFAULT '2020-01-01' ON UPDATE CURRENT_TIMESTAMP(6))",
                    "CREATE TABLE audit (id INT AUTO_INCREMENT PRIMARY KEY, status VARCHAR(9))",
                    "INSERT INTO orders (id, status) WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 50) SELECT n, 'paid' FROM s",
                    "CREATE TRIGGER audited AFTER UPDATE ON orders FOR EACH ROW INSERT INTO audit (status) VALUES (NEW.status)");

            Result init = Lifeboat.succeed(
                    "init", "--yes", "-o", setup, Repo.folder(), server, "--server-bin", Product.MYSQL.bin());
            assertThat(init.stdout())
                    .contains(
                            "binlog_rows_query_log_events = ON",
                            "alerts nobody",
                            "LIFEBOAT_CONFIG=" + setup.resolve("lifeboat.toml"));
            assertThat(init.stderr()).contains("private server").doesNotContain("event_scheduler", "innodb_flush_log");
            assertThat(setup.resolve("lifeboat.toml"))
                    .content()
                    .contains("host = ")
                    .doesNotContain("server-public-key");
            Files.delete(setup.resolve("identity.txt"));

            withProfile("backup").succeed();
            assertThat(withProfile("list").succeed().stdout().lines())
                    .last()
                    .asString()
                    .contains("backup time only");
            assertThat(withProfile("drill").succeed().stdout())
                    .contains("replayed: the archive does not reach this backup yet");

            List<Object> monitoring =
                    List.of("--webhook", hook.url(), "--webhook-on", "failure", "--metrics-file", metrics);
            try (Running follower = withProfile("binlog", "archive", "--follow", "--interval", "5s", monitoring)
                    .start()) {
                follower.until(() -> Files.exists(metrics));
                server.execute(
                        "UPDATE shop.orders SET status = 'cancelled'",
                        "UPDATE shop.orders SET note = 'later' WHERE id = 7",
                        "DELETE FROM shop.orders WHERE id = 9");
                assertThat(withProfile("binlog", "archive", monitoring)
                                .succeed()
                                .stderr())
                        .contains("Waiting");
                assertThat(metrics).content().containsPattern("exit_code\\{[^}]*} 0\n");
                follower.signal("TERM").await().expectExit(143);
            }
            assertThat(hook.calls).isEmpty();

            String accident = withProfile(
                            "binlog", "search", "--since", "1h", "--table", "shop.orders", "--min-rows", 100, "--json")
                    .succeed()
                    .json()
                    .at("/0/transaction")
                    .asText();
            assertThat(accident).matches("binlog\\.\\d+:\\d+");

            List<Object> undo = List.of("undo", accident, "-u", "root");
            Result preview = withProfile(undo).run().expectExit(3);
            assertThat(preview.stdout())
                    .contains(
                            "20 of 99; --limit",
                            "Would change 99 rows, with 2 conflicts",
                            "an update and a conflict: 1 row,")
                    .containsPattern("delete +shop.audit")
                    .containsPattern("id=7 +status: 'cancelled' -> 'paid'\n")
                    .containsPattern(
                            "id=7 +left as it is: only updated_at .*; now updated_at is '.*'; before the transaction, ")
                    .containsPattern("id=9 +left as it is: whole row ");
            withProfile(undo, "--apply").run().expectExit(3);
            assertThat(server.rows("SELECT status, note, YEAR(updated_at) > 2020 FROM shop.orders WHERE id = 7"))
                    .containsExactly(List.of("paid", "later", "1"));
            assertThat(server.column("SELECT id FROM shop.audit")).containsExactly("51");
        }
    }

    private Command withProfile(Object... words) {
        return Lifeboat.command(words)
                .env(Map.of(
                        "LIFEBOAT_CONFIG", setup.resolve("lifeboat.toml").toString(), "LIFEBOAT_PROFILE", "nightly"));
    }
}
