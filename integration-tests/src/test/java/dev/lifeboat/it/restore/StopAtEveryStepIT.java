package dev.lifeboat.it.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.StatementProxy;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stops a small but complete restore at one statement after another, resumes it, and checks the server. */
class StopAtEveryStepIT {

    private static final long SEED = 13;
    private static final int SAMPLE = 6;
    private static final Pattern CHANGES_NOTHING =
            Pattern.compile("(?is)(/\\*.*?\\*/)?\\s*(SELECT|SHOW|USE|DO|SET (?!GLOBAL)).*");
    private static final String SCRIPT = """
            CREATE DATABASE steps;
            USE steps;
            CREATE USER steps_app IDENTIFIED BY 'old';
            GRANT SELECT ON steps.* TO steps_app;
            CREATE TABLE parent (id INT PRIMARY KEY);
            CREATE TABLE child (parent INT, n INT, CONSTRAINT owned FOREIGN KEY (parent) REFERENCES parent (id), CONSTRAINT sane CHECK (n > 0));
            INSERT INTO parent VALUES (1), (2);
            INSERT INTO child VALUES (1, 1), (2, 1), (2, 1);
            CREATE TRIGGER doubled BEFORE INSERT ON child FOR EACH ROW SET NEW.n = 2 * NEW.n;
            CREATE VIEW family AS SELECT parent FROM child;
            CREATE PROCEDURE census() SELECT COUNT(*) FROM child;
            CREATE EVENT sweep ON SCHEDULE EVERY 1 DAY STARTS '2037-01-01' DO DELETE FROM child;
            """;

    /** Each comes just after the statement has reached the server, and before its answer reaches the restore. */
    private enum Stop {
        /** The statement's connection breaks. */
        CUT,
        /** The job is cancelled, which is all that SIGINT and SIGTERM do. */
        CANCEL,
        /** Every connection closes and nothing more reaches the server, as after kill -9. */
        VANISH
    }

    private DatabaseServer server;
    private Store store;
    private List<List<String>> settings;
    private List<String> accounts;
    private List<String> grants;

