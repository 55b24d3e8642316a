package dev.lifeboat.it.interchange;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever wrote the script, an import leaves what the vendor's client leaves. */
class ScriptDialectsIT {
    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void awkwardDumps(Product product) throws IOException {
        Database source = Servers.source(product);
        Database target = Servers.target(product);
        try {
            source.load(
                    Tools.data("awkward/common.sql"),
                    Tools.data(product.isMariaDb() ? "awkward/mariadb.sql" : "awkward/mysql.sql"));
            // The client itself stops at these rows. Large rows have a test of their own.
            source.execute("DROP TABLE IF EXISTS awkward_maria.check_violated, awkward.float_limits");
            source.dropSchemas("awkward%big");
            Path dump = dump(
                    source,
                    "awkward.sql",
                    "--routines",
                    "--events",
                    "--databases",
                    source.column("SHOW DATABASES LIKE 'awkward%'"));
            source.dropSchemas("awkward%");
            String text = Files.readString(dump, ISO_8859_1);
            assertThat(text.contains("\nLOCK TABLES `")).as("the default locks").isTrue();
            // MariaDB's own client stops at a lock beside a sequence.
            target.load(
                    product.isMariaDb()
                            ? Files.writeString(
                                    folder.resolve("unlocked.sql"),
                                    text.replaceAll("(?md)^LOCK TABLES .* WRITE;$", ""),
                                    ISO_8859_1)
                            : dump);
            List<String> expected = target.fingerprint("awkward%");
            target.dropSchemas("awkward%");

            Imports first = Imports.into(target).tuned();
            first.file(dump);
            assertThat(target.fingerprint("awkward%"))
                    .hasSizeGreaterThan(80)
                    .containsExactlyInAnyOrderElementsOf(expected);
            // The dump's own sql_mode zeroes the invalid dates, as it does through the client.
            assertThat(first.omissions())
                    .satisfiesExactlyInAnyOrder(
                            omission -> assertThat(omission).contains(".orphan_definer", "definer 'left_company'"),
                            omission -> assertThat(omission).contains("table awkward.invalid_dates", "column 'd'"));

            Imports.into(target).overwrite().file(dump);
            assertThat(target.fingerprint("awkward%")).containsExactlyInAnyOrderElementsOf(expected);
        } finally {
            source.dropSchemas("awkward%");
            target.dropSchemas("awkward%");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void sakila(Product product) {
        Path schema = Tools.sharedData("sakila/schema.sql");
        Path data = Tools.sharedData("sakila/data.sql");
        Database server = Servers.source(product);
        try {
            server.load(schema, data);
            List<String> original = server.fingerprint("sakila");
            Path dump = dump(server, "sakila.sql", "--routines", "--add-drop-database", "--databases", "sakila");
            server.load(dump);
            List<String> reloaded = server.fingerprint("sakila");
            server.dropSchemas("sakila");

            Imports.into(server).file(schema.getParent());
            assertThat(server.fingerprint("sakila")).containsExactlyInAnyOrderElementsOf(original);

            server.execute("CREATE TABLE sakila.leftover (id INT)");
            Imports.into(server).tuned().overwrite().file(dump);
            assertThat(server.fingerprint("sakila")).containsExactlyInAnyOrderElementsOf(reloaded);
        } finally {
            server.dropSchemas("sakila");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void otherProgramsAndPeople(Product product) throws IOException {
        Database server = Servers.source(product);
        List<String> scripts = new ArrayList<>();
        for (String name : List.of("phpmyadmin", "adminer", "heidisql", "navicat", "workbench", "typed")) {
            scripts.add(Files.readString(Tools.data("scripts/" + name + ".sql")).replace("\n", "\r\n"));
        }
        try {
            server.execute("CREATE DATABASE imp");
            scripts.forEach(script -> server.client("mysql", "--comments", "imp")
                    .stdin(script.getBytes(UTF_8))
                    .succeed());
            List<String> expected = server.fingerprint("imp");
            server.dropSchemas("imp");

            scripts.forEach(script -> Imports.into(server).database("imp").pipe("\uFEFF" + script));
            assertThat(server.fingerprint("imp")).hasSizeGreaterThan(25).containsExactlyInAnyOrderElementsOf(expected);
            assertThat(server.column("SELECT * FROM imp.log")).startsWith("b", "a", "fires of 6;");

            // Again, over the first result, and as PowerShell saves them. What the last one renames would be in its
            // way.
            server.execute("DROP TABLE imp.stairs");
            scripts.forEach(script -> Imports.into(server)
                    .database("imp")
                    .overwrite()
                    .pipe(("\uFEFF" + script).getBytes(StandardCharsets.UTF_16LE)));
            assertThat(server.fingerprint("imp")).containsExactlyInAnyOrderElementsOf(expected);
        } finally {
            server.dropSchemas("imp");
        }
    }

    private Path dump(Database source, String name, Object... options) {
        Path file = folder.resolve(name);
        source.client("mysqldump", options)
                .with(source.product().isMariaDb() ? List.of("--dump-history") : List.of("--set-gtid-purged=OFF"))
                .stdout(file)
                .succeed();
        return file;
    }
}
