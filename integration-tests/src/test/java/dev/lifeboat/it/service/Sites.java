package dev.lifeboat.it.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A source that is set up unlike any default, with an application that depends on it. */
final class Sites {
    static final String PASSWORD = "the app's own";

    /** What the application asks. */
    private static final String QUESTIONS = """
            SELECT id, body, ratio FROM notes ORDER BY id;
            SELECT 'found', COUNT(*) FROM notes WHERE MATCH (body) AGAINST ('ox' IN BOOLEAN MODE);
            SELECT * FROM berlin ORDER BY id;
            SELECT id, made, noted FROM notes ORDER BY id;
            SELECT shout('a'), 'a' || 'b', 1 / 3, @@time_zone, CONVERT_TZ('2026-01-01', '+00:00', 'SYSTEM');
            SHOW VARIABLES WHERE Variable_name LIKE 't%_isolation';
            SELECT event_name, status FROM information_schema.events;
            """;

    private Sites() {}

    /** Its machine is in Tokyo, and its sessions are in Berlin. */
    static DatabaseServer start(Product product, String... more) {
        List<String> options = new ArrayList<>(List.of(
                "--log-bin=binlog",
                "--binlog-format=STATEMENT",
                "--innodb-ft-min-token-size=2",
                "--sql-mode=STRICT_ALL_TABLES,PIPES_AS_CONCAT",
                "--div-precision-increment=9",
                "--report-password=hush-hush",
                product.isMariaDb() ? "--innodb-log-file-size=8M" : "--mysql-native-password=ON"));
        options.addAll(List.of(more));
        DatabaseServer server = DatabaseServer.startInZone("Asia/Tokyo", product, options.toArray(String[]::new));
        Path converter = Tools.program("mariadb-tzinfo-to-sql");
        String zone = Command.of(converter, "/usr/share/zoneinfo/Europe/Berlin", "Europe/Berlin")
                .succeed()
                .stdout();
        // Its preamble is for MariaDB alone.
        server.load(
                "USE mysql;\n" + zone.substring(zone.indexOf("INSERT INTO time_zone "), zone.indexOf("UNLOCK TABLES")));
        server.execute(
                "SET GLOBAL time_zone = 'Europe/Berlin'",
                "CREATE USER app IDENTIFIED %s \"%s\""
                        .formatted(product.isMariaDb() ? "BY" : "WITH mysql_native_password BY", PASSWORD),
                "CREATE USER owner ACCOUNT LOCK",
                "CREATE DATABASE site",
                "GRANT ALL ON site.* TO app, owner",
                "USE site",
                "CREATE TABLE notes (id INT PRIMARY KEY, body TEXT, made TIMESTAMP NULL, noted DATETIME,"
                        + " ratio DECIMAL(20, 9) AS (id / 7) STORED, FULLTEXT (body))",
                "INSERT INTO notes (id, body, made) VALUES (1, 'an ox and a cart', '2026-07-01 12:00:00')",
                "CREATE DEFINER = owner VIEW berlin AS SELECT id, CONVERT_TZ(noted, '+00:00', 'Europe/Berlin') AS t FROM notes",
                "CREATE DEFINER = owner FUNCTION shout(s TEXT) RETURNS TEXT DETERMINISTIC RETURN UPPER(s)",
                "SET time_zone = 'Europe/Berlin'",
                "CREATE DEFINER = owner EVENT tidy ON SCHEDULE EVERY 1 YEAR STARTS '2037-01-01' DO DELETE FROM notes");
        return server;
    }

    /** Statements whose effect depends on the zones, and on a setting that the log does not carry. */
    static void work(Database server) {
        server.execute(
                "USE site",
                "SET time_zone = 'SYSTEM'",
                "INSERT INTO notes (id, body, made, noted) VALUES (2, 1 / 3, NOW(), NOW())",
                "ALTER TABLE notes MODIFY made DATETIME",
                "SET time_zone = 'Europe/Berlin'",
                "INSERT INTO notes (id, body, noted) VALUES (3, 'the ox again', NOW())");
    }

    /** As the application, with its own account and the server's own defaults. */
    static String answers(Product product, Object... address) {
        return Command.of(product.program("mysql"), "--no-defaults")
                .with(address)
                .with("--user=app", "--batch", "site")
                .env("MYSQL_PWD", PASSWORD)
                .stdin(QUESTIONS.getBytes(UTF_8))
                .succeed()
                .stdout();
    }

    static String answers(DatabaseServer server) {
        return answers(server.product(), "--socket=" + server.socket());
    }

    /** Starts a server on a restored directory with nothing but its option file, and asks it. */
    static String answersOf(Product product, Path datadir) {
        Path folder = Scratch.folder();
        Path socket = folder.resolve("socket");
        try (Running server = Command.of(
                        product.program("mysqld"), "--defaults-file=" + datadir.resolve("lifeboat-my.cnf"))
                .with(
                        "--user=" + System.getProperty("user.name"),
                        "--skip-networking",
                        "--loose-mysqlx=OFF",
                        "--socket=" + socket)
                .env("TZ", "Asia/Tokyo")
                .start()) {
            server.until(() -> server.stderr().matches("(?s).*d: ready for connections.*"));
            return answers(product, "--socket=" + socket);
        }
    }
}
