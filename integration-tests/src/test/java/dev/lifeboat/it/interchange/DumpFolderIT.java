package dev.lifeboat.it.interchange;

import static dev.lifeboat.it.interchange.Imports.fails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Folders that the real programs write, against what their own loaders make of them. */
class DumpFolderIT {
    private static final Map<Product, DatabaseServer> SERVERS = new EnumMap<>(Product.class);

    @TempDir
    Path folder;

    @AfterEach
    void dropSchemas() {
        SERVERS.values().forEach(server -> List.of("awkward%", "sakila%").forEach(server::dropSchemas));
    }

    @AfterAll
    static void stopServers() {
        SERVERS.values().forEach(DatabaseServer::close);
        SERVERS.clear();
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void awkwardDataComesBackAtLeastAsExactly(Product product) throws IOException {
        Database server = server(product);
        server.load(
                Tools.data("awkward/common.sql"),
                Tools.data(product.isMariaDb() ? "awkward/mariadb.sql" : "awkward/mysql.sql"));
        server.dropSchemas("awkward%big");
        List<String> original = server.fingerprint("awkward%");
        List<String> schemas = List.of(
                "awkward", "awkward_code", "awkward_names", product.isMariaDb() ? "awkward_maria" : "awkward_mysql");
        for (String schema : schemas) {
            // MySQL's program stops at a name with a slash.
            dumpTab(server, schema, product.isMariaDb() ? List.of() : List.of("--ignore-table=awkward_names.in/out"));
        }
        // It fails on two of the names, and goes on.
        mydumper(server, "^awkward").run();

        server.dropSchemas("awkward%");
        for (String schema : schemas) {
            loadTabNatively(server, schema);
        }
        List<String> byMysqlimport = exact(server, original);
        for (String schema : schemas) {
            Imports.into(server).tuned().database(schema).file(folder.resolve(schema));
        }
        assertThat(byMysqlimport).hasSizeGreaterThan(50);
        assertThat(exact(server, original))
                .containsAll(byMysqlimport)
                .anyMatch(line -> line.contains("bits"))
                .anyMatch(line -> line.contains("sjis_backslash"))
                .anyMatch(line -> line.contains("utf16_text"));

        vendor("myloader", server)
                .with("--directory", folder.resolve("mydumper"))
                .run();
        List<String> byMyloader = exact(server, original);
        Imports imports = Imports.into(server).tuned();
        imports.file(folder.resolve("mydumper"));
        assertThat(imports.omissions().toString()).contains("secret", "invisible");
        assertThat(byMyloader).hasSizeGreaterThan(50);
        assertThat(exact(server, original))
                .containsAll(byMyloader)
                .anyMatch(line -> line.contains(product.isMariaDb() ? "inet_uuid" : "json_docs"));
    }

    @Test
    void sakilaComesBackAndAnIncompleteDumpChangesNothing() throws IOException {
        Database server = server(Product.MARIADB);
        server.load(Tools.sharedData("sakila/schema.sql"), Tools.sharedData("sakila/data.sql"));
        List<String> original = server.fingerprint("sakila");
        List<String> tables =
                original.stream().filter(line -> line.startsWith("table")).toList();
        List<String> dialect = List.of(
                "--fields-terminated-by=,", "--fields-optionally-enclosed-by=\"", "--lines-terminated-by=\\r\\n");
        Path tab = dumpTab(server, "sakila", dialect, "--routines");
        mydumper(server, "^sakila").with("--compress", "--rows=5000").succeed();
        Path mydumper = folder.resolve("mydumper");
        gzip(tab.resolve("payment.txt"));

        for (Path damaged : List.of(
                tab.resolve("rental.txt"),
                tab.resolve("film.sql"),
                mydumper.resolve("sakila.actor.sql.gz"),
                mydumper.resolve("metadata"))) {
            byte[] whole = Files.readAllBytes(damaged);
            Files.write(damaged, Arrays.copyOf(whole, whole.length / 2));
            Imports cut = Imports.into(server).database("sakila").overwrite().fields(",", "\"", "\r\n");
            assertThat(fails(Failure.Kind.DAMAGED, () -> cut.file(damaged.getParent())))
                    .contains(damaged.getFileName().toString());
            Files.write(damaged, whole);
        }
        assertThat(server.fingerprint("sakila")).isEqualTo(original);

        server.dropSchemas("sakila");
        Lifeboat.succeed("import", tab, server, "--database", "sakila", "--chunk-size", "128K", dialect);
        assertThat(server.fingerprint("sakila")).hasSameSizeAs(original).containsAll(tables);

        server.execute("DELETE FROM sakila.payment");
        Lifeboat.succeed("import", mydumper, server, "--overwrite");
        assertThat(tables).hasSize(16);
        assertThat(server.fingerprint("sakila")).hasSameSizeAs(original).containsAll(tables);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void timestampsKeepTheirMomentOnAServerOutsideUtc(boolean utc) throws IOException {
        Database server = server(Product.MARIADB);
        List<String> options = utc ? List.of() : List.of("--skip-tz-utc");
        server.execute("SET GLOBAL time_zone = '+05:30'");
        try {
            server.execute("CREATE DATABASE awkward");
            server.execute("CREATE TABLE awkward.t (id INT PRIMARY KEY, at TIMESTAMP NULL)");
            server.execute("INSERT INTO awkward.t VALUES (1, FROM_UNIXTIME(1000000000))");
            Path tab = dumpTab(server, "awkward", options);
            mydumper(server, "^awkward").with(options).succeed();

            for (Path dump : List.of(tab, folder.resolve("mydumper"))) {
                server.dropSchemas("awkward");
                Imports.into(server).database("awkward").file(dump);
                assertThat(server.number("SELECT UNIX_TIMESTAMP(at) FROM awkward.t"))
                        .as(dump.toString())
                        .isEqualTo(1_000_000_000);
            }
        } finally {
            server.execute("SET GLOBAL time_zone = DEFAULT");
        }
    }

    @Test
    void aSecondTableInOneFileIsNamed() throws IOException {
        Files.writeString(folder.resolve("a.sql"), "CREATE TABLE a (n INT);\nCREATE TABLE b (n INT);\n");
        Files.writeString(folder.resolve("a.txt"), "1\n");
        Imports imports = Imports.into(server(Product.MARIADB)).database("awkward");

        imports.file(folder);

        assertThat(imports.omissions().toString()).contains("CREATE TABLE b");
    }

    private static Database server(Product product) {
        return SERVERS.computeIfAbsent(
                product, key -> DatabaseServer.start(key, "--secure-file-priv=", "--local-infile=1", "--skip-log-bin"));
    }

    /** The objects that are as they were. Then it clears the server for the next loader. */
    private static List<String> exact(Database server, List<String> original) {
        List<String> same = server.fingerprint("awkward%").stream()
                .filter(original::contains)
                .toList();
        server.dropSchemas("awkward%");
        return same;
    }

    /** Without --default-character-set, under which the server would destroy binary values. */
    private Path dumpTab(Database server, String schema, Object... options) throws IOException {
        Path tab = Files.createDirectory(folder.resolve(schema));
        Command dump =
                Command.of(server.product().program("mysqldump"), server, "--tab=" + tab, List.of(options), schema);
        byte[] rest = dump.succeed().stdoutBytes();
        if (rest.length > 0) {
            Files.write(tab.resolve("0-routines.sql"), rest);
        }
        return tab;
    }

    private void loadTabNatively(Database server, String schema) {
        server.execute("CREATE DATABASE " + schema);
        Command.shell("cat ./*.sql | \"$@\"")
                .in(folder.resolve(schema))
                .with(server.client("mysql", "--force", "--init-command=SET foreign_key_checks = 0", schema)
                        .words())
                .run();
        server.execute(
                "SET GLOBAL foreign_key_checks = 0, GLOBAL sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'");
        Command.shell("\"$@\" ./*.txt")
                .in(folder.resolve(schema))
                .with(server.product().program("mysqlimport"), server, "--local", "--force", schema)
                .run();
        server.execute("SET GLOBAL foreign_key_checks = 1, GLOBAL sql_mode = DEFAULT");
    }

    private Command mydumper(Database server, String schemas) {
        // Nothing writes meanwhile, and 0.10 can wait for ever to release its lock.
        return vendor("mydumper", server)
                .with("--no-locks")
                .with(
                        "--outputdir",
                        folder.resolve("mydumper"),
                        "--regex",
                        schemas,
                        "--triggers",
                        "--routines",
                        "--events");
    }

    private static Command vendor(String program, Database server) {
        return Command.of(
                Tools.program(program),
                "--defaults-file=/dev/null",
                "--host",
                Loopback.HOST,
                "--port",
                server.port(),
                "--user",
                "root");
    }

    private static void gzip(Path file) throws IOException {
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(Path.of(file + ".gz")))) {
            Files.copy(file, out);
        }
        Files.delete(file);
    }

