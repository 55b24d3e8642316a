package dev.lifeboat.it.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Servers;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class InvisibleKeysIT {
    private final Database source = Servers.mysql();
    private final Database target = Servers.secondMysql();
    private final Repo repo = Repo.folder();

    @AfterEach
    void cleanUp() {
        for (Database server : List.of(source, target)) {
            server.execute(
                    "SET GLOBAL sql_generate_invisible_primary_key = OFF, GLOBAL show_gipk_in_create_table_and_information_schema = ON",
                    "DROP USER IF EXISTS plain");
            server.dropSchemas("keyless");
        }
    }

    @Test
    void aKeyThatTheSourceHidesIsSavedAndOneThatTheTargetAddsIsNamed() {
        source.execute(
                "CREATE DATABASE keyless",
                "CREATE TABLE keyless.heap SELECT 7 n",
                "SET sql_generate_invisible_primary_key = ON",
                "CREATE TABLE keyless.hidden (n INT)",
                "INSERT INTO keyless.hidden (my_row_id, n) VALUES (42, 7)",
                "SET GLOBAL show_gipk_in_create_table_and_information_schema = OFF");
        Lifeboat.succeed("backup", repo, source, "--name", "b", "--database", "keyless");
        target.execute(
                "SET GLOBAL sql_generate_invisible_primary_key = ON",
                "CREATE USER plain IDENTIFIED BY 'x'",
                "GRANT ALL ON keyless.* TO plain");

        assertThat(Lifeboat.run("restore", "b", repo, target.as("plain", "x"), "--verify")
                        .expectExit(3)
                        .stderr())
                .contains("keyless.heap: it gets an invisible primary key")
                .doesNotContain("keyless.hidden:");
        assertThat(target.value("SELECT CONCAT(heap.n, hidden.my_row_id) FROM keyless.heap, keyless.hidden"))
                .isEqualTo("742");

        Lifeboat.succeed("restore", "b", repo, target, "--overwrite");
        assertThat(target.rows("SHOW CREATE TABLE keyless.heap").toString()).doesNotContain("my_row_id");
    }
}
