package dev.lifeboat.it.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.RestoreReport;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.StatementProxy;
import dev.lifeboat.it.fixture.Toxiproxy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** However a restore ends, the settings come back, and a resume neither loses nor doubles a row. */
class InterruptionIT {
    private static final Map<Product, DatabaseServer> EMPTY = new HashMap<>();

    @AfterEach
    void cleanUp() {
        EMPTY.values().forEach(server -> server.dropSchemas("store"));
    }

    @AfterAll
    static void stopServers() {
        EMPTY.values().forEach(DatabaseServer::close);
        EMPTY.clear();
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void afterKillNineTheServerRevertsByItselfAndAResumeIsExact(Product product) {
        Store store = Store.of(product);
        DatabaseServer target = empty(product);
        List<List<String>> original = Store.settings(target);

        try (Running restore = store.startSlowly(target, target, "--tuning", "max")) {
            assertThat(Store.settings(target)).contains(List.of("innodb_flush_log_at_trx_commit", "2"));
            if (!product.isMariaDb()) {
                assertThat(Store.settings(target)).contains(List.of("Innodb_redo_log_enabled", "OFF"));
            }
            restore.signal("KILL").await();
        }
        awaitReverted(target, original);
        assertThat(target.number("SELECT COUNT(*) FROM store.keyless")).isBetween(1L, Store.ROWS - 1L);

        assertThat(store.plan(target, Store.options()).refusal().orElseThrow().remedy())
                .contains("--resume");
        RestoreReport report = store.restore(target, Store.options().resume(true));
        assertThat(report.plan().resuming()).isTrue();
        assertThat(report.rows()).isEqualTo(2 * Store.ROWS + 3020);
        assertWhole(store, target, original);
    }

    @Test
    void aSettingThatArrivesAfterItsSenderHasDiedStillComesBack() throws IOException {
        DatabaseServer target = empty(Product.MARIADB);
        List<List<String>> original = Store.settings(target);
        Job job = Job.silent();
        CompletableFuture<Void> arrived = new CompletableFuture<>();
        try (StatementProxy proxy = new StatementProxy(target, query -> {
            if (query.sql().startsWith("SET GLOBAL max_allowed_packet")) {
                query.cutOthers();
                // Long enough for the reverting event to run.
                Thread.sleep(3000);
                query.forward();
                query.cut();
                arrived.complete(null);
                job.cancel();
            }
        })) {
            assertThatThrownBy(() -> Store.of(Product.MARIADB)
                            .restore(Core.root(proxy.database()), Core.everything(), Store.options(), job))
                    .isInstanceOf(Failure.class);
            arrived.orTimeout(1, TimeUnit.MINUTES).join();
        }

        awaitReverted(target, original);
    }

    @Test
    void aSlowAnswerIsNotTakenForARestart() throws IOException {
        Store store = Store.of(Product.MARIADB);
        DatabaseServer target = empty(Product.MARIADB);
        List<List<String>> original = Store.settings(target);
        AtomicBoolean delayed = new AtomicBoolean();
        AtomicBoolean journalled = new AtomicBoolean();
        try (StatementProxy proxy = new StatementProxy(target, query -> {
            if (query.sql().startsWith("INSERT INTO _lifeboat_tuning")) {
                journalled.set(true);
            } else if (!journalled.get() && query.sql().endsWith("'Uptime'")) {
                delayed.set(true);
                Thread.sleep(2100);
            }
        })) {
            store.restore(proxy.database(), Store.options());
        }

        assertThat(delayed).isTrue();
        assertWhole(store, target, original);
    }

    @Test
    void aSecondRestoreIsRefusedAndCtrlCPutsTheSettingsBackAtOnce() {
        Store store = Store.of(Product.MYSQL);
        DatabaseServer target = empty(Product.MYSQL);
        List<List<String>> original = Store.settings(target);

        try (Running restore = store.startSlowly(target, target)) {
            assertThat(store.plan(target, Store.options().resume(true)).settings())
                    .anyMatch(change -> change.name().equals("local_infile")
                            && change.original().equals("OFF"));
            assertThat(restore.signal("TERM").await().expectExit(143).stderr()).contains("--resume");
        }
        assertThat(Store.settings(target)).isEqualTo(original);

        Job refusing = atFirstRows(() -> assertThatThrownBy(
                        () -> store.restore(target, Store.options().resume(true)))
                .hasMessageContaining("Another restore is running"));
        store.restore(Core.root(target), Core.everything(), Store.options().resume(true), refusing);
        assertWhole(store, target, original);
    }

    @Test
    void withoutTheEventTheJournalStillKnowsTheOriginals() {
        Store store = Store.of(Product.MARIADB);
        DatabaseServer target = empty(Product.MARIADB);
        // An enabled event must not wake, so the scheduler stays off.
        target.execute("CREATE DATABASE store", "CREATE EVENT store.mine ON SCHEDULE EVERY 1 DAY DO DO 0");
        List<List<String>> original = Store.settings(target);

        try (Running restore = store.startSlowly(target, target)) {
            assertThat(restore.signal("KILL").await().stderr()).contains("No event can undo");
        }
        assertThat(Store.settings(target)).isNotEqualTo(original);
        assertThat(Lifeboat.succeed("tuning", "revert", target).stdout())
                .contains("innodb_flush_log_at_trx_commit is 1 again");
        assertThat(Store.settings(target)).isEqualTo(original);

        target.execute(
                "DROP DATABASE store",
                "CREATE DATABASE store CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci",
                "CREATE EVENT store.mine ON SCHEDULE EVERY 1 DAY DO DO 0");
        try (Running restore = store.startSlowly(target, target, "--resume")) {
            restore.signal("KILL").await();
        }
        target.execute("DROP EVENT store.mine");
        store.restore(target, Store.options().resume(true));
        assertWhole(store, target, original);
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void outlastsACrashOfTheServer(Product product) {
        Store store = Store.of(product);
        DatabaseServer target = empty(product);
        List<List<String>> original = Store.settings(target);

        Job crashing = atFirstRows(() -> {
            target.kill();
            target.startAgain();
        });
        assertThat(store.restore(Core.root(target), Core.everything(), Store.options(), crashing)
                        .plan()
                        .resuming())
                .isTrue();
        assertWhole(store, target, original);
    }

    @Test
    void outlastsKilledConnectionsAndALostNetwork() throws IOException {
        Store store = Store.of(Product.MYSQL);
        DatabaseServer target = empty(Product.MYSQL);
        List<List<String>> original = Store.settings(target);
        List<String> retried = new CopyOnWriteArrayList<>();

        try (Toxiproxy.Link link = Toxiproxy.to(target.port())) {
            AtomicInteger commits = new AtomicInteger();
            Job job = new Job(
                    event -> {
                        if (event instanceof Event.Retry retry) {
                            retried.add(retry.action());
                        } else if (isKeylessProgress(event)) {
                            disturb(commits.incrementAndGet(), target, link);
                        }
                    },
                    Clock.systemUTC());
            store.restore(
                    Core.root(target.via(link.port())),
                    Core.everything(),
                    Store.options().threads(2),
                    job);
        }
        assertThat(retried)
                .anyMatch(action -> action.startsWith("load "))
                .anyMatch(action -> action.startsWith("reach "));
        assertWhole(store, target, original);
    }

    @Test
    void aFailedIndexBuildIsNamedAndAResumeBuildsIt() throws IOException {
        Store store = Store.of(Product.MYSQL);
        DatabaseServer target = empty(Product.MYSQL);
        List<List<String>> original = Store.settings(target);
        Path gone = Scratch.folder();
        target.execute("SET GLOBAL innodb_tmpdir = '" + gone + "', GLOBAL innodb_ddl_buffer_size = 65536");
        Files.delete(gone);
        try {
            assertThat(store.command(target, "--tuning", "none")
                            .run()
                            .expectExit(1)
                            .stderr())
                    .contains("by_code", "--exclude store.orders", "--resume");
            assertThat(target.number("SELECT COUNT(*) FROM store.keyless")).isEqualTo(Store.ROWS);
        } finally {
            target.execute("SET GLOBAL innodb_tmpdir = NULL, GLOBAL innodb_ddl_buffer_size = DEFAULT");
        }
        store.restore(target, Store.options().resume(true));
        assertWhole(store, target, original);
    }

    @Test
    void anInterruptedOverwriteKeepsTheOldTablesAndAnotherRestoreEndsIt() {
        Store store = Store.of(Product.MARIADB);
        DatabaseServer target = empty(Product.MARIADB);
        List<List<String>> original = Store.settings(target);
        store.restore(target, Store.options());
        target.execute("DELETE FROM store.keyless LIMIT 11000");
        RestoreOptions.Builder overwrite = Store.options().existing(RestoreOptions.Existing.OVERWRITE);

        interrupt(store, target, overwrite);
        assertThat(target.number("SELECT COUNT(*) FROM store.keyless")).isEqualTo(1000);
        store.restore(target, Store.options().resume(true));
        assertWhole(store, target, original);

        interrupt(store, target, overwrite);
        store.restore(Core.root(target), Core.tables("store.keyless"), overwrite, Job.silent());
        assertWhole(store, target, original);
    }

    private static void interrupt(Store store, Database target, RestoreOptions.Builder options) {
        AtomicReference<Job> job = new AtomicReference<>();
        job.set(atFirstRows(() -> job.get().cancel()));
        assertThatThrownBy(() -> store.restore(Core.root(target), Core.everything(), options, job.get()))
                .hasMessage("Interrupted.");
    }

    private static void disturb(int commits, Database target, Toxiproxy.Link link) {
        try {
            if (commits == 1) {
                for (int slot : List.of(2, 3)) {
                    target.execute("KILL " + target.value("SELECT IS_USED_LOCK('lifeboat.restore." + slot + "')"));
                }
            } else if (commits == 8) {
                link.proxy().disable();
                link.proxy().enable();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs the action once, as soon as the table without a key has new rows. The restore waits for it. */
    private static Job atFirstRows(Runnable action) {
        AtomicBoolean ran = new AtomicBoolean();
        return new Job(
                event -> {
                    if (isKeylessProgress(event) && !ran.getAndSet(true)) {
                        action.run();
                    }
                },
                Clock.systemUTC());
    }

    private static boolean isKeylessProgress(Event event) {
        return event instanceof Event.TableProgress table && table.table().equals("store.keyless") && table.rows() > 0;
    }

    private static void awaitReverted(Database target, List<List<String>> original) {
        Awaitility.await().atMost(Duration.ofMinutes(2)).untilAsserted(() -> {
            assertThat(Store.settings(target)).isEqualTo(original);
            assertThat(Store.journals(target)).doesNotContain("_lifeboat_tuning");
        });
    }

    private static void assertWhole(Store store, Database target, List<List<String>> original) {
        assertThat(Store.settings(target)).isEqualTo(original);
        assertThat(Store.journals(target)).isEmpty();
        assertThat(target.fingerprint("store")).isEqualTo(store.fingerprint());
    }

    private static DatabaseServer empty(Product product) {
        return EMPTY.computeIfAbsent(product, DatabaseServer::start);
    }
}