    @Test
    void aBitValueThatSpellsNullLoadsOrIsNamed() throws IOException {
        Database server = server(Product.MARIADB);
        server.execute(
                "CREATE DATABASE awkward",
                "CREATE TABLE awkward.t (sure BIT(16) NOT NULL, either BIT(15), narrow BIT(14), word BIT(32))",
                "INSERT INTO awkward.t VALUES (0x5C4E, 0x5C4E, NULL, 0x4E554C4C)");
        Path tab = dumpTab(server, "awkward", "--fields-optionally-enclosed-by=\"");

        Imports imports = Imports.into(server).database("awkward").overwrite().fields("\t", "\"", "\n");
        imports.file(tab);

        assertThat(server.rows("SELECT HEX(sure), HEX(narrow), HEX(word) FROM awkward.t"))
                .containsExactly(Arrays.asList("5C4E", null, "4E554C4C"));
        assertThat(imports.omissions())
                .filteredOn(omission -> omission.contains("column"))
                .singleElement()
                .asString()
                .contains("column either of awkward.t", "23630");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aStoredGeneratedValueThatComesOutDifferentlyIsNamed(Product product) throws IOException {
        Database server = server(product);
        server.execute(
                "CREATE DATABASE awkward; USE awkward",
                "CREATE TABLE same (n INT, third DECIMAL(20, 15) AS (n / 3) STORED, d DOUBLE AS (n / 7e0) STORED,"
                        + " s VARCHAR(9) CHARACTER SET latin1 AS (CONCAT(n, CHAR(233, 9, 92 USING latin1))) STORED,"
                        + " j JSON AS (JSON_ARRAY(n, 1)) STORED, b BIT(9) AS (n) STORED, at TIMESTAMP NULL, t TIMESTAMP AS (at) STORED)",
                "INSERT INTO same (n, at) VALUES (1, '2024-03-09 12:00'), (NULL, '2024-03-10'), (92, '2024-03-11')",
                // The dump has six digits of a FLOAT.
                "CREATE TABLE other (f FLOAT, whole BIGINT AS (f) STORED, shown BIGINT AS (f) VIRTUAL)",
                "INSERT INTO other (f) VALUES (1), (16777215)");
        Path tab = dumpTab(server, "awkward");

        Imports imports = Imports.into(server).database("awkward").overwrite();
        imports.file(tab);

        assertThat(imports.omissions())
                .singleElement()
                .asString()
                .contains("awkward.other", "generated column (whole)");
    }
}
