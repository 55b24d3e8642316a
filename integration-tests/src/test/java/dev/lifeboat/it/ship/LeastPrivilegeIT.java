package dev.lifeboat.it.ship;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.transfer.TransferSettings;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Servers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The shipped grants and bucket policies allow each job, and not the others'. */
class LeastPrivilegeIT {
    private static final String BUCKET = "acme-backups";

    @BeforeAll
    static void createIdentities() {
        Minio minio = Servers.minio();
        minio.client().createBucket(request -> request.bucket(BUCKET));
        for (String role : List.of("backup", "restore", "prune")) {
            minio.mc("admin", "user", "add", "test", role, Shipped.PASSWORD).succeed();
            minio.mc("admin", "policy", "create", "test", role, Shipped.file("bucket-policies/" + role + ".json"))
                    .succeed();
            minio.mc("admin", "policy", "attach", "test", role, "--user", role).succeed();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void backsUpAndRestores(Product product) {
        Database source = Servers.source(product);
        Database target = Servers.target(product);
        try {
            for (Database server : List.of(source, target)) {
                Shipped.grant(server);
                server.execute("CREATE USER shop_app", "GRANT ALL ON shop.* TO shop_app");
            }
            target.execute("SET GLOBAL log_bin_trust_function_creators = ON");
            Shipped.createShop(source);
            source.execute(
                    "USE shop",
                    "CREATE DEFINER = shop_app VIEW names AS SELECT name FROM customers",
                    "CREATE DEFINER = shop_app PROCEDURE tally() SELECT COUNT(*) FROM orders",
                    "CREATE DEFINER = shop_app TRIGGER tidy BEFORE INSERT ON customers FOR EACH ROW SET NEW.name = TRIM(NEW.name)",
                    "CREATE DEFINER = shop_app EVENT sweep ON SCHEDULE EVERY 1 DAY DISABLE DO DELETE FROM orders");
            Command.Target reader = source.as("lifeboat_backup", Shipped.PASSWORD);

            Lifeboat.succeed("backup", as("backup", product), reader, "--database", "shop");
            Lifeboat.succeed(
                    "restore",
                    as("restore", product),
                    target.as("lifeboat_restore", Shipped.PASSWORD),
                    "latest",
                    "--verify");
            assertThat(target.fingerprint("shop")).isEqualTo(source.fingerprint("shop"));
            Result write = Command.of(product.program("mysql"), reader, "-e", "DELETE FROM shop.orders")
                    .run();
            assertThat(write.stderr()).contains("DELETE command denied");
            // The shared server's log holds what every other test wrote, so the runbooks' test does the archiving.
            Lifeboat.succeed("doctor", source.as("lifeboat_backup", Shipped.PASSWORD), "--for", "binlog");
        } finally {
            target.execute("SET GLOBAL log_bin_trust_function_creators = DEFAULT");
            for (Database server : List.of(source, target)) {
                Shipped.dropAccounts(server);
                server.execute("DROP DATABASE IF EXISTS shop", "DROP USER IF EXISTS shop_app");
            }
        }
    }

    @Test
    void theUndoAccountSufficesOnMariaDb() {
        undoes(Product.MARIADB);
    }

    /** A trigger with another definer, a table without a key, dropped objects, and a write that is not archived. */
    @Tag("wide")
    @ParameterizedTest
    @EnumSource(names = "MYSQL")
    void undoes(Product product) {
        try (DatabaseServer server = DatabaseServer.start(
                product, "--log-bin=binlog", "--binlog-format=ROW", "--log-bin-trust-function-creators")) {
            Shipped.createShop(server);
            Shipped.grant(server);
            server.execute(
                    "CREATE USER shop_app",
                    "GRANT ALL ON shop.* TO shop_app",
                    "USE shop",
                    "CREATE TABLE audit (name VARCHAR(20))",
                    "CREATE TABLE notes (id INT PRIMARY KEY, customer INT, FOREIGN KEY (customer) REFERENCES customers (id))",
                    "INSERT INTO notes VALUES (1, 1)",
                    "CREATE DEFINER = shop_app TRIGGER audited AFTER UPDATE ON customers FOR EACH ROW INSERT INTO audit VALUES (OLD.name)",
                    "CREATE DEFINER = shop_app VIEW names AS SELECT name FROM customers",
                    "CREATE DEFINER = shop_app PROCEDURE tally() SELECT COUNT(*) FROM orders",
                    "CREATE DEFINER = shop_app EVENT sweep ON SCHEDULE EVERY 1 DAY DISABLE DO DELETE FROM orders");
            Repo repo = Repo.folder();
            Command.Target reader = server.as("lifeboat_backup", Shipped.PASSWORD);
            Lifeboat.succeed("backup", repo, reader);
            List<String> wanted = server.fingerprint("shop");
            server.execute(
                    "USE shop; BEGIN; UPDATE customers SET name = 'x'; DELETE FROM orders; COMMIT",
                    "DROP TABLE notes; DROP VIEW names; DROP PROCEDURE tally; DROP EVENT sweep");
            Lifeboat.succeed("binlog", "archive", repo, reader);
            List<String> logged =
                    Lifeboat.succeed("binlog", "search", repo, "--json").json().findValuesAsText("transaction");
            server.execute("CREATE DATABASE later");

            Lifeboat.succeed(
                    "undo",
                    logged.subList(logged.size() - 5, logged.size()),
                    repo,
                    server.as("lifeboat_undo", Shipped.PASSWORD),
                    "--apply",
                    "--server-bin",
                    product.bin());

            assertThat(server.fingerprint("shop")).isEqualTo(wanted);
        }
    }

    @Test
    void everyRoleKeepsEventsAndOnlyBackupWritesElsewhere() {
        for (String role : List.of("backup", "restore", "prune")) {
            StorageSettings settings = StorageSettings.builder("s3://" + BUCKET + "/db1")
                    .endpoint(Servers.minio().endpoint())
                    .credentials(role, Shipped.PASSWORD)
                    .build();
            try (Transfer transfer = Transfer.open(settings, TransferSettings.DEFAULTS, Job.silent())) {
                transfer.put("_events/lease", new byte[1]);
                transfer.delete("_events/lease");
                if (!role.equals("backup")) {
                    assertThatThrownBy(() -> transfer.put("b.manifest.json", new byte[1]))
                            .hasMessageContaining("AccessDenied");
                }
            }
        }
    }

    @Test
    void onlyBackupWritesAndOnlyPruneDeletes() {
        Lifeboat.succeed("put", as("backup", "streams"), "one", "--series", "s", "--", "echo", "1");
        assertThat(Lifeboat.run("put", as("restore", "streams"), "two", "--", "echo", "2")
                        .expectExit(1)
                        .stderr())
                .containsIgnoringCase("denied");
        Lifeboat.succeed("put", as("backup", "streams"), "two", "--series", "s", "--", "echo", "2");
        Lifeboat.run("prune", as("backup", "streams"), "--keep-last", 1).expectExit(1);
        assertThat(keys()).contains("db1/streams/one.manifest.json");

        Lifeboat.succeed("prune", as("prune", "streams"), "--keep-last", 1);
        assertThat(keys())
                .contains("db1/streams/two.manifest.json")
                .noneMatch(key -> key.startsWith("db1/streams/one"));
    }

    private static List<String> keys() {
        return Servers.minio().client().listObjectsV2(list -> list.bucket(BUCKET)).contents().stream()
                .map(object -> object.key())
                .toList();
    }

    private static Repo as(String role, Object folder) {
        Map<String, String> environment =
                new HashMap<>(Servers.minio().environment(Servers.minio().port()));
        environment.putAll(Map.of("AWS_ACCESS_KEY_ID", role, "AWS_SECRET_ACCESS_KEY", Shipped.PASSWORD));
        return new Repo("s3://" + BUCKET + "/db1/" + folder, environment);
    }
}
