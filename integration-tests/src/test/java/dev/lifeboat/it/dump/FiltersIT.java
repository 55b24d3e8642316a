package dev.lifeboat.it.dump;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.catalog.RowFilter;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Backups, restores and exports that leave rows out on purpose. */
class FiltersIT {
    private final Database source = Servers.mysql();
    private final Database target = Servers.secondMysql();
    private final Repo repo = Repo.folder();

    @BeforeEach
    void create() {
        source.execute(
                "CREATE DATABASE sieve",
                "CREATE TABLE sieve.orders (id INT PRIMARY KEY, state CHAR(4), body TEXT)",
                "INSERT INTO sieve.orders SELECT n, IF(n % 4, 'done', 'open'), MD5(n) FROM " + TestBackup.numbers(4000),
                "CREATE TABLE sieve.log (line TEXT) ENGINE = MyISAM",
                "INSERT INTO sieve.log VALUES ('secret'), ('other')",
                "CREATE TRIGGER sieve.logged AFTER UPDATE ON sieve.orders FOR EACH ROW INSERT INTO log VALUES (NEW.id)",
                "CREATE VIEW sieve.recent AS SELECT * FROM sieve.log",
                "ANALYZE TABLE sieve.orders");
    }

    @AfterEach
    void drop() {
        source.dropSchemas("sieve");
        target.dropSchemas("sieve");
    }

    @Test
    void conditionsHoldInEveryRangeAndAllOfThemApply() {
        List<String> conditions = List.of(
                "sieve.ord*=state = 'open' OR id = 1 -- a comment",
                "sieve.orders=id <= 2000",
                "sieve.log=line <> 'secret'");
        TestBackup backup = TestBackup.of(source, "sieve")
                .filter(RowFilter.of(false, List.of(), conditions))
                .chunkSize(4 * Core.KIB)
                .run();

        assertThat(backup.table("orders").chunks()).hasSizeGreaterThan(4);
        assertThat(backup.lines("orders")).hasSize(501).doesNotHaveDuplicates();
        assertThat(backup.lines("log")).containsExactly("other");
        assertThat(backup.omitted()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sieve.orders=1 LIMIT 5       | refuses the --where of sieve.orders
            sieve.orders=id = 1) OR (1   | refuses the --where of sieve.orders
            sieve.*=id > 5               | Unknown column
            sieve.ordres=id > 5          | matches nothing
            id > 5                       | not a table and a condition
            """)
    void aBadConditionIsRefusedBeforeAnythingIsStored(String where, String words) {
        TestBackup.Builder backup = TestBackup.of(source, "sieve");
        assertThatThrownBy(() -> backup.filter(RowFilter.of(false, List.of(), List.of(where)))
                        .run())
                .hasMessageContaining(words);
        assertThat(backup.repo().path()).doesNotExist();
    }

    @Test
    void aFilteredBackupSaysSoStandsInForNoWholeOneAndTakesNoReplay() {
        List<Object> backup = List.of("backup", repo, source, "--database", "sieve", "--series", "nightly", "--name");
        Lifeboat.succeed(backup, "whole");
        assertThat(Lifeboat.run(backup, "sifted", "--no-rows", "sieve.log")
                        .expectExit(3)
                        .stderr())
                .contains("does not stand in for whole: it is filtered");
        Lifeboat.succeed(backup, "bare", "--schema-only", "--supersede");

        assertThat(Lifeboat.succeed("show", repo, "sifted").stdout()).contains("filtered", "--no-rows sieve.log");
        assertThat(Lifeboat.succeed("list", repo, "--json").json().findValuesAsText("filtered"))
                .containsExactly("false", "true", "true");
        assertThat(Lifeboat.run("restore", repo, "sifted", target, "--until", "end")
                        .expectExit(5)
                        .stderr())
                .contains("is filtered");
        Lifeboat.succeed("prune", repo, "--keep-last", 1);
        assertThat(repo.path().resolve("whole.manifest.json")).exists();
    }

    @Test
    void aRestoreOrExportFetchesNoRowsThatItLeavesOut() {
        TestBackup backup = TestBackup.of(source, "sieve").run();
        Scratch.delete(backup.repo().path().resolve(TestBackup.NAME + "/tables/000001"));

        backup.restoreTo(target, "--no-rows", "sieve.log").expectExit(0);
        assertThat(target.rows("SELECT (SELECT COUNT(*) FROM sieve.orders), COUNT(*) FROM sieve.recent"))
                .containsExactly(List.of("4000", "0"));
        Scratch.delete(backup.repo().path().resolve(TestBackup.NAME + "/tables"));
        assertThat(Lifeboat.succeed("export", backup.repo(), "latest", "--schema-only", "--format", "sql", "-o", "-")
                        .stdout())
                .contains("CREATE TABLE `orders`", "TRIGGER")
                .doesNotContain("'open'", "secret");
    }

    @Test
    void excludingATableThatATriggerOrViewUsesIsNamed() {
        assertThat(Lifeboat.run("backup", repo, source, "--database", "sieve", "--exclude", "sieve.log")
                        .expectExit(3)
                        .stderr())
                .contains(
                        "view sieve.recent: It uses sieve.log", "trigger sieve.logged: It uses sieve.log", "--no-rows");
        assertThat(TestBackup.of(source, "sieve")
                        .run()
                        .restoreTo(target, "--exclude", "sieve.log")
                        .expectExit(3)
                        .stderr())
                .contains("trigger sieve.logged: It uses sieve.log");
    }
}
