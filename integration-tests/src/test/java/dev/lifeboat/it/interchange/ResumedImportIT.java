package dev.lifeboat.it.interchange;

import static dev.lifeboat.it.interchange.Imports.fails;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.load.journal.JournalEntry;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What others write to an interrupted import's tables is neither lost nor missed, even where the server has forgotten it. */
class ResumedImportIT {
    private static final String DONE = """
            CREATE TABLE done (id INT PRIMARY KEY, f FLOAT, p POINT, j JSON, b BIT(9), made TIMESTAMP(6) DEFAULT CURRENT_TIMESTAMP(6),
              CONSTRAINT positive CHECK (id > 0));
            INSERT INTO done (id, f, p, j, b) VALUES (1, 16777215, POINT(1, 2), '[1]', 5), (2, NULL, NULL, NULL, NULL);
            CREATE TABLE child (id INT, CONSTRAINT of_done FOREIGN KEY (id) REFERENCES done (id));
            INSERT INTO child VALUES (1), (1);
            """;

    private final Path file = Scratch.folder().resolve("dump.sql");

    @Test
    void afterARestartOfMariaDb() throws IOException {
        afterARestart(Product.MARIADB);
    }

    @Test
    @Tag("wide")
    void afterARestartOfMysql() throws IOException {
        afterARestart(Product.MYSQL);
    }

    private void afterARestart(Product product) throws IOException {
        write(DONE, "InnoDB");
        try (DatabaseServer server = DatabaseServer.start(product)) {
            interrupt(server, "changed");
            server.execute("UPDATE changed.done SET f = 16777214 WHERE id = 1");
            interrupt(server, "intact");
            write(DONE + "UPDATE child SET id = 2;", "InnoDB", file.resolveSibling("altered.sql"));
            interrupt(server, "altered", file.resolveSibling("altered.sql"));
            server.kill();
            server.startAgain();

            Imports intact = resume(server, "intact");
            intact.file(file);
            assertThat(intact.omissions()).isEmpty();
            assertWhole(server, "intact");

            assertThat(fails(
                            Failure.Kind.FAILED, () -> resume(server, "changed").file(file)))
                    .contains("changed.done holds rows that the source does not have");
            assertThat(server.number("SELECT CAST(f AS SIGNED) FROM changed.done WHERE id = 1"))
                    .isEqualTo(16777214);
            server.execute("SET foreign_key_checks = 0; TRUNCATE changed.done");
            resume(server, "changed").file(file);
            assertWhole(server, "changed");

            // No second load repeats what the script's own statements did.
            Imports altered = resume(server, "altered");
            altered.file(file.resolveSibling("altered.sql"));
            assertThat(altered.omissions())
                    .hasSize(2)
                    .allMatch(omission -> omission.matches(".*altered.(done|child).*does not show.*"));
        }
    }

