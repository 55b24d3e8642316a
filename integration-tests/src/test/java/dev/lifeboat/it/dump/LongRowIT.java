package dev.lifeboat.it.dump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Toxiproxy;
import eu.rekawek.toxiproxy.model.ToxicDirection;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The server sends a row of 16 MiB or more in several frames, and a backup reads it as they come. */
class LongRowIT {
    private static final int FRAME = 0xFF_FFFF;
    private static final String SMALL_HEAP = "-Xms48m -Xmx48m";

    private final Database source = Servers.mysql();
    private final Database target = Servers.secondMysql();
    private final Repo repo = Repo.folder();

    @AfterEach
    void dropSchemas() {
        source.dropSchemas("long_rows");
        target.dropSchemas("long_rows");
    }

    @Test
    void rowsLargerThanTheHeapComeBackExactly() {
        // The id takes two bytes of the message, a NULL one, and the length of a value four or, from 16 MiB, nine.
        source.execute(
                "SET sql_log_bin = 0",
                "CREATE DATABASE long_rows",
                "CREATE TABLE long_rows.t (id INT PRIMARY KEY, a LONGBLOB, b LONGBLOB)",
                "INSERT INTO long_rows.t VALUES (1, 'short', '')",
                "INSERT INTO long_rows.t VALUES (2, %s, NULL)".formatted(value(FRAME - 7)),
                "INSERT INTO long_rows.t VALUES (3, NULL, 'short')",
                "INSERT INTO long_rows.t VALUES (4, %s, %s)".formatted(value(FRAME - 8), value(2 * FRAME)),
                "INSERT INTO long_rows.t VALUES (5, %s, '')".formatted(value(FRAME + 1)));

        Lifeboat.command("backup", repo, source, "--name", "b", "--database", "long_rows")
                .javaOptions(SMALL_HEAP)
                .succeed();
        // Its check reads each row whole, so the two ways of hashing must agree.
        Lifeboat.succeed("restore", repo, "b", target, "--binlog", "off", "--verify");

        assertThat(target.fingerprint("long_rows")).isEqualTo(source.fingerprint("long_rows"));
    }

    @Test
    void jsonThatItsTextCannotCarryIsNamedInALongRowToo() {
        source.execute(
                "SET sql_log_bin = 0",
                "CREATE DATABASE long_rows",
                "CREATE TABLE long_rows.t (id INT PRIMARY KEY, a LONGBLOB, j JSON)",
                "INSERT INTO long_rows.t VALUES (1, %s, '[1]')".formatted(value(FRAME)),
                "INSERT INTO long_rows.t VALUES (2, %s, JSON_ARRAY(DATE '2020-01-02'))".formatted(value(FRAME)));

        Result backup = Lifeboat.run("backup", repo, source, "--database", "long_rows");

        assertThat(backup.expectExit(3).stderr()).contains("the JSON of 1 row may not come back exactly");
    }

    @Test
    void aRowThatIsCutShortMakesNoBackup() throws IOException {
        source.execute(
                "SET sql_log_bin = 0",
                "CREATE DATABASE long_rows",
                "CREATE TABLE long_rows.t (a LONGBLOB)",
                "INSERT INTO long_rows.t VALUES (%s)".formatted(value(FRAME)));

        try (Toxiproxy.Link link = Toxiproxy.to(source.port())) {
            link.proxy().toxics().limitData("cut", ToxicDirection.DOWNSTREAM, FRAME / 2);
            Lifeboat.run("backup", repo, source.via(link.port()), "--name", "b", "--database", "long_rows")
                    .expectExit(6);
        }

        assertThat(repo.path().resolve("b.manifest.json")).doesNotExist();
    }

    /** With every byte that a stored row escapes. */
    private static String value(int bytes) {
        return "LEFT(REPEAT(CONCAT(X'00095C0AFF', REPEAT(X'41', 96)), %d), %d)".formatted(bytes / 100, bytes);
    }
}
