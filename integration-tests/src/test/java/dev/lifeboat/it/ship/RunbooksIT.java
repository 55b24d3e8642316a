package dev.lifeboat.it.ship;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the commands of docs/recovery.md as they are printed. */
class RunbooksIT {
    private final Repo repo = Repo.folder();
    private final Path identity = Scratch.folder().resolve("identity.txt");

    @Test
    void everyRunbookOnMariaDb() throws IOException {
        try (DatabaseServer production = DatabaseServer.start(Product.MARIADB, "--log-bin", "--binlog-format=ROW");
                DatabaseServer spare = DatabaseServer.start(Product.MARIADB)) {
            Shipped.createShop(production);
            Shipped.grant(production);
            production.execute(replicationAccount());
            List<String> saved = production.fingerprint("shop");
            Command.of(Tools.program("age-keygen"), "-o", identity).succeed();
            String recipient = Command.of(Tools.program("age-keygen"), "-y", identity)
                    .succeed()
                    .stdout()
                    .strip();
            List<Object> backup = List.of(
                    "backup", repo, production.as("lifeboat_backup", Shipped.PASSWORD), "--recipient", recipient);
            Lifeboat.succeed(backup);

            assertThat(runbook("Before you start", spare).succeed().stdout()).contains("complete", "orders");
            runbook("From a logical backup", spare).succeed();
            assertThat(spare.fingerprint("shop")).isEqualTo(saved);
            assertThat(spare.value("SHOW GRANTS FOR repl")).contains("REPLICATION SLAVE");

            spare.execute("DELETE FROM shop.orders WHERE id > 1");
            assertThat(runbook("Without binary logs", spare).succeed().stdout()).contains("- id=2");
            assertThat(spare.fingerprint("shop")).isEqualTo(saved);

            production.execute("INSERT INTO shop.orders SELECT seq, 2 FROM shop.seq_4_to_200");
            List<String> beforeTheAccident = production.fingerprint("shop");
            production.execute("DELETE FROM shop.orders");
            String accident = production.value("SELECT @@gtid_binlog_pos");
            Lifeboat.succeed(
                    "binlog",
                    "archive",
                    repo,
                    production.as("lifeboat_backup", Shipped.PASSWORD),
                    "--recipient",
                    recipient);
            spare.dropSchemas("shop");
            runbook("Recover on a spare server", spare).env("POINT", accident).succeed();
            assertThat(spare.fingerprint("shop")).isEqualTo(beforeTheAccident);

            production.execute("INSERT INTO shop.orders VALUES (5000, 2)");
            assertThat(runbook("Find it", production).succeed().stdout()).contains(accident);
            runbook("Get the table as it was", production)
                    .env("ACCIDENT", accident)
                    .succeed();
            runbook("Undo it", production).env("ACCIDENT", accident).succeed();
            assertThat(production.column("SELECT id FROM shop.orders WHERE id NOT IN (SELECT id FROM shop.orders_old)"))
                    .containsExactly("5000");
            production.execute("DROP TABLE shop.orders_old", "DELETE FROM shop.orders WHERE id = 5000");
            assertThat(production.fingerprint("shop")).isEqualTo(beforeTheAccident);

            Lifeboat.succeed(backup, "--physical", "--name", "files");
            Path datadir = Scratch.folder();
            runbook("From a physical backup", spare)
                    .env("BACKUP", "files")
                    .env("DATADIR", datadir)
                    .succeed();
            try (DatabaseServer rebuilt = DatabaseServer.open(Product.MARIADB, datadir)) {
                assertThat(rebuilt.fingerprint("shop")).isEqualTo(beforeTheAccident);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aReplicaCatchesUp(Product product) throws IOException {
        Database source = Servers.source(product);
        String[] gtids =
                product.isMariaDb() ? new String[0] : new String[] {"--gtid-mode=ON", "--enforce-gtid-consistency=ON"};
        try (DatabaseServer replica = DatabaseServer.start(product, gtids)) {
            Shipped.createShop(source);
            source.execute(replicationAccount());
            Lifeboat.succeed("backup", repo, source, "--database", "shop");
            source.execute("INSERT INTO shop.orders VALUES (4, 2)");

            runbook("Seed it", replica).succeed();
            runbook(product.isMariaDb() ? "Follow MariaDB" : "Follow MySQL", replica)
                    .env("SOURCE", Loopback.HOST)
                    .env("PORT", source.port())
                    .env("PASSWORD", Shipped.PASSWORD)
                    .succeed();
            Awaitility.await()
                    .atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(replica.column("SELECT id FROM shop.orders ORDER BY id"))
                            .as(() -> replica.rows("SHOW REPLICA STATUS").toString())
                            .containsExactly("1", "2", "3", "4"));
        } finally {
            source.execute("DROP DATABASE IF EXISTS shop", "DROP USER IF EXISTS repl");
        }
    }

    private static String[] replicationAccount() {
        return new String[] {
            "CREATE USER repl IDENTIFIED BY '" + Shipped.PASSWORD + "'", "GRANT REPLICATION SLAVE ON *.* TO repl"
        };
    }

    /** The commands under a heading, in the shell that "Before you start" sets up. */
    private Command runbook(String heading, Database target) throws IOException {
        Matcher block = Pattern.compile("(?s)\n#+ " + heading + "\n(?:(?!\n##).)*?```sh\n(.*?)```")
                .matcher(Files.readString(Tools.ROOT.resolve("docs/recovery.md")));
        assertThat(block.find()).as(heading).isTrue();
        Path home = optionFile(target).getParent();
        Files.createSymbolicLink(home.resolve("mysql"), target.product().program("mysql"));
        return Command.shell(block.group(1))
                .in(home)
                .onPath(home)
                .env("HOME", home)
                .env("LIFEBOAT_REPO", repo)
                .env(Files.exists(identity) ? Map.of("LIFEBOAT_IDENTITY", identity.toString()) : Map.of())
                .env("BACKUP", "latest");
    }

    private static Path optionFile(Database server) throws IOException {
        return Files.writeString(
                Scratch.folder().resolve(".my.cnf"),
                "[client]\nprotocol = TCP\nhost = %s\nport = %d\nuser = root\n"
                        .formatted(Loopback.HOST, server.port()));
    }
}