    @AfterEach
    void stopTheServer() {
        server.close();
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void aSample(Product product) throws IOException {
        List<String> steps = start(product);
        Random random = new Random(SEED);
        List<Integer> changes = IntStream.range(0, steps.size())
                .filter(step -> !CHANGES_NOTHING.matcher(steps.get(step)).matches())
                .boxed()
                .toList();
        for (int i = 0; i < SAMPLE; i++) {
            stopAt(steps, changes.get(random.nextInt(changes.size())), Stop.values()[i % Stop.values().length]);
        }
        stopAt(steps, first(steps, "RENAME TABLE"), Stop.CANCEL);
        stopAt(steps, first(steps, "RENAME USER `steps_app`"), Stop.VANISH);
    }

    /** After a failure, {@code -DfromStep=N} starts at the step that it names. */
    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    @Tag("wide")
    void everyStep(Product product) throws IOException {
        List<String> steps = start(product);
        for (int step = Integer.getInteger("fromStep", 0); step < steps.size(); step++) {
            boolean changes = !CHANGES_NOTHING.matcher(steps.get(step)).matches();
            for (Stop stop : changes ? List.of(Stop.values()) : List.of(Stop.values()[step % Stop.values().length])) {
                stopAt(steps, step, stop);
            }
        }
    }

    /** Returns the statements of an undisturbed restore. */
    private List<String> start(Product product) throws IOException {
        server = DatabaseServer.start(
                product,
                "--local-infile=0",
                "--event-scheduler=ON",
                product.isMariaDb() ? "--skip-ssl" : "--tls-version=");
        store = Store.take(server, SCRIPT, "steps", "--users");
        store.restore(server, options());
        server.execute(
                "CREATE DATABASE neighbour",
                "CREATE TABLE neighbour.note (parent INT, FOREIGN KEY (parent) REFERENCES steps.parent (id))");
        store = new Store(store.repo(), server.fingerprint("steps", "neighbour"));
        settings = Store.settings(server);
        accounts = server.column("SELECT CONCAT(User, '@', Host) FROM mysql.user ORDER BY 1");
        grants = server.column("SHOW GRANTS FOR steps_app");
        List<String> steps = new CopyOnWriteArrayList<>();
        try (StatementProxy proxy = new StatementProxy(server, query -> steps.add(query.sql()))) {
            store.restore(proxy.database(), options());
        }
        return steps;
    }

    private void stopAt(List<String> steps, int step, Stop stop) throws IOException {
        server.execute("DELETE FROM steps.child WHERE parent = 2", "GRANT ALL ON *.* TO steps_app");
        // Threads interleave, so a step is the nth statement of its form, and not of the whole run.
        String form = form(steps.get(step));
        AtomicLong toGo = new AtomicLong(steps.subList(0, step + 1).stream()
                .filter(sql -> form(sql).equals(form))
                .count());
        String where = "%s at step %d, %s".formatted(stop, step, form);
        Job job = Job.silent();
        Set<Long> renaming = ConcurrentHashMap.newKeySet();
        List<String> killedRenames = new CopyOnWriteArrayList<>();
        CompletableFuture<StatementProxy> self = new CompletableFuture<>();
        boolean finished = false;
        try (StatementProxy proxy = new StatementProxy(server, query -> {
            if (query.sql().startsWith("KILL")
                    && renaming.contains(Long.valueOf(query.sql().replaceAll("\\D", "")))) {
                killedRenames.add(query.sql());
            }
            if (form(query.sql()).equals(form) && toGo.decrementAndGet() == 0) {
                if (form.startsWith("RENAME TABLE") && stop == Stop.CANCEL) {
                    renaming.add(query.connection());
                }
                query.forward();
                switch (stop) {
                    case CUT -> query.cut();
                    case VANISH -> self.join().close();
                    case CANCEL -> {}
                }
                if (stop != Stop.CUT) {
                    Thread signal = new Thread(job::cancel);
                    signal.start();
                    signal.join(2000);
                }
                renaming.clear();
            }
        })) {
            self.complete(proxy);
            store.restore(Core.root(proxy.database()), Core.everything(), options(), job);
            finished = true;
        } catch (Failure stopped) {
            assertThat(stopped.kind())
                    .as(where + ": " + stopped.problem())
                    .isIn(Failure.Kind.CANCELLED, Failure.Kind.UNREACHABLE);
        }
        assertThat(killedRenames).as(where + " killed a RENAME TABLE").isEmpty();
        if (stop == Stop.CANCEL) {
            assertThat(Store.settings(server)).as(where).isEqualTo(settings);
            assertThat(
                            server.column(
                                    "SELECT TRIGGER_NAME FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = 'steps' AND EVENT_OBJECT_TABLE IN ('parent', 'child')"))
                    .as(where)
                    .containsExactly("doubled");
        }
        if (!finished) {
            Job resumed = Job.silent();
            assertThatCode(() -> store.restore(
                            Core.root(server), Core.everything(), options().resume(true), resumed))
                    .as(where)
                    .doesNotThrowAnyException();
            assertThat(resumed.omissions()).as(where).isEmpty();
        }
        assertThat(job.omissions()).as(where).isEmpty();
        assertThat(server.fingerprint("steps", "neighbour")).as(where).isEqualTo(store.fingerprint());
        assertThat(Store.settings(server)).as(where).isEqualTo(settings);
        assertThat(Store.journals(server)).as(where).isEmpty();
        assertThat(server.column("SELECT CONCAT(User, '@', Host) FROM mysql.user ORDER BY 1"))
                .as(where)
                .isEqualTo(accounts);
        assertThat(server.column("SHOW GRANTS FOR steps_app")).as(where).isEqualTo(grants);
    }

    private static RestoreOptions.Builder options() {
        return Store.options()
                .existing(RestoreOptions.Existing.OVERWRITE)
                .users(true)
                .threads(1);
    }

    /** The start of a statement, without the numbers and made-up names that differ from run to run. */
    private static String form(String sql) {
        String plain = sql.replaceAll("[0-9a-f]{16,}|\\d+", "");
        return plain.substring(0, Math.min(plain.length(), 80));
    }

    private static int first(List<String> steps, String start) {
        return IntStream.range(0, steps.size())
                .filter(step -> steps.get(step).startsWith(start))
                .findFirst()
                .orElseThrow();
    }
}
