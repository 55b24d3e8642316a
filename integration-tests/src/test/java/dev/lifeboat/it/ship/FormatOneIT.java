package dev.lifeboat.it.ship;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Backups that released versions wrote. If this fails, users' backups no longer restore: mend the code, never the files. */
class FormatOneIT {
    private static final Path FROZEN = Tools.ROOT.resolve("integration-tests/src/test/resources/format-1");

    private static List<String> expected;

    @BeforeAll
    static void runTheScriptsThatTheSourceRan() {
        Database server = Servers.mariadb();
        server.load(FROZEN.resolve("before.sql"), FROZEN.resolve("after.sql"));
        expected = server.fingerprint("frozen");
        server.dropSchemas("frozen");
        assertThat(expected).isNotEmpty();
    }

    @AfterEach
    void dropWhatWasRestored() {
        Servers.secondMariadb().dropSchemas("frozen");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "encrypted"})
    void everyKindRestores(String variant) {
        List<Object> repo = new ArrayList<>(List.of("--repo", FROZEN.resolve(variant)));
        if (variant.equals("encrypted")) {
            repo.addAll(List.of("--identity", FROZEN.resolve("identity.txt")));
        }

        assertThat(Lifeboat.succeed("get", repo, "stream").stdoutFile())
                .hasSameBinaryContentAs(FROZEN.resolve("before.sql"));

        Lifeboat.succeed("restore", repo, Servers.secondMariadb(), "logical", "--verify", "--until", "end");
        assertThat(Servers.secondMariadb().fingerprint("frozen")).isEqualTo(expected);

        incrementRestores(repo);
    }

    @Test
    void physicalBackupsOfVersionTwoRestore() {
        incrementRestores(List.of("--repo", FROZEN.resolve("2.0.0")));
    }

    @Test
    void anEnvironmentOfVersionTwoIsTakenOn() {
        Path copy = Scratch.folder().resolve("repo");
        Command.of("cp", "-R", FROZEN.resolve("2.0.0-environment"), copy).succeed();
        Lifeboat.succeed("drill", "--repo", copy, "--assert", """
                SELECT @@innodb_ft_min_token_size = 2
                    AND CONVERT_TZ('2026-07-01 12:00', 'SYSTEM', 'Europe/Berlin') = '2026-07-01 18:00'
                    AND CONVERT_TZ('2026-03-08 07:00', '+00:00', 'SYSTEM') = '2026-03-08 03:00'
                    AND CONVERT_TZ('2026-03-08 06:59:59', '+00:00', 'SYSTEM') = '2026-03-08 01:59:59'
                FROM mysql.user WHERE User = 'app'""");
    }

    @Test
    void aLogicalIncrementRestoresItsHoldStandsAndAFilterIsKnown() {
        Path copy = Scratch.folder().resolve("repo");
        Command.of("cp", "-R", FROZEN.resolve("2.0.0-logical"), copy).succeed();
        List<Object> repo = List.of("--repo", copy, "--identity", FROZEN.resolve("identity.txt"));

        assertThat(copy.resolve("increment.md5")).content().contains("../full/tables/", "  tables/");
        Lifeboat.succeed("restore", repo, Servers.secondMariadb(), "increment", "--verify");
        assertThat(Servers.secondMariadb().fingerprint("frozen")).isEqualTo(expected);
        assertThat(Lifeboat.run("delete", "--repo", copy, "increment")
                        .expectExit(5)
                        .stderr())
                .contains("held (frozen)");
        assertThat(Lifeboat.succeed("show", repo, "filtered").stdout()).contains("--schema-only");
    }

    @Test
    void aBackupByCloneRestores() {
        Path frozen = FROZEN.resolveSibling("format-1-mysql");
        Path datadir = Scratch.folder();
        List<Object> options = List.of("--until", "end", "--server-bin", Product.MYSQL.bin());
        Lifeboat.succeed("restore", "--repo", frozen.resolve("2.0.0-clone"), "clone", "--datadir", datadir, options);
        try (DatabaseServer server = DatabaseServer.open(Product.MYSQL, datadir)) {
            List<String> restored = server.fingerprint("frozen");
            server.dropSchemas("frozen");
            server.load(frozen.resolve("before.sql"), FROZEN.resolve("after.sql"));
            assertThat(restored).isNotEmpty().isEqualTo(server.fingerprint("frozen"));
        }
    }

    private static void incrementRestores(List<Object> repo) {
        Path datadir = Scratch.folder();
        Lifeboat.succeed("restore", repo, "increment", "--datadir", datadir);
        try (DatabaseServer server = DatabaseServer.open(Product.MARIADB, datadir)) {
            assertThat(server.fingerprint("frozen")).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.0.0", "2.0.0"})
    void mysqlBackupsAndLogsRestore(String version) {
        Path frozen = FROZEN.resolveSibling("format-1-mysql");
        Path copy = Scratch.folder().resolve("repo");
        Command.of("cp", "-R", frozen.resolve(version), copy).succeed();
        List<Object> repo = List.of("--repo", copy);

        assertThat(Lifeboat.succeed("get", repo, "stream").stdoutFile())
                .hasSameBinaryContentAs(frozen.resolve("before.sql"));
        assertThat(Lifeboat.succeed("list", repo, "--json").json().findValuesAsText("state"))
                .containsExactly("complete", "complete", "complete");
        Lifeboat.succeed("check", repo, "--series", "logical", "--max-drill-age", "36500d");
        Lifeboat.succeed("prune", repo, "--series", "logical", "--keep-last", 1);
        assertThat(copy.resolve("older.manifest.json")).doesNotExist();

        // A server of its own, because the replay leaves its GTIDs behind.
        try (DatabaseServer server =
                DatabaseServer.start(Product.MYSQL, "--gtid-mode=ON", "--enforce-gtid-consistency=ON")) {
            server.load(frozen.resolve("before.sql"), FROZEN.resolve("after.sql"));
            List<String> source = server.fingerprint("frozen");
            server.dropSchemas("frozen");

            List<Object> options = List.of("--verify", "--until", "end", "--server-bin", Product.MYSQL.bin());
            Lifeboat.succeed("restore", repo, server, "latest", "--series", "logical", options);

            assertThat(server.fingerprint("frozen")).isNotEmpty().isEqualTo(source);
        }
    }
}
