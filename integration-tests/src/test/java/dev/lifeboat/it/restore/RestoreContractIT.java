package dev.lifeboat.it.restore;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.StatementProxy;
import dev.lifeboat.it.fixture.Toxiproxy;
import dev.lifeboat.it.restore.Dumps.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The promises of a restore, through the command line, for every kind of source. A new rule gets a method here. */
class RestoreContractIT {

    private static final String ROWS = "(?s)(LOAD DATA.* TABLE|INSERT INTO) `pact`.`item`.*";

    private static Dumps dumps;

    private final Database target = Servers.secondMariadb();

    @BeforeAll
    static void dump() throws IOException {
        dumps = new Dumps(Servers.mariadb());
    }

    @BeforeEach
    void createTheDefiner() {
        target.execute(Dumps.OWNER, "GRANT ALL ON `pact%`.* TO pact_owner");
    }

    @AfterEach
    void cleanUp() {
        List.of("pact%", "\\_lifeboat%").forEach(target::dropSchemas);
        target.execute("DROP USER IF EXISTS pact_owner");
    }

    @ParameterizedTest
    @EnumSource(names = "CSV", mode = EnumSource.Mode.EXCLUDE)
    void aCopyAndItsEventsLeaveTheOriginalAlone(Source source) {
        target.load(Dumps.SCRIPT);
        List<String> live = target.fingerprint("pact");

        assertThat(dumps.command(source, dumps.folder, "pact2")
                        .with(target)
                        .run()
                        .expectExit(3)
                        .stderr())
                .contains("trigger pact2.logged", "event pact2.sweep");

        target.execute("INSERT INTO pact2.item VALUES (3, 'oar')", "CALL pact2.wipe()");
        assertThat(target.number("SELECT COUNT(*) FROM pact2.audit")).isZero();
        assertThat(eventStatus("pact2")).isEqualTo("DISABLED");
        assertThat(target.fingerprint("pact")).isEqualTo(live);
    }

    @ParameterizedTest
    @EnumSource(names = "CSV", mode = EnumSource.Mode.EXCLUDE)
    void overwriteIsAskedForLetsNoWriteSlipInAndNamesWhatItCosts(Source source) throws IOException {
        target.load(Dumps.SCRIPT + """
                INSERT INTO item VALUES (7, 'newer');
                CREATE TABLE note (item INT, CONSTRAINT noted FOREIGN KEY (item) REFERENCES item (id));
                INSERT INTO note VALUES (1), (7), (7), (NULL);
                CREATE TRIGGER newer BEFORE UPDATE ON item FOR EACH ROW SET @x = 1;
                """);
        List<String> live = target.fingerprint("pact");
        command(source).with(target).run().expectExit(5);
        assertThat(target.fingerprint("pact")).isEqualTo(live);

        AtomicInteger ids = new AtomicInteger(100);
        try (StatementProxy proxy = new StatementProxy(target, query -> {
            if (query.sql().matches("(?s).*(ALTER TABLE|DROP TABLE|TRIGGER).*")) {
                write("INSERT INTO pact.item VALUES (%d, 'app')".formatted(ids.incrementAndGet()));
                write("INSERT INTO pact.audit VALUES (%d, 99)".formatted(ids.incrementAndGet()));
            }
        })) {
            assertThat(command(source)
                            .with(proxy, "--overwrite")
                            .run()
                            .expectExit(3)
                            .stderr())
                    .contains("trigger pact.newer", "foreign key noted of pact.note: 2 rows without a parent");
        }
        assertThat(ids).hasValueGreaterThan(104);
        assertThat(target.column("SELECT id FROM pact.audit WHERE item = 99"))
                .as("orphans")
                .isEmpty();
        assertThat(target.column("SELECT id FROM pact.item WHERE id > 2 AND id NOT IN (SELECT id FROM pact.audit)"))
                .as("rows that missed their trigger")
                .isEmpty();
        assertThat(target.column("SHOW TRIGGERS FROM pact")).containsExactly("logged");
    }