    @Test
    void aCrashOfTheServerIsNobodysWrite() throws IOException {
        write(
                DONE + "UPDATE child SET id = 2; CREATE TABLE aria (n INT) ENGINE = Aria; INSERT INTO aria VALUES (1);",
                "InnoDB");
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB)) {
            Imports crashed = Imports.into(server).database("crashed");
            AtomicBoolean killed = new AtomicBoolean();
            crashed.watching(job -> {
                if (crashed.events.stream().anyMatch(Event.Retry.class::isInstance)) {
                    new Thread(job::cancel).start();
                } else if (isUnderWay(crashed) && !killed.getAndSet(true)) {
                    server.kill();
                }
            });
            fails(Failure.Kind.CANCELLED, () -> crashed.file(file));
            server.startAgain();

            Imports resumed = resume(server, "crashed");
            assertThat(resumed.file(file).plan().resuming()).isTrue();
            assertThat(resumed.omissions()).isEmpty();
            server.execute("DROP TABLE crashed.aria");
            assertWhole(server, "crashed");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aRebuildHidesNoWrite(Product product) throws IOException {
        Database server = Servers.source(product);
        write(DONE + "ALTER TABLE done FORCE;", "InnoDB");
        try {
            interrupt(server, "imp_rebuilt");
            // The server dates a table to the second.
            server.execute("DO SLEEP(1.1)", "UPDATE imp_rebuilt.child SET id = 2", "OPTIMIZE TABLE imp_rebuilt.child");
            Imports resumed = resume(server, "imp_rebuilt");
            resumed.file(file);
            assertThat(resumed.omissions()).singleElement().asString().contains("imp_rebuilt.child");
        } finally {
            List.of("imp_rebuilt", "\\_lifeboat%").forEach(server::dropSchemas);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void anUnfinishedMyIsamTableKeepsTheRowsOfOthers(Product product) throws IOException {
        Database server = Servers.source(product);
        write(DONE, "MyISAM");
        try {
            interrupt(server, "imp_myisam");
            server.execute("INSERT INTO imp_myisam.big VALUES (0, 'mine')");
            assertThat(fails(
                            Failure.Kind.FAILED,
                            () -> resume(server, "imp_myisam").file(file)))
                    .contains("imp_myisam.big holds rows that the source does not have", "rename it");
            assertThat(server.value("SELECT s FROM imp_myisam.big WHERE id = 0"))
                    .isEqualTo("mine");

            server.execute("DELETE FROM imp_myisam.big WHERE id = 0");
            Imports resumed = resume(server, "imp_myisam");
            resumed.file(file);
            assertThat(resumed.omissions()).isEmpty();
            assertWhole(server, "imp_myisam");
        } finally {
            List.of("imp_myisam", "\\_lifeboat%").forEach(server::dropSchemas);
        }
    }

    @Test
    void aWriteThatAriaStillHasInItsCacheIsKept() throws IOException {
        Database server = Servers.source(Product.MARIADB);
        write("CREATE TABLE cached (n INT) ENGINE = Aria; INSERT INTO cached VALUES (1);", "InnoDB");
        try {
            // On one connection, the small table is finished before the large one is under way.
            interrupt(Imports.into(server).database("imp_aria").with(options -> options.threads(1)), file);
            server.execute("INSERT INTO imp_aria.cached VALUES (2)");

            assertThat(fails(
                            Failure.Kind.FAILED,
                            () -> resume(server, "imp_aria").file(file)))
                    .contains("imp_aria.cached holds rows that the source does not have");
            assertThat(server.column("SELECT n FROM imp_aria.cached")).contains("2");
        } finally {
            List.of("imp_aria", "\\_lifeboat%").forEach(server::dropSchemas);
        }
    }

    @ParameterizedTest
    @CsvSource({"Aria, *.*", "InnoDB, imp_blind.*"})
    void aTableThatCanBeNeitherDatedNorLoadedAgainIsNamed(String engine, String granted) throws IOException {
        Database server = Servers.source(Product.MARIADB);
        write(
                "CREATE TABLE t (n INT) ENGINE = %s; INSERT INTO t VALUES (1); UPDATE t SET n = 2;".formatted(engine),
                "InnoDB");
        server.execute("CREATE USER imp_blind IDENTIFIED BY 'pw'", "GRANT ALL ON %s TO imp_blind".formatted(granted));
        Path state = Scratch.folder();
        Supplier<Imports> imports = () -> Imports.into(server)
                .as("imp_blind", "pw")
                .database("imp_blind")
                .with(options -> options.stateFolder(state));
        try {
            interrupt(imports.get(), file);
            server.execute("UPDATE imp_blind.t SET n = 3");

            Imports resumed = imports.get().with(options -> options.resume(true));
            resumed.file(file);
            assertThat(resumed.omissions()).singleElement().asString().contains("imp_blind.t");
        } finally {
            server.execute("DROP USER imp_blind");
            List.of("imp_blind", "\\_lifeboat%").forEach(server::dropSchemas);
        }
    }

    @Test
    void aLaterWriteToMyIsamIsNamedAfterAKill() throws IOException {
        Database server = Servers.source(Product.MARIADB);
        write("CREATE TABLE t (n INT) ENGINE = MyISAM; INSERT INTO t VALUES (1); UPDATE t SET n = 2;", "InnoDB");
        try {
            interrupt(server, "imp_killed");
            // A killed import records no stop, and the server dates a table to the second.
            server.execute(
                    "DELETE FROM %s.progress WHERE step = %d"
                            .formatted(
                                    server.value("SHOW DATABASES LIKE '\\_lifeboat\\_restore%'"), JournalEntry.STOPPED),
                    "DO SLEEP(1.1)",
                    "UPDATE imp_killed.t SET n = 3");

            Imports resumed = resume(server, "imp_killed");
            resumed.file(file);
            assertThat(resumed.omissions()).singleElement().asString().contains("imp_killed.t");
        } finally {
            List.of("imp_killed", "\\_lifeboat%").forEach(server::dropSchemas);
        }
    }

    private void write(String start, String engine) throws IOException {
        write(start, engine, file);
    }

    private static void write(String start, String engine, Path to) throws IOException {
        String rows = IntStream.rangeClosed(1, 20_000)
                .mapToObj(id -> "(%d,'%s')".formatted(id, "x".repeat(200)))
                .collect(joining(","));
        Files.writeString(
                to,
                "SET foreign_key_checks = 0;\n%s\nCREATE TABLE big (id INT, s TEXT, KEY (id)) ENGINE = %s;\nINSERT INTO big VALUES %s;\n"
                        .formatted(start, engine, rows));
    }

    private void interrupt(Database server, String schema) {
        interrupt(server, schema, file);
    }

    private static void interrupt(Database server, String schema, Path script) {
        interrupt(Imports.into(server).database(schema), script);
    }

    private static void interrupt(Imports imports, Path script) {
        imports.watching(job -> {
            if (isUnderWay(imports)) {
                new Thread(job::cancel).start();
            }
        });
        fails(Failure.Kind.CANCELLED, () -> imports.file(script));
    }

    private static boolean isUnderWay(Imports imports) {
        return imports.events.get(imports.events.size() - 1) instanceof Event.TableProgress table
                && table.rows() > 5000;
    }

    private static Imports resume(Database server, String schema) {
        return Imports.into(server).database(schema).with(options -> options.resume(true));
    }

    private static void assertWhole(Database server, String schema) {
        assertThat(server.column("SHOW TABLES FROM " + schema)).containsExactly("big", "child", "done");
        assertThat(server.rows("SELECT COUNT(*), COUNT(DISTINCT id) FROM %s.big".formatted(schema)))
                .containsExactly(List.of("20000", "20000"));
        assertThat(server.number("SELECT COUNT(*) FROM %1$s.child JOIN %1$s.done USING (id)".formatted(schema)))
                .isEqualTo(2);
        assertThat(server.column(
                        "SELECT CONSTRAINT_NAME FROM information_schema.TABLE_CONSTRAINTS WHERE TABLE_SCHEMA = '%s'"
                                .formatted(schema)))
                .contains("of_done", "positive");
        assertThat(server.column(
                        "SELECT REFERENCED_TABLE_NAME FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE CONSTRAINT_SCHEMA = '%s'"
                                .formatted(schema)))
                .containsExactly("done");
    }
}
