package dev.lifeboat.it.interchange;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExportIT {
    @TempDir
    Path folder;

    private final List<Database> used = new ArrayList<>();

    @AfterEach
    void dropSchemas() {
        for (Database server : used) {
            List.of("awkward%", "sakila", "export_out", "extremes", "till").forEach(server::dropSchemas);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void thePlainClientLoadsTheScriptToTheSameFingerprint(Product product) {
        Database source = use(Servers.source(product));
        Database target = use(Servers.target(product));
        source.load(
                Tools.data("awkward/common.sql"),
                Tools.data(product.isMariaDb() ? "awkward/mariadb.sql" : "awkward/mysql.sql"));
        backUp(source, "awkward*");

        Result export = export("sql").run();
        Command.of(product.program("mysql"), target)
                .stdin(out().resolve("b.sql"))
                .succeed();

        // JSON text cannot carry these values, and both the backup and the export say so.
        List<String> inexact = product.isMariaDb()
                ? List.of()
                : List.of("awkward_mysql.json_doubles", "awkward_mysql.json_typed_scalars");
        inexact.forEach(table -> assertThat(export.expectExit(3).stderr()).contains(table));
        Predicate<String> exact = line ->
                inexact.stream().noneMatch(table -> line.replace("`", "").contains(table));
        assertThat(target.fingerprint("awkward%").stream().filter(exact))
                .hasSizeGreaterThan(80)
                .containsExactlyElementsOf(
                        source.fingerprint("awkward%").stream().filter(exact).toList());
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void thePlainClientLoadsWhatAServerWouldNotAcceptAsItPrintsIt(Product product) {
        Database source = use(Servers.source(product));
        Database target = use(Servers.target(product));
        source.load(Tools.data("awkward/extremes.sql"));
        if (!product.isMariaDb()) {
            source.load(Tools.data("cases/view-long-expression.sql"));
        }
        Core.backUp(
                source,
                new Repo(folder.resolve("repo").toString(), Map.of()),
                "b",
                Clock.systemUTC(),
                product.isMariaDb() ? new String[] {"extremes"} : new String[] {"extremes", "till"});

        export("sql").succeed();
        Command.of(product.program("mysql"), target)
                .stdin(out().resolve("b.sql"))
                .succeed();

        assertThat(target.fingerprint("extremes")).isEqualTo(source.fingerprint("extremes"));
        if (!product.isMariaDb()) {
            assertThat(target.rows("SELECT * FROM till.daily")).containsExactly(List.of("2024-01-01", "-5.00"));
        }
    }

    @Test
    void clickHouseGetsTheCountsAndSumsOfSakila() throws IOException {
        Database source = use(Servers.mysql());
        source.load(Tools.sharedData("sakila/schema.sql"), Tools.sharedData("sakila/data.sql"));
        backUp(source, "sakila");

        export("csv").succeed();

        assertThat(Files.readString(out().resolve("clickhouse.sql")))
                .contains(
                        "`amount` Decimal(5, 2)",
                        "`return_date` Nullable(DateTime('UTC'))",
                        "ORDER BY (`actor_id`, `film_id`)");
        assertSameSumsInClickHouse(source, "sakila", 16);
    }

    @Test
    void csvSpellsEveryKindOfValueAndComesBack() throws IOException {
        Database source = use(Servers.mariadb());
        String columns =
                "(id BIGINT UNSIGNED PRIMARY KEY, `=s` VARCHAR(20), l VARCHAR(9) CHARACTER SET latin1, n DECIMAL(6,2) ZEROFILL, f FLOAT, b BLOB,"
                        + " bits BIT(9), e ENUM('2','a,b'), m SET('x','y'), d DATE, at DATETIME(3), u UUID)";
        source.execute(
                "CREATE DATABASE export_out CHARACTER SET utf8mb4",
                "CREATE TABLE export_out.`../t` " + columns,
                "CREATE TABLE export_out.`../T` " + columns,
                "INSERT INTO export_out.`../t` VALUES"
                        + " (1, 'say \"hi\",\\r\\n😀', 'é€', 1.5, 0.1, X'00FF', 256, 2, 3, '1969-12-31', '2024-01-02 03:04:05.678', '6ccd780c-baba-1026-9564-5b8c656024db'),"
                        + " (2, '', '\\\\N', 0, -16777215, '', 0, 1, 0, '2024-02-29', NULL, NULL),"
                        + " (18446744073709551615, '=1+1', 'NULL', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)");
        backUp(source, "export_out");

        export("csv").with("--no-guard-formulas").succeed();

        Path file = out().resolve("export_out.%2E%2E%2Ft~2.csv");
        assertThat(Files.readString(file)).isEqualTo("""
                id,=s,l,n,f,b,bits,e,m,d,at,u\r
                1,"say ""hi"",\r
                😀",é€,1.50,0.1,0x00FF,256,"a,b","x,y",1969-12-31,2024-01-02 03:04:05.678,6ccd780c-baba-1026-9564-5b8c656024db\r
                2,"","\\N",0.00,-1.6777215e7,0x,0,2,"",2024-02-29,\\N,\\N\r
                18446744073709551615,=1+1,"NULL",\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N\r
                """);
        Lifeboat.succeed("import", file, source, "--table", "export_out.`../T`");
        assertThat(source.rows("CHECKSUM TABLE export_out.`../t`, export_out.`../T`").stream()
                        .map(row -> row.get(1))
                        .distinct())
                .hasSize(1);
        source.execute("DELETE FROM export_out.`../T`");
        assertSameSumsInClickHouse(source, "export_out", 2);

        assertThat(export("csv").run().expectExit(5).stderr()).contains("not an empty folder");
        Scratch.delete(out());
        export("csv")
                .with("--guard-formulas", "--null", "", "--table", "export_out.`../t`")
                .succeed();
        assertThat(Files.readString(out().resolve("export_out.%2E%2E%2Ft.csv")))
                .contains("id,\"'=s\",", ",-1.6777215e7,", "615,\"'=1+1\",\"NULL\",,,");
    }

    @Test
    void csvNamesEveryColumnThatItChangesOrLacks() throws IOException {
        Database source = use(Servers.mariadb());
        source.execute(
                "CREATE DATABASE export_out",
                "CREATE TABLE export_out.t (n INT, plain TEXT, risky TEXT, twice INT AS (2 * n))",
                "INSERT INTO export_out.t (n, plain, risky) VALUES (-1, 'a=b', '=1+1')");
        backUp(source, "export_out");

        assertThat(export("csv").run().expectExit(3).stderr())
                .contains("column risky of export_out.t", "--no-guard-formulas", "column twice of export_out.t")
                .doesNotContain("column n ", "column plain");
        assertThat(out().resolve("export_out.t.csv")).content().isEqualTo("n,plain,risky\r\n-1,a=b,\"'=1+1\"\r\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sql", "csv"})
    void whatTheBackupLacksInTheSelectionIsNamed(String format) {
        Database source = use(Servers.mariadb());
        source.execute(
                "CREATE DATABASE export_out",
                "CREATE TABLE export_out.orders (n INT) ENGINE = MyISAM",
                "CREATE TABLE export_out.merged (n INT) ENGINE = MERGE UNION = (export_out.orders)",
                "CREATE TABLE export_out.`orders.lost` (n INT)",
                "ALTER TABLE export_out.`orders.lost` DISCARD TABLESPACE");
        backUp(source, "export_out");

        Map.of(
                        "order*",
                        "export_out.`orders.lost`",
                        "*",
                        "export_out.`orders.lost`",
                        "merged",
                        "table export_out.merged")
                .forEach((tables, named) -> {
                    Result result = export(format)
                            .with("--table", "export_out." + tables)
                            .run();
                    assertThat(result.expectExit(3).stderr()).contains(named);
                    Scratch.delete(out());
                });
        export(format).with("--table", "export_out.orders").succeed();
    }

    @Test
    void sqlNamesAStoredColumnThatDependsOnTheTimeZone() {
        Database source = use(Servers.mysql());
        source.execute(
                "CREATE DATABASE export_out",
                "CREATE TABLE export_out.t (n INT, at TIMESTAMP NULL, shown DATE AS (DATE(at)), kept INT AS (DAY(shown)) STORED, twice INT AS (2 * n) STORED)",
                "INSERT INTO export_out.t (n, at) VALUES (1, '2024-01-02 03:04:05')");
        backUp(source, "export_out");

        assertThat(export("sql").run().expectExit(3).stderr())
                .contains("column kept of export_out.t", "check the 1 item");
    }

    @Test
    void aDamagedBackupLeavesNoFiles() throws IOException {
        Database source = use(Servers.mariadb());
        source.execute("CREATE DATABASE export_out", "CREATE TABLE export_out.t SELECT 1 AS id");
        backUp(source, "export_out");
        try (Stream<Path> files = Files.walk(folder.resolve("repo"))) {
            Path chunk = files.filter(file -> file.toString().endsWith(".tsv.zst"))
                    .findFirst()
                    .orElseThrow();
            Files.write(chunk, new byte[(int) Files.size(chunk)]);
        }

        assertThat(export("sql").run().expectExit(4).stderr()).contains(".tsv.zst");
        assertThat(out()).doesNotExist();
    }

    /** For each column: how many values there are, and their sum, or that of their lengths or their seconds. */
    private void assertSameSumsInClickHouse(Database source, String schema, int tables) throws IOException {
        try (ClickHouse clickHouse = new ClickHouse()) {
            clickHouse.load(out());
            Map<String, List<List<String>>> columns = clickHouse
                    .rows("SELECT table, name, type FROM system.columns WHERE database = '" + schema
                            + "' FORMAT TabSeparatedRaw")
                    .stream()
                    .collect(Collectors.groupingBy(column -> column.get(0), TreeMap::new, Collectors.toList()));
            assertThat(columns).hasSize(tables);
            StringBuilder theirs = new StringBuilder();
            List<List<BigDecimal>> expected = new ArrayList<>();
            columns.forEach((table, described) -> {
                List<String> binary = source.column(
                        "SELECT column_name FROM information_schema.columns WHERE table_schema = '%s' AND table_name = '%s' AND data_type REGEXP 'blob|geometry'"
                                .formatted(schema, table));
                StringJoiner there =
                        new StringJoiner(", ", "SELECT count(), ", " FROM `%s`.`%s`;\n".formatted(schema, table));
                StringJoiner here =
                        new StringJoiner(", ", "SELECT COUNT(*), ", " FROM `%s`.`%s`".formatted(schema, table));
                for (List<String> column : described) {
                    List<String> terms = terms(column.get(2), binary.contains(column.get(1)));
                    there.add(("count(%1$s), sum(" + terms.get(0) + ")").formatted("`" + column.get(1) + "`"));
                    here.add(("COUNT(%1$s), SUM(" + terms.get(1) + ")").formatted("`" + column.get(1) + "`"));
                }
                theirs.append(there);
                expected.add(numbers(source.rows(here.toString()).get(0)));
            });
            assertThat(clickHouse.rows(theirs.toString()).stream().map(ExportIT::numbers))
                    .containsExactlyElementsOf(expected);
        }
    }

    /** What to add up in ClickHouse, and what in the source. */
    private static List<String> terms(String type, boolean binary) {
        if (type.contains("String")) {
            return List.of("lengthUTF8(%1$s)", binary ? "2 + 2 * LENGTH(%1$s)" : "CHAR_LENGTH(CONCAT(%1$s))");
        }
        if (type.contains("DateTime")) {
            return List.of("toUInt32(%1$s)", "UNIX_TIMESTAMP(%1$s)");
        }
        if (type.contains("Date")) {
            return List.of("toUInt16(%1$s)", "DATEDIFF(%1$s, '1970-01-01')");
        }
        if (type.contains("Float")) {
            return List.of("round(%1$s)", "ROUND(%1$s)");
        }
        return type.contains("UInt64") ? List.of("%1$s %% 1000", "%1$s %% 1000") : List.of("%1$s", "%1$s");
    }

    private static List<BigDecimal> numbers(List<String> row) {
        return row.stream()
                .map(text -> text == null || text.equals("\\N")
                        ? BigDecimal.ZERO
                        : new BigDecimal(text).stripTrailingZeros())
                .toList();
    }

    private Database use(Database server) {
        used.add(server);
        return server;
    }

    private void backUp(Database source, String schemas) {
        Core.backUp(source, new Repo(folder.resolve("repo").toString(), Map.of()), "b", Clock.systemUTC(), schemas);
    }

    private Command export(String format) {
        return Lifeboat.command(
                "export", "-r", folder.resolve("repo"), "latest", "--format", format, "--output", out());
    }

    private Path out() {
        return folder.resolve("out");
    }
}
