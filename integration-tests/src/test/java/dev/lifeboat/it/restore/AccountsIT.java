package dev.lifeboat.it.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.RestoreReport;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Servers;
import java.time.Clock;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Restoring accounts, and restoring as an account that may do little. */
class AccountsIT {
    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void restoresAccountsButNeverTheRestoringOne(Product product) {
        Database source = Servers.source(product);
        Database target = Servers.target(product);
        String drop = "DROP USER IF EXISTS store_app, store_admin; DROP ROLE IF EXISTS store_reader";
        try {
            Store store =
                    Store.take(source, """
                    CREATE DATABASE store_users; CREATE TABLE store_users.t (n INT); INSERT INTO store_users.t VALUES (4);
                    CREATE ROLE store_reader; GRANT SELECT ON store_users.t TO store_reader;
                    CREATE USER store_app IDENTIFIED BY 'saved'; GRANT store_reader TO store_app;
                    SET DEFAULT ROLE store_reader %s store_app;
                    CREATE USER store_admin IDENTIFIED BY 'saved';
                    """.formatted(product.isMariaDb() ? "FOR" : "TO"), "store_users", "--users");
            target.execute(
                    "CREATE USER store_admin IDENTIFIED BY 'own'", "GRANT ALL ON *.* TO store_admin WITH GRANT OPTION");
            ServerSettings admin = Core.account(target, "store_admin", "own");

            store.restore(admin, Core.everything(), Store.options().users(true), Job.silent());
            assertThat(query(target, "store_app", "saved").succeed().stdout()).isEqualTo("4\n");
            query(target, "store_admin", "own").succeed();

            target.execute("ALTER USER store_app IDENTIFIED BY 'changed'", "DROP DATABASE store_users");
            Job job = Job.silent();
            store.restore(admin, Core.everything(), Store.options().users(true), job);
            assertThat(job.omissions()).anyMatch(omission -> omission.object().contains("store_app"));
            query(target, "store_app", "changed").succeed();
        } finally {
            source.execute(drop);
            target.execute(drop);
            target.dropSchemas("store\\_users");
        }
    }

    @Test
    void overwriteReplacesAnAccount() {
        try (DatabaseServer server = DatabaseServer.start(Product.MYSQL)) {
            Store store = Store.take(server, """
                    CREATE DATABASE store_users; CREATE TABLE store_users.t (n INT);
                    CREATE USER store_app IDENTIFIED BY 'saved'; GRANT SELECT ON store_users.* TO store_app;
                    """, "store_users", "--users");
            server.execute("ALTER USER store_app IDENTIFIED BY 'changed'", "GRANT DELETE ON *.* TO store_app");

            store.command(server, "--users", "--overwrite").succeed();
            query(server, "store_app", "saved").succeed();
            assertThat(server.column("SHOW GRANTS FOR store_app")).noneMatch(grant -> grant.contains("DELETE"));
        }
    }

    /** No globals, no LOAD DATA, no schema for a journal and no other definer: a hosted server at its strictest. */
    @Test
    void anAccountWithOneSchemaRestoresThroughInsertsAndResumesFromAFile() {
        Store store = Store.of(Product.MYSQL);
        Database target = Servers.secondMysql();
        target.execute(
                "CREATE USER store_owner IDENTIFIED BY 'pw'",
                "GRANT ALL ON store.* TO store_owner",
                "SET GLOBAL log_bin_trust_function_creators = 1");
        try {
            ServerSettings owner = Core.account(target, "store_owner", "pw");
            RestoreOptions.Builder options = Store.options();
            AtomicReference<Job> first = new AtomicReference<>();
            first.set(new Job(
                    event -> {
                        if (event instanceof Event.TableProgress table
                                && table.table().equals("store.keyless")
                                && table.rows() > 0) {
                            first.get().cancel();
                        }
                    },
                    Clock.systemUTC()));
            assertThatThrownBy(() -> store.restore(owner, Core.everything(), options, first.get()))
                    .hasMessage("Interrupted.");

            Job second = Job.silent();
            RestoreReport report =
                    store.restore(owner, Core.everything(), options.resume(true).verify(true), second);
            assertThat(report.verifiedTables()).isEqualTo(6);
            assertThat(report.plan().notes())
                    .anyMatch(note -> note.contains("INSERT statements"))
                    .anyMatch(note -> note.contains("local_infile."));
            assertThat(second.omissions())
                    .hasSize(6)
                    .allMatch(omission -> omission.reason().contains("--definer current"));

            Job third = Job.silent();
            store.restore(
                    owner,
                    Core.everything(),
                    Store.options().existing(RestoreOptions.Existing.OVERWRITE).definer(RestoreOptions.Definer.CURRENT),
                    third);
            assertThat(third.omissions()).isEmpty();
            assertThat(target.value("SELECT DEFINER FROM information_schema.VIEWS WHERE TABLE_SCHEMA = 'store'"))
                    .isEqualTo("store_owner@%");
            assertThat(target.fingerprint("store"))
                    .containsAll(store.fingerprint().stream()
                            .filter(line -> line.startsWith("table"))
                            .toList());
        } finally {
            target.dropSchemas("store");
            target.execute("DROP USER store_owner", "SET GLOBAL log_bin_trust_function_creators = DEFAULT");
        }
    }

    private static Command query(Database server, String user, String password) {
        return Command.of(
                server.product().program("mysql"),
                server.as(user, password),
                "-N",
                "-e",
                "SELECT n FROM store_users.t");
    }
}
