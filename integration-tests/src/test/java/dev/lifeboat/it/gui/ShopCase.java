package dev.lifeboat.it.gui;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A shop with 100 orders on a server with a binary log, an empty repository, and a user's home folder. */
abstract class ShopCase {
    static final String PASSWORD = "open sesame";

    static DatabaseServer server;

    final Repo repo = Repo.folder();

    @TempDir
    Path home;

    static void startServer() {
        server = DatabaseServer.start(Product.MARIADB, "--log-bin=binlog", "--binlog-format=ROW");
        server.execute(
                "DELETE FROM mysql.global_priv WHERE User = ''",
                "FLUSH PRIVILEGES",
                "CREATE USER dba IDENTIFIED BY '" + PASSWORD + "'",
                "GRANT ALL ON *.* TO dba WITH GRANT OPTION");
    }

    @BeforeEach
    void openTheShop() {
        server.dropSchemas("shop%");
        server.execute(
                "CREATE DATABASE shop",
                "USE shop",
                "CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR(20))",
                "INSERT INTO customers VALUES (1, 'Zoë'), (2, NULL)",
                "CREATE TABLE orders (id INT PRIMARY KEY, customer INT, status VARCHAR(9), FOREIGN KEY (customer) REFERENCES customers (id))",
                "INSERT INTO orders SELECT seq, 1, 'new' FROM seq_1_to_100",
                "CREATE TRIGGER lowered BEFORE INSERT ON orders FOR EACH ROW SET NEW.status = LOWER(NEW.status)",
                "RESET MASTER");
    }

    void backUp(String name) {
        Core.backUp(Core.root(server), Core.settings(repo), name, "shop", Job.silent());
    }

    void archive() {
        Core.archiveBinlogs(Core.root(server), Core.settings(repo), Job.silent());
    }

    /** At its first page, with the repository and the server saved. */
    App open() throws IOException {
        return new App(App.configure(home, repo, server, "root", ""));
    }

    static List<List<String>> rowsOf(String table) {
        return server.rows("SELECT * FROM " + table + " ORDER BY id");
    }
}
