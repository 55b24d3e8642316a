package dev.lifeboat.it.ship;

import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Tools;
import java.nio.file.Path;

/** The files in src/, and an application's schema to try them on. */
final class Shipped {
    static final String PASSWORD = "a-test-password";

    private static final String ACCOUNTS = "lifeboat_backup, lifeboat_restore, lifeboat_undo";

    private Shipped() {}

    static Path file(String name) {
        return Tools.ROOT.resolve("src").resolve(name);
    }

    static void createShop(Database server) {
        server.execute(
                "CREATE DATABASE shop",
                "USE shop",
                "CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR(20))",
                "CREATE TABLE orders (id INT PRIMARY KEY, customer INT, FOREIGN KEY (customer) REFERENCES customers (id))",
                "INSERT INTO customers VALUES (1, 'Zoë'), (2, NULL)",
                "INSERT INTO orders VALUES (1, 1), (2, 1), (3, 2)");
    }

    /** Creates the accounts, and gives them the shipped grants. */
    static void grant(Database server) {
        for (String account : ACCOUNTS.split(", ", -1)) {
            server.execute("CREATE USER %s IDENTIFIED BY '%s'".formatted(account, PASSWORD));
        }
        server.load(file(server.product().isMariaDb() ? "grants/mariadb.sql" : "grants/mysql.sql"));
    }

    static void dropAccounts(Database server) {
        server.execute("DROP USER IF EXISTS " + ACCOUNTS);
    }
}
