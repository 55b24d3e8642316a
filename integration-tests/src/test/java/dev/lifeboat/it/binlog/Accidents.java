package dev.lifeboat.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Result;
import java.util.ArrayList;
import java.util.List;

/**
 * A shop with cascades and a trigger, in the schema {@code live}, and its twin in {@code model}. Good writes go to both
 * and accidents only to the first, so a repair must make the two equal.
 */
final class Accidents implements AutoCloseable {
    enum Setup {
        MYSQL_GTIDS_MINIMAL(
                Product.MYSQL,
                "--gtid-mode=ON",
                "--enforce-gtid-consistency=ON",
                "--binlog-row-image=MINIMAL",
                "--plugin-load-add=mysql_clone.so"),
        MYSQL_NO_GTIDS(Product.MYSQL, "--plugin-load-add=mysql_clone.so"),
        MARIADB_MIXED(Product.MARIADB, "--binlog-format=MIXED");

        final Product product;
        private final ImmutableList<String> options;

        Setup(Product product, String... options) {
            this.product = product;
            this.options = ImmutableList.copyOf(options);
        }

        Shop start() {
            return new Shop(product, options.toArray(String[]::new));
        }
    }

    final Shop shop;

    Accidents(Setup setup) {
        shop = setup.start();
        shop.server.execute(
                "CREATE DATABASE live CHARACTER SET utf8mb4",
                "CREATE DATABASE model CHARACTER SET utf8mb4",
                "CREATE USER IF NOT EXISTS app",
                "GRANT ALL ON *.* TO app");
        write(
                "CREATE TABLE customers (id INT UNSIGNED PRIMARY KEY, email VARCHAR(40) UNIQUE, city VARCHAR(20))",
                "CREATE TABLE orders (id INT PRIMARY KEY, customer INT UNSIGNED, total FLOAT, status ENUM('new', 'paid'), note TEXT, twice DOUBLE AS (total * 2) STORED,"
                        + " CONSTRAINT buyer FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE)",
                "CREATE TABLE items (`order` INT, n INT, at TIMESTAMP(3) NULL, PRIMARY KEY (`order`, n), CONSTRAINT part FOREIGN KEY (`order`) REFERENCES orders (id) ON DELETE CASCADE)",
                "CREATE TABLE audit (what VARCHAR(40))",
                "CREATE TABLE prices (sku VARCHAR(9) PRIMARY KEY, price DECIMAL(9, 2))",
                "CREATE TABLE tags (id INT PRIMARY KEY, bits BIT(9), picture BLOB)",
                "INSERT INTO customers WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 600) SELECT n, CONCAT('é', n), 'Oslo' FROM s",
                "INSERT INTO orders (id, customer, total, status) SELECT id, id, id / 7e0, 'new' FROM customers UNION ALL SELECT id + 1000, id, 16777215, 'paid' FROM customers",
                "INSERT INTO items SELECT id, 1, '2021-10-31 00:30:00.125' FROM orders",
                "INSERT INTO prices SELECT CONCAT('s', id), id FROM customers",
                "INSERT INTO tags SELECT id, id % 512, CHAR(id % 256, 92, 39) FROM customers",
                "CREATE DEFINER = app TRIGGER gone AFTER DELETE ON customers FOR EACH ROW INSERT INTO audit VALUES (CONCAT('gone ', OLD.id))",
                "CREATE TRIGGER came AFTER INSERT ON customers FOR EACH ROW BEGIN INSERT INTO audit VALUES (CONCAT('came ', NEW.id)); END",
                "CREATE TRIGGER tagged BEFORE INSERT ON tags FOR EACH ROW SET NEW.bits = 0");
    }

    /** Good writes. */
    void write(String... statements) {
        for (String schema : List.of("live", "model")) {
            shop.server.execute("USE " + schema + "; " + String.join("; ", statements));
        }
    }

    void befall(String statement) {
        shop.server.execute("USE live", "SET time_zone = '+05:30'", statement);
    }

    /** The one transaction that a search with these options finds first, as a user would pick it from the list. */
    String find(Object... options) {
        shop.archive();
        JsonNode found = Lifeboat.succeed("binlog", "search", shop.repo, "--since", "1h", "--json", List.of(options))
                .json();
        for (JsonNode each : ImmutableList.copyOf(found).reverse()) {
            if (!each.get("marks").isEmpty()
                    || each.get("updated").asInt() + each.get("deleted").asInt() >= 100
                    || each.at("/statements/0").asText().contains("id > 100")) {
                return each.get("transaction").asText();
            }
        }
        throw new AssertionError("No accident in " + found);
    }

    Result run(String command, Object... options) {
        return Lifeboat.run(command, shop.repo, shop.server, "--server-bin", shop.product.bin(), List.of(options));
    }

    void assertRepaired() {
        assertThat(contents("live")).isEqualTo(contents("model"));
    }

    private List<List<String>> contents(String schema) {
        List<List<String>> all = new ArrayList<>();
        shop.server.fingerprint(schema).stream()
                .filter(line -> line.startsWith("table"))
                .forEach(line -> all.add(List.of(line.replace(schema, ""))));
        all.addAll(shop.server.rows(
                "SELECT TRIGGER_NAME, DEFINER, SQL_MODE, ACTION_ORDER, ACTION_TIMING, EVENT_MANIPULATION, TRIM(TRAILING ';' FROM ACTION_STATEMENT) FROM information_schema.TRIGGERS WHERE TRIGGER_SCHEMA = '%s' ORDER BY 1"
                        .formatted(schema)));
        return all;
    }

    @Override
    public void close() {
        shop.close();
    }
}
