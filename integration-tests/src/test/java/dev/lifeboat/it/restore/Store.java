package dev.lifeboat.it.restore;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreEngine;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.RestoreReport;
import dev.lifeboat.core.load.RestoreSource;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.source.backup.BackupSource;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A backup of a small schema with one of everything, in many chunks. Each product's is made once. */
record Store(Repo repo, List<String> fingerprint) {
    static final String SCHEMA = "store";
    static final int ROWS = 12_000;

    private static final Map<Product, Store> MADE = new HashMap<>();
    private static final String SCRIPT = """
            CREATE DATABASE store CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci;
            USE store;
            CREATE TABLE digit (n INT PRIMARY KEY);
            INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
            CREATE TABLE customers (id INT PRIMARY KEY, email VARCHAR(40) NOT NULL, UNIQUE KEY by_email (email));
            INSERT INTO customers SELECT n, CONCAT(n, '@example.org') FROM digit;
            CREATE TABLE orders (
              id INT AUTO_INCREMENT PRIMARY KEY, customer INT NOT NULL, code CHAR(32) NOT NULL, title TEXT, body TEXT,
              UNIQUE KEY by_code (code), KEY by_customer (customer), FULLTEXT by_title (title), FULLTEXT by_body (body),
              CONSTRAINT ordered_by FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE,
              CONSTRAINT sane CHECK (customer >= 0), CHECK (code <> ''));
            INSERT INTO orders
              SELECT id, id % 10, MD5(id), IF(id = 7, 'lifeboat', 'parcel'), IF(id = 8, 'harbour', NULL)
              FROM (SELECT 1 + a.n + 10 * b.n + 100 * c.n + 1000 * d.n + 10000 * e.n AS id
                    FROM digit a, digit b, digit c, digit d, digit e WHERE e.n < 2) ids WHERE id <= 12000;
            CREATE TABLE keyless (line CHAR(40));
            INSERT INTO keyless SELECT SHA1(id DIV 2) FROM orders;
            CREATE TABLE legacy (id INT PRIMARY KEY, line CHAR(40)) ENGINE = MyISAM;
            INSERT INTO legacy SELECT id, SHA1(id) FROM orders WHERE id <= 3000;
            CREATE TABLE audit (what VARCHAR(20));
            CREATE FUNCTION twice(n INT) RETURNS INT DETERMINISTIC RETURN 2 * n;
            CREATE PROCEDURE note() INSERT INTO store.audit VALUES ('procedure');
            CREATE VIEW totals AS SELECT customer, twice(COUNT(*)) AS total FROM orders GROUP BY customer;
            CREATE TRIGGER unqualified AFTER INSERT ON orders FOR EACH ROW INSERT INTO audit VALUES ('unqualified');
            CREATE TRIGGER qualified AFTER INSERT ON orders FOR EACH ROW INSERT INTO store.audit VALUES ('qualified');
            CREATE EVENT sweep ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DO DELETE FROM audit;
            """;

    static synchronized Store of(Product product) {
        return MADE.computeIfAbsent(
                product, unused -> Scratch.shared(() -> take(Servers.source(product), SCRIPT, SCHEMA)));
    }

    /** Runs the script, backs the schema up, and drops it again. */
    static Store take(Database source, String script, String schema, Object... options) {
        return take(source, script, 0, schema, options);
    }

    static Store take(Database source, String script, int exitCode, String schema, Object... options) {
        try {
            source.load(script);
            Repo repo = Repo.folder();
            Lifeboat.command("backup", repo, source, "--name", "b", "--database", schema, "--chunk-size", "16K")
                    .with(options)
                    .run()
                    .expectExit(exitCode);
            return new Store(repo, source.fingerprint(schema));
        } finally {
            source.dropSchemas(schema);
        }
    }

    static RestoreOptions.Builder options() {
        return RestoreOptions.builder().stateFolder(Scratch.folder());
    }

    /** Every global that a restore may change. */
    static List<List<String>> settings(Database server) {
        List<List<String>> settings = new ArrayList<>(
                server.rows(
                        "SHOW GLOBAL VARIABLES WHERE Variable_name REGEXP"
                                + " '^(innodb_(buffer_pool_size|redo|log|io|flush|adaptive|extend)|local_infile|max_allowed_packet|event_sch|sync_)'"));
        settings.addAll(server.rows("SHOW GLOBAL STATUS LIKE 'Innodb_redo_log_enabled'"));
        return settings;
    }

    static List<String> journals(Database server) {
        return server.column("SHOW DATABASES LIKE '\\_lifeboat%'");
    }

    Command command(Command.Target target, Object... options) {
        return Lifeboat.command("restore", repo, "b", target).with(options);
    }

    /** A restore that is slow enough to interrupt, once it has committed a few chunks of the table without a key. */
    Running startSlowly(Database direct, Command.Target target, Object... options) {
        return command(target, "--limit-rate", "100K").with(options).start().until(() -> isHalfWay(direct));
    }

    RestoreReport restore(Database target, RestoreOptions.Builder options) {
        return restore(Core.root(target), Core.everything(), options, Job.silent());
    }

    RestoreReport restore(ServerSettings target, Selection selection, RestoreOptions.Builder options, Job job) {
        try (Repository repository = Repository.open(Core.settings(repo), job)) {
            RestoreSource source = new BackupSource(repository, repository.resolve("b", null), selection);
            return RestoreEngine.run(target, source, options.build(), plan -> {}, job);
        }
    }

    RestorePlan plan(Database target, RestoreOptions.Builder options) {
        try (Repository repository = Core.open(repo)) {
            RestoreSource source = new BackupSource(repository, repository.resolve("b", null), Core.everything());
            return RestoreEngine.plan(Core.root(target), source, options.build(), Job.silent());
        }
    }

    /** A copy that a test may damage. */
    Store copy() {
        Repo other = Repo.folder();
        Command.of("cp", "-R", repo.path(), other.path()).succeed();
        return new Store(other, fingerprint);
    }

    /** The stored chunks of one table, in order. */
    List<Path> chunks(String table) {
        try (Repository repository = Core.open(repo)) {
            return LogicalBackup.open(repository, repository.resolve("b", null))
                    .select(Core.tables("*." + table))
                    .tables()
                    .get(0)
                    .chunks()
                    .stream()
                    .map(chunk -> repo.path().resolve("b").resolve(chunk.path()))
                    .toList();
        }
    }

    private static boolean isHalfWay(Database server) {
        return !server.column(
                                "SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = 'store' AND TABLE_NAME = 'keyless'")
                        .isEmpty()
                && server.number("SELECT COUNT(*) FROM store.keyless") > 0;
    }
}
