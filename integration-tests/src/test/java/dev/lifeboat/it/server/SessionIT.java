package dev.lifeboat.it.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.server.ErrorCode;
import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.RowStream;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.server.ServerWarning;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.SessionPool;
import dev.lifeboat.core.server.SqlError;
import dev.lifeboat.core.server.StatementResult;
import dev.lifeboat.core.sql.Sql;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SessionIT {

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void carriesBytesBothWays(Product product) {
        Database database = Servers.target(product);
        String localInfile = database.value("SELECT @@local_infile + 0");
        database.execute("SET GLOBAL local_infile = 1", "CREATE DATABASE session_bytes");
        try {
            for (boolean compress : new boolean[] {false, true}) {
                try (Server server = Server.connect(Core.root(database).withCompression(compress), Job.silent());
                        Session session = server.open()) {
                    assertThat(server.version().flavour().title()).isEqualTo(product.isMariaDb() ? "MariaDB" : "MySQL");
                    assertThat(session.text("SELECT CONCAT(@@time_zone, @@sql_mode)"))
                            .isEqualTo("+00:00");
                    session.execute("USE session_bytes");
                    session.execute("CREATE TEMPORARY TABLE t (id INT PRIMARY KEY, b LONGBLOB)");

                    byte[] rows = ("1\t\\N\n2\t\n2\tagain\n3\t" + "\u00ff".repeat(17 * Units.MIB) + "\n")
                            .getBytes(ISO_8859_1);
                    StatementResult loaded = session.load(
                            "LOAD DATA LOCAL INFILE 'rows' INTO TABLE t CHARACTER SET binary",
                            new ByteArrayInputStream(rows));
                    assertThat(loaded.affectedRows()).isEqualTo(3);
                    assertThat(loaded.info()).contains("Skipped: 1");
                    assertThat(session.warnings())
                            .extracting(ServerWarning::number)
                            .containsExactly(1062);

                    session.execute("SET NAMES sjis");
                    session.execute("INSERT INTO t VALUES (4, '\u0095\\')".getBytes(ISO_8859_1));
                    List<Row> read = session.query("SELECT b FROM t ORDER BY id");
                    assertThat(read.get(0).isNull(0)).isTrue();
                    assertThat(read.get(1).bytes("B")).isEmpty();
                    assertThat(read.get(2).bytes(0).length).isEqualTo(17 * Units.MIB);
                    assertThat(read.get(3).bytes(0)).containsExactly(0x95, 0x5C);
                }
            }
        } finally {
            database.execute("SET GLOBAL local_infile = " + localInfile, "DROP DATABASE session_bytes");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void quotesUnderEveryModeAndSurvivesErrors(Product product) {
        try (Server server = Server.connect(Core.root(Servers.target(product)), Job.silent());
                Session session = server.open()) {
            for (String mode : List.of(
                    "",
                    "ANSI",
                    "NO_BACKSLASH_ESCAPES",
                    product.isMariaDb() ? "ORACLE,EMPTY_STRING_IS_NULL" : "TRADITIONAL")) {
                session.execute("SET sql_mode = '" + mode + "'");
                for (String value : List.of("", "it's", "\\'; --", "ends in \\", "\0\n\"😀")) {
                    Row row = session.row("SELECT " + Sql.literal(value) + " AS " + Sql.name("a`\"b\\"));
                    assertThat(row.textOrNull("a`\"b\\")).isEqualTo(value);
                }
            }
            assertThatThrownBy(() -> session.execute("SELECT * FROM mysql.größe"))
                    .isInstanceOfSatisfying(SqlError.class, error -> {
                        assertThat(error.errorCode()).isEqualTo(ErrorCode.NO_SUCH_TABLE);
                        assertThat(Failure.of(error).problem()).contains("größe");
                    });
            assertThatThrownBy(() -> session.execute(new byte[session.maxStatementBytes() + 1]))
                    .hasMessageContaining("max_allowed_packet");
            assertThat(session.globalVariable("autocommit")).contains("ON");
            assertThat(session.globalVariable("no_such_variable")).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void cancellingEndsTheStatementOnTheServer(Product product) {
        Database database = Servers.target(product);
        Job job = Job.silent();
        try (Server server = Server.connect(Core.root(database), job);
                Session session = server.open()) {
            String running = "SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE INFO IS NOT NULL AND ID = "
                    + session.id();
            CompletableFuture<StatementResult> endless =
                    CompletableFuture.supplyAsync(() -> session.execute("DO BENCHMARK(100000000000, MD5(RAND()))"));
            await().atMost(Duration.ofMinutes(1)).until(() -> database.number(running) == 1);
            job.cancel();
            assertThatThrownBy(endless::join)
                    .satisfies(e -> assertThat(Failure.of(e).kind()).isEqualTo(Failure.Kind.CANCELLED));
            await().atMost(Duration.ofMinutes(1)).until(() -> database.number(running) == 0);
        }
    }

    /** MySQL gives the same number when it closes an idle session. */
    @Test
    void mariaDbsError4031IsNoLostConnection() {
        Database database = Servers.mariadb();
        database.execute("CREATE DATABASE ordered", "CREATE TABLE ordered.t (n INT)");
        try (Server server = Server.connect(Core.root(database), Job.silent());
                Session session = server.open()) {
            assertThatThrownBy(() -> session.execute(
                            "CREATE TRIGGER ordered.late BEFORE INSERT ON ordered.t FOR EACH ROW FOLLOWS absent DO 1"))
                    .isInstanceOfSatisfying(
                            SqlError.class, error -> assertThat(error.words()).endsWith("(error 4031)"));
            assertThat(session.number("SELECT 1")).isEqualTo(1);
        } finally {
            database.dropSchemas("ordered");
        }
    }

    @Test
    void aResultIsWholeOrFails() {
        try (Server server = Server.connect(Core.root(Servers.mysql()), Job.silent());
                Session session = server.open()) {
            // With its four bytes of length, the middle one fills a frame exactly, and an empty frame follows.
            for (int length = 0xFF_FFFF - 5; length <= 0xFF_FFFF - 3; length++) {
                assertThat(session.row("SELECT REPEAT('x', " + length + ")").bytes(0).length)
                        .isEqualTo(length);
            }
            try (RowStream rows = session.stream("""
                    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3)
                    SELECT (SELECT m.i FROM n m WHERE m.i <= n.i) FROM n""")) {
                assertThat(rows.next()).isTrue();
                assertThatThrownBy(rows::next).hasMessage("Subquery returns more than 1 row");
            }
            assertThat(session.number("SELECT 7")).isEqualTo(7);
        }
    }

    @Test
    void aPoolReplacesWhatIsLostAndReportsAFailedSetUp() {
        Database database = Servers.mariadb();
        try (Server server = Server.connect(Core.root(database), Job.silent())) {
            SessionPool pool = server.pool("test", 1, session -> session.execute("SET @ready = 7"));
            long first;
            try (Session session = pool.borrow()) {
                first = session.id();
            }
            try (Session session = pool.borrow()) {
                assertThat(session.id()).isEqualTo(first);
                database.execute("KILL " + first);
                assertThatThrownBy(() -> session.execute("DO SLEEP(60)"))
                        .isInstanceOfSatisfying(
                                SqlError.class,
                                error -> assertThat(error.connectionLost()).isTrue());
            }
            try (Session session = pool.borrow()) {
                assertThat(session.number("SELECT @ready")).isEqualTo(7);
                session.execute("BEGIN");
            }
            try (Session session = pool.borrow()) {
                assertThat(session.number("SELECT @@in_transaction")).isZero();
            }
            assertThatThrownBy(server.pool("broken", 1, session -> session.execute("SET nonsense = 1"))::borrow)
                    .hasMessageContaining("nonsense");
        }
    }

    @Test
    void tellsARefusedLoginFromAServerOutOfReach() {
        ServerSettings wrong = Core.account(Servers.mariadb(), "root", "hunter2");
        assertThatThrownBy(() -> Server.connect(wrong, Job.silent())).isInstanceOfSatisfying(Failure.class, failure -> {
            assertThat(failure.kind()).isEqualTo(Failure.Kind.FAILED);
            assertThat(failure.problem()).contains("Access denied").doesNotContain("hunter2");
        });
        ServerSettings nobody = ServerSettings.socket(Scratch.folder().resolve("socket"), "root", new Secret(""));
        assertThatThrownBy(() -> Server.connect(nobody, Job.silent()))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.UNREACHABLE));
    }
}
