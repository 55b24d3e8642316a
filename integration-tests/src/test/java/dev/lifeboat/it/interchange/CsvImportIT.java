package dev.lifeboat.it.interchange;

import static dev.lifeboat.it.interchange.Imports.fails;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.source.ImportTarget;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CsvImportIT {
    @TempDir
    Path folder;

    private Database server;

    @AfterEach
    void dropSchema() {
        server.dropSchemas("csv_in");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void loadsASpreadsheetInChunksAsTheCleanRows(Product product) throws IOException {
        server = Servers.target(product);
        server.execute(
                "CREATE DATABASE csv_in",
                "CREATE TABLE csv_in.t (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(20) CHARACTER SET latin1, price DECIMAL(8,2), paid BIT(1), at TIMESTAMP NULL, size ENUM('2','1'), twice INT AS (price * 2), kept INT DEFAULT 7)");
        StringBuilder text = new StringBuilder("Orders; spring\r\n\r\nAt;NAME;Price;Paid;Size;Id\r\n");
        for (int id = 0; id < 5000; id++) {
            text.append("01.02.2024 13:30;\"Zoë;\n\\%d €\";1.234,50;TRUE;1;%1$d\r\n".formatted(id));
        }
        Path file = Files.writeString(folder.resolve("orders.csv"), text, Charset.forName("windows-1252"));

        Lifeboat.succeed(
                "import", file, server, "--table", "csv_in.t", "--chunk-size", "64K", "--time-zone", "Europe/Berlin");

        assertThat(
                        server.rows(
                                "SELECT COUNT(*), MIN(id), MAX(id) FROM csv_in.t WHERE CONVERT(name USING utf8mb4) = BINARY CONCAT('Zoë;\\n\\\\', id, ' €') AND price = 1234.5"
                                        + " AND paid = 1 AND at = '2024-02-01 12:30:00' AND size + 0 = 2 AND twice = 2469 AND kept = 7"))
                .containsExactly(List.of("5000", "0", "4999"));
    }

    @Test
    void leavesTheTableAsItWasWhenARowDoesNotFit() throws IOException {
        server = Servers.mysql();
        server.execute(
                "CREATE DATABASE csv_in",
                "CREATE TABLE csv_in.t (id INT PRIMARY KEY, parent INT, s VARCHAR(3) CHARACTER SET latin1, FOREIGN KEY (parent) REFERENCES csv_in.t (id))",
                "INSERT INTO csv_in.t VALUES (1, NULL, 'old')");
        String many = IntStream.range(10, 30_000).mapToObj(id -> id + ",,a\n").collect(joining());

        assertThat(refusal(Failure.Kind.DAMAGED, many + "2,,long\n")).contains("Line 29992", "column s", "'long'");
        assertThat(refusal(Failure.Kind.FAILED, "2,,a\n3,,漢\n")).contains("line 3 of", "column 's'");
        assertThat(refusal(Failure.Kind.FAILED, "2,,a\n1,,b\n")).contains("Duplicate entry '1'");
        assertThat(refusal(Failure.Kind.FAILED, "2,,a\n3,9,b\n")).contains("--no-foreign-key-checks");
        assertThat(server.column("SELECT s FROM csv_in.t")).containsExactly("old");

        Lifeboat.succeed("import", file("3,9,new\n"), server, "--table", "csv_in.t", "--no-foreign-key-checks");
        assertThat(server.column("SELECT s FROM csv_in.t ORDER BY id")).containsExactly("old", "new");
    }

    @Test
    void needsNoMoreThanInsertAndReadsAPipe() {
        server = Servers.secondMysql();
        server.execute(
                "CREATE DATABASE csv_in",
                "CREATE TABLE csv_in.t (id INT AUTO_INCREMENT PRIMARY KEY, s TEXT CHARSET utf8mb4, n DECIMAL(5,2), b BLOB, j JSON)",
                "CREATE USER csv_clerk IDENTIFIED BY 'pw'",
                "GRANT SELECT, INSERT ON csv_in.t TO csv_clerk");
        try {
            Lifeboat.command("import", "-", server.as("csv_clerk", "pw"), "--table", "csv_in.t")
                    .stdin("s\tn\tb\tj\nit's 😀\t1.5\t0x00FF\t[1]\n\"\"\t\t\t\n".getBytes(UTF_16LE))
                    .succeed();

            assertThat(server.rows("SELECT id, s, n, HEX(b), j FROM csv_in.t ORDER BY id"))
                    .containsExactly(
                            List.of("1", "it's 😀", "1.50", "00FF", "[1]"), Arrays.asList("2", "", null, null, null));
        } finally {
            server.execute("DROP USER csv_clerk");
        }
    }

    private String refusal(Failure.Kind kind, String rows) throws IOException {
        Path file = file(rows);
        ImportTarget table = new ImportTarget(List.of(), List.of("csv_in.t"), List.of());
        return fails(kind, () -> Imports.into(server).tuned().destination(table).file(file));
    }

    private Path file(String rows) throws IOException {
        return Files.writeString(folder.resolve("rows.csv"), "id,parent,s\n" + rows);
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void generatedValuesAgreeInAnySpelling(Product product) throws IOException {
        server = Servers.target(product);
        server.execute("CREATE DATABASE csv_in", """
                CREATE TABLE csv_in.t (id INT AUTO_INCREMENT PRIMARY KEY, n DECIMAL(8,2), s CHAR(9), at DATETIME,
                  half DECIMAL(8,2) AS (n / 2) STORED, d DOUBLE AS (n / 7e0) STORED, f FLOAT AS (n / 7e0) STORED,
                  big BOOL AS (n > 5) STORED, bits BIT(9) AS (n > 5) STORED, z INT(5) ZEROFILL AS (n * 100) STORED,
                  upper VARCHAR(9) CHARSET latin1 AS (UPPER(RTRIM(s))) STORED, day DATE AS (DATE(at)) STORED,
                  clock TIME(2) AS (TIME(at)) STORED, later DATETIME(3) AS (at + INTERVAL 1 DAY) STORED,
                  b BINARY(3) AS (UNHEX('0A')) STORED, flags SET('x','y') AS ('x,y') STORED,
                  j JSON AS (JSON_OBJECT('bb', 1, 'c', 2)) STORED, shown INT AS (n) VIRTUAL) CHARSET utf8mb4""", "INSERT INTO csv_in.t (n, s) VALUES (1, 'old'), (3, 'old')");

        assertThat(omissions("""
                n,s,at,half,d,f,big,bits,z,upper,day,clock,later,b,flags,j,shown
                3,zoë ,2024-01-20 09:05,1.5,0.428571429,0.428571,false,0,300,ZOË,20 Jan 2024,9:05 AM,2024-01-21T09:05,0x0a,"y,x","{""bb"": 1, ""c"": 2}",99
                10.01,b,2024-01-20,5.005,1.43,1.4299999,TRUE,1,"1,001",B,20.01.2024,0:00,2024-01-21,0x0A0000,"x,y",,
                1,,,,0.142857142857143,1.42857e-1,,,,"",,,,,,,
                2,,,\\N,NULL,DEFAULT,,,,\\N,,,,,,,
                """)).isEmpty();
        // A placeholder is no sign that the file spells NULL out, which would make these empty text.
        assertThat(server.number("SELECT COUNT(*) FROM csv_in.t WHERE s IS NULL"))
                .isEqualTo(2);
        assertThat(omissions("n,half,d,f,big,upper,day\n3,1.51,0.428572,0.42858,0,X,soon\n"))
                .singleElement()
                .asString()
                .contains("csv_in.t", "generated column (half, d, f, upper, day)");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aGeneratedValueThatDiffersIsNamedThoughOtherRowsHaveIt(Product product) throws IOException {
        server = Servers.target(product);
        server.execute(
                "CREATE DATABASE csv_in",
                "CREATE TABLE csv_in.t (id INT AUTO_INCREMENT PRIMARY KEY, n INT, odd INT AS (n % 2) STORED, twice INT AS (n * 2) STORED)",
                "INSERT INTO csv_in.t (id, n) VALUES (1, 1), (2, 2)");
        String many = IntStream.range(10, 20_000)
                .mapToObj(n -> "%d,%1$d,%d,%d\n".formatted(n, n % 2, n * 2))
                .collect(joining());

        assertThat(omissions("id,n,odd,twice\n" + many)).isEmpty();
        assertThat(omissions("id,n,odd\n,1,1\n,1,1\n5,2,0\n")).isEmpty();
        assertThat(omissions("n,odd,twice\n1,0,2\n2,1,4\n"))
                .singleElement()
                .asString()
                .contains("column (odd)");
        assertThat(omissions("n;twice\n617;1.234\n")).singleElement().asString().contains("twice", "--decimal");

        Path file = Files.writeString(folder.resolve("keyed.csv"), "id,n,odd,twice\n3,1,1,4\n");
        assertThat(Lifeboat.run("import", file, server, "--table", "csv_in.t")
                        .expectExit(3)
                        .stderr())
                .contains("csv_in.t", "keyed.csv in a stored generated column (twice)");
        assertThat(server.value("SELECT twice FROM csv_in.t WHERE id = 3")).isEqualTo("2");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void withoutAKeyNoRowStandsInForAnother(Product product) throws IOException {
        server = Servers.target(product);
        server.execute("CREATE DATABASE csv_in", """
                CREATE TABLE csv_in.t (f FLOAT, d DOUBLE(8,2), s VARCHAR(9), j JSON, times INT DEFAULT 1,
                  big INT AS (f + d > 5) STORED, size INT AS (LENGTH(s) * times) STORED, items INT AS (JSON_LENGTH(j)) STORED)""");
        String good = """
                f,d,s,j,times,big,size,items
                0.1,0.07,a,"{""b"": 1e2, ""a"": [0.30000000000000004]}",1,0,1,2
                16777217,1,"a ",[1],1,1,2,1
                0.1,0.07,a,"{""b"": 1e2, ""a"": [0.30000000000000004]}",2,0,2,2
                0.2,0.07,a,[],1,0,1,0
                """;
        assertThat(omissions(good)).isEmpty();
        assertThat(omissions(good)).isEmpty();

        assertThat(omissions("f,d,s,j,times,big,items\n0.3,0.07,a,[],1,1,1\n"))
                .singleElement()
                .asString()
                .contains("column (big, items)");
        // An older row has this size, for other times.
        server.execute("INSERT INTO csv_in.t (s, times) VALUES ('abc', 2)");
        assertThat(omissions("s,size\nabc,3\nabc,6\n"))
                .singleElement()
                .asString()
                .contains("column (size)");
    }

    private List<String> omissions(String text) throws IOException {
        Imports imports = Imports.into(server).destination(new ImportTarget(List.of(), List.of("csv_in.t"), List.of()));
        imports.file(Files.writeString(folder.resolve("rows.csv"), text));
        return imports.omissions();
    }
}