    @ParameterizedTest
    @EnumSource(names = "CSV", mode = EnumSource.Mode.EXCLUDE)
    void droppingFirstLetsNoWriteSlipIn(Source source) throws IOException {
        target.load(Dumps.SCRIPT);
        AtomicInteger ids = new AtomicInteger(100);
        try (StatementProxy proxy = new StatementProxy(target, query -> {
            if (query.sql().matches(ROWS)) {
                write("INSERT INTO pact.item VALUES (%d, 'app')".formatted(ids.incrementAndGet()));
            }
        })) {
            command(source).with(proxy, "--drop-first").succeed();
        }
        assertThat(ids).hasValueGreaterThan(100);
        requireWhole(source);
        assertThat(target.column("SHOW TRIGGERS FROM pact")).containsExactly("logged");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--overwrite", "--rename=pact=pact2"})
    void aCsvFileReplacesAndRenamesNothing(String option) {
        command(Source.CSV).with(target, option).run().expectExit(2);
        assertThat(target.column("SELECT * FROM pact.item")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = "CSV", mode = EnumSource.Mode.EXCLUDE)
    void aMissingDefinerIsNamedOrReplacedAndEventsCanStayOff(Source source) {
        target.execute("DROP USER pact_owner");
        assertThat(command(source).with(target).run().expectExit(3).stderr())
                .containsOnlyOnce("procedure pact.wipe: it fails until its definer");
        assertThat(eventStatus("pact")).isEqualTo("ENABLED");

        command(source)
                .with(target, "--overwrite", "--definer", "current", "--events", "disable")
                .succeed();
        target.execute("CALL pact.wipe()");
        assertThat(eventStatus("pact")).isEqualTo("DISABLED");
    }

    @ParameterizedTest
    @EnumSource
    void aValueThatTheServerCutsIsNamed(Source source) throws IOException {
        try (StatementProxy proxy =
                atFirstRows(query -> target.execute("ALTER TABLE pact.item MODIFY name VARCHAR(4)"))) {
            // A backup and a CSV file promise exact rows, and roll back. Dumps load as they would in the client.
            assertThat(command(source)
                            .with(proxy)
                            .run()
                            .expectExit(source == Source.BACKUP || source == Source.CSV ? 1 : 3)
                            .stderr())
                    .containsPattern("Data (truncated|too long) for column 'name'");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SCRIPT", "MYDUMPER", "SHELL"})
    void aResumeNamesWhatTheInterruptedRunHadLost(Source source) throws IOException {
        AtomicBoolean cut = new AtomicBoolean();
        try (StatementProxy proxy = new StatementProxy(target, query -> {
            if (query.sql().matches(ROWS) && !cut.getAndSet(true)) {
                target.execute("ALTER TABLE pact.item MODIFY name VARCHAR(4)");
            } else if (query.sql().startsWith("FLUSH NO_WRITE_TO_BINLOG ENGINE LOGS")) {
                query.fail(1026, "Error writing file");
            }
        })) {
            command(source).with(proxy).run().expectExit(1);
        }
        assertThat(command(source).with(target, "--resume").run().expectExit(3).stderr())
                .contains("Data truncated for column 'name'");
    }

    @ParameterizedTest
    @EnumSource
    void aDryRunChangesNothing(Source source) throws IOException {
        List<String> sent = new CopyOnWriteArrayList<>();
        try (StatementProxy proxy = new StatementProxy(target, query -> sent.add(query.sql()))) {
            JsonNode plan = dumps.command(source, dumps.folder, prepare(source, "pact2"))
                    .with(proxy, "--dry-run", "--json")
                    .succeed()
                    .json()
                    .path("plan");
            // A pipe is not read in advance, and a CSV file has no stored code.
            assertThat(plan.path("omissions").findValuesAsText("object"))
                    .isEqualTo(
                            source == Source.PIPE || source == Source.CSV
                                    ? List.of()
                                    : List.of("trigger pact2.logged", "event pact2.sweep"));
        }
        assertThat(sent)
                .isNotEmpty()
                .allMatch(sql -> sql.matches("(?is)(/\\*.*?\\*/|/\\*M?!\\d+ )?\\s*(SELECT|SHOW|SET (?!GLOBAL)|USE).*"));
    }

    @ParameterizedTest
    @EnumSource
    void aKilledRestoreResumes(Source source) throws IOException {
        CompletableFuture<Running> process = new CompletableFuture<>();
        try (StatementProxy proxy = atFirstRows(query -> process.join().close())) {
            process.complete(command(source).with(proxy).start());
            process.join().await().expectExit(137);
        }
        if (source == Source.PIPE) {
            command(source).with(target, "--resume").run().expectExit(2);
        }
        command(source)
                .with(target, source == Source.PIPE ? "--overwrite" : "--resume")
                .succeed();
        requireWhole(source);
    }

    @ParameterizedTest
    @EnumSource
    void aLostServerIsFoundAgainUnlessTheSourceCannotBeReadAgain(Source source) throws IOException {
        CompletableFuture<StatementProxy> self = new CompletableFuture<>();
        try (StatementProxy proxy = atFirstRows(query -> self.join().cutAll())) {
            self.complete(proxy);
            Result result = command(source).with(proxy, "--json").run().expectExit(source == Source.PIPE ? 6 : 0);
            assertThat(result.json().at("/error/subject").asText()).isEqualTo(source == Source.PIPE ? "server" : "");
        }
        if (source != Source.PIPE) {
            requireWhole(source);
        }
    }

    @ParameterizedTest
    @EnumSource(names = "PIPE", mode = EnumSource.Mode.EXCLUDE)
    void lostStorageIsNotTakenForALostServer(Source source) throws IOException {
        Minio minio = Servers.minio();
        String bucket = minio.newBucket();
        try (Stream<Path> files = Files.walk(dumps.folder.resolve(source.path))) {
            files.filter(Files::isRegularFile)
                    .forEach(file -> minio.client()
                            .putObject(
                                    request -> request.bucket(bucket)
                                            .key(dumps.folder.relativize(file).toString()),
                                    file));
        }
        try (Toxiproxy.Link storage = Toxiproxy.to(minio.port());
                StatementProxy proxy = new StatementProxy(target, query -> {
                    if (query.sql().startsWith("CREATE DATABASE IF NOT EXISTS `_lifeboat_restore")) {
                        storage.proxy().disable();
                    }
                })) {
            Result result = dumps.command(source, "s3://" + bucket, prepare(source, "pact"))
                    .env(minio.environment(storage.port()))
                    .with(proxy, "--retries", 1, "--json")
                    .run();
            assertThat(result.json().at("/error/subject").asText()).isEqualTo("storage");
            assertThat(result.expectExit(6).stderr())
                    .doesNotContain(
                            "reach " + Loopback.HOST + ":" + proxy.database().port());
        }
    }

    @Test
    void aPipeThatDriesUpReplacesNothing() throws IOException {
        target.load(Dumps.SCRIPT + "DELETE FROM audit;");
        List<String> live = target.fingerprint("pact");
        byte[] whole = Files.readAllBytes(dumps.folder.resolve(Source.PIPE.path));

        command(Source.PIPE)
                .stdin(Arrays.copyOf(whole, whole.length - 5000))
                .with(target, "--overwrite")
                .run()
                .expectExit(4);

        assertThat(target.fingerprint("pact")).isEqualTo(live);
    }

    @ParameterizedTest
    @EnumSource(names = {"BACKUP", "SCRIPT", "MYDUMPER"})
    void aFullDiskIsAFailureThatCanBeResumed(Source source) throws IOException {
        try (StatementProxy proxy = new StatementProxy(target, query -> {
            if (query.sql().startsWith("CREATE TABLE `pact`.`item`")) {
                query.fail(1005, "Can't create table `pact`.`item` (errno: 28 \"No space left on device\")");
            }
        })) {
            assertThat(command(source).with(proxy).run().expectExit(1).stderr()).contains("--resume");
        }
        command(source).with(target, "--resume").succeed();
        requireWhole(source);
    }

    private Command command(Source source) {
        return dumps.command(source, dumps.folder, prepare(source, Dumps.SCHEMA));
    }

    private String prepare(Source source, String schema) {
        if (source == Source.CSV) {
            target.execute(
                    "CREATE DATABASE IF NOT EXISTS " + schema, Dumps.ITEM.replace("pact", "IF NOT EXISTS " + schema));
        }
        return schema;
    }

    /** Acts once, just before the first rows of {@code pact.item} reach the server. */
    private StatementProxy atFirstRows(StatementProxy.Rule rule) throws IOException {
        AtomicBoolean done = new AtomicBoolean();
        return new StatementProxy(target, query -> {
            if (query.sql().matches(ROWS) && !done.getAndSet(true)) {
                rule.apply(query);
            }
        });
    }

    /** As an application does, which carries on after an error. */
    private void write(String sql) {
        try {
            target.execute(sql);
        } catch (IllegalStateException refused) {
            assertThat(refused).hasMessageMatching("(?s).*(Lifeboat is restoring|foreign key constraint).*");
        }
    }

    private void requireWhole(Source source) {
        assertThat(target.column("SELECT name FROM pact.item ORDER BY id")).containsExactly("anchor", "rope");
        if (source != Source.CSV) {
            // mydumper 0.10 does not record the mode of stored code.
            Predicate<String> compared = line -> source != Source.MYDUMPER || line.matches("(table|rows).*");
            assertThat(target.fingerprint("pact").stream().filter(compared))
                    .isNotEmpty()
                    .containsExactlyElementsOf(
                            dumps.fingerprint.stream().filter(compared).toList());
        }
        assertThat(Store.journals(target)).isEmpty();
    }

    private String eventStatus(String schema) {
        return target.value("SELECT STATUS FROM information_schema.EVENTS WHERE EVENT_SCHEMA = '" + schema + "'");
    }
}
