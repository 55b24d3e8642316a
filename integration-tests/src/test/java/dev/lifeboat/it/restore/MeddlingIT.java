package dev.lifeboat.it.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Servers;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A target that is not as a restore expects, or not as it left it, costs no data and is never called restored. */
class MeddlingIT {
    private final Store store = Store.of(Product.MYSQL);
    private final Database target = Servers.target(Product.MYSQL);

    @AfterEach
    void cleanUp() {
        List.of("store%", "\\_lifeboat%").forEach(target::dropSchemas);
    }

    @Test
    void aDefinitionThatTheServerRejectsReplacesNothing() {
        target.execute(
                "CREATE DATABASE store", "CREATE TABLE store.keyless (old INT)", "CREATE TABLE store.digit (old INT)");
        List<String> old = target.fingerprint("store");
        Selection both = Core.tables("store.keyless", "store.digit");

        target.execute("SET GLOBAL sql_require_primary_key = ON");
        try {
            for (RestoreOptions.Existing rule :
                    List.of(RestoreOptions.Existing.DROP_FIRST, RestoreOptions.Existing.OVERWRITE)) {
                assertThatThrownBy(() -> store.restore(
                                Core.root(target), both, Store.options().existing(rule), Job.silent()))
                        .hasMessageContainingAll("store.keyless", "primary key");
                assertThat(target.fingerprint("store")).isEqualTo(old);
                assertThat(Store.journals(target)).isEmpty();
            }
        } finally {
            target.execute("SET GLOBAL sql_require_primary_key = DEFAULT");
        }
    }

    @Test
    void aResumeNoticesWhatOthersDidMeanwhile() {
        interrupt(
                Core.everything(),
                Store.options(),
                event -> event instanceof Event.TableProgress table
                        && table.table().equals("store.keyless")
                        && table.rows() > 0);

        target.execute("CREATE TABLE store.totals (mine INT)");
        assertThatThrownBy(this::resume).hasMessageContaining("already has store.totals");
        target.execute("DROP TABLE store.totals", "DELETE FROM store.keyless LIMIT 1");
        assertThatThrownBy(this::resume).hasMessageContainingAll("store.keyless", "but the interrupted restore loaded");

        target.execute("TRUNCATE store.keyless");
        resume();
        assertThat(target.fingerprint("store")).isEqualTo(store.fingerprint());
    }

    @Test
    void aResumeNamesATableWhoseValuesWereChangedMeanwhile() {
        interrupt(
                Core.everything(),
                Store.options(),
                event -> event instanceof Event.TableProgress table
                        && table.table().equals("store.keyless")
                        && table.rows() > 0);
        target.execute("UPDATE store.keyless SET line = 'mine' LIMIT 1");

        Job job = Job.silent();
        store.restore(Core.root(target), Core.everything(), Store.options().resume(true), job);

        assertThat(job.omissions()).extracting(Event.Omission::object).containsExactly("store.keyless");
    }

    @Test
    void aShadowThatWasDroppedIsNotTakenForSwapped() throws SQLException {
        target.execute("CREATE DATABASE store", "CREATE TABLE store.digit (n INT)");
        Selection digit = Core.tables("store.digit");
        RestoreOptions.Builder overwrite = Store.options().existing(RestoreOptions.Existing.OVERWRITE);
        try (Connection client = target.connect();
                Statement statement = client.createStatement()) {
            statement.execute("BEGIN; SELECT * FROM store.digit");
            interrupt(digit, overwrite, Event.Retry.class::isInstance);
        }
        target.execute("DROP TABLE store." + target.value("SHOW TABLES FROM store LIKE '\\_lifeboat%'"));

        store.restore(Core.root(target), digit, overwrite.resume(true), Job.silent());
        assertThat(target.number("SELECT COUNT(*) FROM store.digit")).isEqualTo(10);
    }

    private void resume() {
        store.restore(target, Store.options().resume(true));
    }

    private void interrupt(Selection selection, RestoreOptions.Builder options, Predicate<Event> when) {
        AtomicReference<Job> job = new AtomicReference<>();
        job.set(new Job(
                event -> {
                    if (when.test(event)) {
                        job.get().cancel();
                    }
                },
                Clock.systemUTC()));
        assertThatThrownBy(() -> store.restore(Core.root(target), selection, options, job.get()))
                .hasMessage("Interrupted.");
    }
}
