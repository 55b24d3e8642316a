package dev.lifeboat.it.interchange;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Files as other programs and people really write them, each a small case of its kind. */
class RealFilesIT {
    private static final String CITIES =
            "CREATE TABLE shed.t (id INT, city VARCHAR(60), remark TEXT, day DATE, at TIMESTAMP NULL) CHARSET utf8mb4";

    private final Database server = Servers.secondMariadb();

    @TempDir
    Path folder;

    @AfterEach
    void dropSchemas() {
        List.of("shed", "one", "two", "club").forEach(server::dropSchemas);
    }

    @ParameterizedTest
    @CsvSource({
        "mysqldump-4.1.sql, 2",
        "phpmyadmin-2.11.sql, 2",
        "completed-without-settings.sql, 1",
        "mydumper-edited, 2"
    })
    void aWholeDumpIsNotTakenForACutOne(String name, int rows) {
        Imports imports = Imports.into(server).database("shed");
        imports.file(example(name));

        assertThat(imports.omissions()).isEmpty();
        assertThat(server.number("SELECT COUNT(*) FROM shed.tool")).isEqualTo(rows);
    }

    @Test
    void phpMyAdminsSeparateFilesShareOneFooter() throws IOException {
        Path first = example("phpmyadmin-separate-files/host_one.sql");
        Files.copy(first, folder.resolve("host_one.sql"));
        Files.writeString(folder.resolve("host_two.sql"), "CREATE DATABASE two;\n");
        assertThat(Imports.fails(
                        Failure.Kind.DAMAGED, () -> Imports.into(server).file(folder)))
                .contains("host_one.sql was cut short");

        Imports.into(server).file(first.getParent());

        assertThat(server.column("SELECT name FROM one.tool UNION ALL SELECT name FROM two.part"))
                .containsExactly("saw", "nut");
    }

    @Test
    void aCutDumpReplacesNothingAndThePlanSaysWhereACutCannotBeSeen() throws IOException {
        server.execute(
                "CREATE DATABASE shed",
                "CREATE TABLE shed.tool (id INT)",
                "INSERT INTO shed.tool VALUES (1), (2), (3), (4)");
        Path typed = Files.writeString(folder.resolve("typed.sql"), "CREATE TABLE tool (id INT);\n");
        String old = Files.readString(example("mysqldump-4.1.sql"));
        Path cutOld = Files.writeString(folder.resolve("old.sql"), old.substring(0, old.indexOf("INSERT")));

        for (Path cut : List.of(example("mysqlpump-cut.sql"), cutOld)) {
            assertThat(Imports.fails(
                            Failure.Kind.DAMAGED,
                            () -> Imports.into(server)
                                    .database("shed")
                                    .overwrite()
                                    .file(cut)))
                    .contains("cut short");
        }

        assertThat(server.number("SELECT COUNT(*) FROM shed.tool")).isEqualTo(4);
        assertThat(warningsOfPlan(typed)).contains("a cut between two statements cannot be seen");
        assertThat(warningsOfPlan(example("mysqldump-4.1.sql"))).doesNotContain("cannot be seen");
    }

    @Test
    void tablesTakeTheirSchemasCurrentCharacterSet() {
        Imports.into(server).file(example("schema-charset-changed.sql"));

        for (int i = 1; i <= 4; i++) {
            assertThat(server.value("SELECT body FROM club.new" + i)).isEqualTo("Привет");
        }
    }

    @Test
    void aSchemasNameMayHoldALineBreak() {
        try {
            Imports.into(server)
                    .pipe(
                            "CREATE DATABASE `shed\n2`;\nUSE `shed\n2`;\nCREATE TABLE t (n INT);\nINSERT INTO t VALUES (7);\n");

            assertThat(server.number("SELECT n FROM `shed\n2`.t")).isEqualTo(7);
        } finally {
            server.dropSchemas("shed_2");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void anImplicitIndexKeepsItsPlace(Product product) {
        Database target = Servers.source(product);
        String script = """
                CREATE DATABASE shed; USE shed; SET foreign_key_checks = 0;
                CREATE TABLE loan (id INT PRIMARY KEY, a INT, b INT, c INT, d INT, due INT, note TEXT,
                  FOREIGN KEY (a) REFERENCES reader (id), CONSTRAINT named FOREIGN KEY (b) REFERENCES reader (id),
                  FOREIGN KEY (c) REFERENCES reader (id), KEY (due), KEY later (c, due), FOREIGN KEY (d) REFERENCES reader (id));
                CREATE TABLE reader (id INT PRIMARY KEY);
                INSERT INTO reader VALUES (1);
                """
                + IntStream.range(0, 60)
                        .mapToObj(i ->
                                "INSERT INTO loan VALUES (%d, 1, 1, 1, 1, 1, '%s');\n".formatted(i, "x".repeat(20_000)))
                        .collect(joining());
        try {
            target.load(script);
            List<List<String>> expected = target.rows("SHOW CREATE TABLE shed.loan");
            target.dropSchemas("shed");

            Imports.into(target).pipe(script);

            assertThat(target.rows("SHOW CREATE TABLE shed.loan")).isEqualTo(expected);
        } finally {
            target.dropSchemas("shed");
        }
    }

    @Test
    void csvLoadsOrTheMessageNamesTheOptionThatLoadsIt() throws IOException {
        server.execute("CREATE DATABASE shed", CITIES);
        Path noon = Files.writeString(folder.resolve("noon.csv"), "id,at\n1,2024-03-09 12:00\n");

        assertThat(load(example("dates-year-first.csv"), "day"))
                .containsExactly("2024-03-09", "2024-03-10", "2024-03-11");
        assertThat(refusal(example("short-rows.csv"), 4)).contains("--allow-short-rows");
        assertThat(load(example("short-rows.csv"), "CONCAT_WS('/', city, remark)", "--allow-short-rows"))
                .containsExactly("Leeds/by train", "York", "Bath");
        assertThat(refusal(example("polish-windows-1250.csv"), 2)).contains("--encoding");
        assertThat(load(example("polish-windows-1250.csv"), "city", "--encoding=windows-1250"))
                .contains("Wrocław");
        assertThat(refusal(example("chinese-gbk.csv"), 2)).contains("--encoding");
        assertThat(refusal(noon, 2)).contains("--time-zone");
        assertThat(load(noon, "TIME(at)", "--time-zone=+08:00")).containsExactly("04:00:00");
    }

    private String warningsOfPlan(Path script) {
        return Lifeboat.succeed("import", script, server, "--database=shed", "--overwrite", "--dry-run", "--json")
                .json()
                .findPath("plan")
                .path("warnings")
                .toString();
    }

    private String refusal(Path file, int exitCode) {
        return Lifeboat.run("import", file, server, "--table=shed.t")
                .expectExit(exitCode)
                .stderr();
    }

    private List<String> load(Path file, String expression, String... options) {
        server.execute("TRUNCATE shed.t");
        Lifeboat.succeed("import", file, server, "--table=shed.t", List.of(options));
        return server.column("SELECT " + expression + " FROM shed.t ORDER BY id");
    }

    private static Path example(String name) {
        return Tools.data("cases/" + name);
    }
}
