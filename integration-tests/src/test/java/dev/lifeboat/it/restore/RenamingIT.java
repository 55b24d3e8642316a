package dev.lifeboat.it.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Servers;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A copy beside the live original must work, and must never act on the original. */
class RenamingIT {
    @AfterEach
    void cleanUp() {
        Stream.of(Product.MYSQL, Product.MARIADB)
                .forEach(product -> Servers.target(product).dropSchemas("store%"));
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aCopyLeavesTheOriginalAlone(Product product) {
        Store store = Store.of(product);
        Database target = Servers.target(product);
        store.restore(target, Store.options());

        String said = store.command(target, "--rename", "store=store_copy")
                .run()
                .expectExit(3)
                .stderr();
        assertThat(said).contains("trigger store_copy.qualified", "event store_copy.sweep");
        target.execute(
                "INSERT INTO store_copy.orders (customer, code) VALUES (1, 'new')",
                "CALL store_copy.note()",
                "DELETE FROM store_copy.customers WHERE id = 2");
        assertThat(target.column("SELECT what FROM store_copy.audit"))
                .containsExactlyInAnyOrder("unqualified", "procedure");
        assertThat(target.column("SELECT total FROM store_copy.totals WHERE customer IN (1, 2)"))
                .containsExactly("2402");
        assertThat(target.value("SELECT STATUS FROM information_schema.EVENTS WHERE EVENT_SCHEMA = 'store_copy'"))
                .isEqualTo("DISABLED");

        Job job = Job.silent();
        store.restore(
                Core.root(target),
                Core.tables("store.orders"),
                Store.options()
                        .renames(List.of("store.orders=store.orders_old"))
                        .verify(true),
                job);
        assertThat(job.omissions().stream().map(Event.Omission::object))
                .containsExactlyInAnyOrder(
                        "foreign key ordered_by of store.orders_old",
                        "trigger store.unqualified",
                        "trigger store.qualified");
        target.execute("INSERT INTO store.orders_old (customer, code) VALUES (99, 'orphan')");
        assertThatThrownBy(() -> target.execute("INSERT INTO store.orders_old (customer, code) VALUES (-1, 'insane')"))
                .hasMessageContaining("orders_old");
        target.execute("DROP TABLE store.orders_old");
        assertThat(target.fingerprint("store")).isEqualTo(store.fingerprint());
    }

    @Test
    void aTableThatMovesToAnotherSchemaDoesNotCreateTheOldOne() {
        Database target = Servers.secondMariadb();
        Store.of(Product.MARIADB)
                .restore(
                        Core.root(target),
                        Core.tables("store.digit"),
                        Store.options().renames(List.of("store.digit=`store.b`.`x``y`")),
                        Job.silent());

        assertThat(target.column("SHOW DATABASES LIKE 'store%'")).containsExactly("store.b");
        assertThat(target.number("SELECT COUNT(*) FROM `store.b`.`x``y`")).isEqualTo(10);
    }

    @Test
    void refusesNamesThatMatchNothingCollideOrBelongToTheServer() {
        Store store = Store.of(Product.MARIADB);
        Database target = Servers.secondMariadb();
        Function<String, RestorePlan> plan =
                rule -> store.plan(target, Store.options().renames(List.of(rule)));

        assertThatThrownBy(() -> plan.apply("stor=x")).hasMessageContaining("`stor`, which is not among");
        assertThat(plan.apply("store.digit=store.audit").refusal().orElseThrow())
                .hasMessageContaining("both be called store.audit");
        assertThat(plan.apply("store=mysql").refusal().orElseThrow()).hasMessageContaining("belongs to the server");
    }
}
