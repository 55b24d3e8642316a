package dev.lifeboat.it.interchange;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Folders that mydumper 1.0 wrote, in each of its forms and with the options that change their layout. */
class FrozenMydumperIT {
    private static final Path FOLDERS = Tools.data("").resolveSibling("mydumper-1.0");

    private final Database server = Servers.mariadb();

    @AfterEach
    void dropSchema() {
        server.dropSchemas("library");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sql              | DO 0
            load-data        | DO 0
            csv              | DO 0
            skip-constraints | ALTER TABLE loan DROP FOREIGN KEY lent_to
            """)
    void loadsAsTheSourceWas(String form, String lost) {
        server.load(FOLDERS.resolve("source.sql"));
        server.execute("USE library", lost);
        List<String> expected = server.fingerprint("library");
        server.dropSchemas("library");

        load(form);

        assertThat(server.fingerprint("library")).isEqualTo(expected);
    }

    @Test
    void viewsAsTablesKeepTheirRows() {
        load("views-as-tables");

        assertThat(server.rows("SELECT * FROM library.lent")).containsExactly(List.of("1", "Zoë \"Z\", the 1st"));
    }

    @Test
    void skippedIndexesLeaveTheForeignKeys() {
        load("skip-indexes");

        assertThat(server.rows("SHOW CREATE TABLE library.loan").get(0).get(1))
                .contains("CONSTRAINT `lent_to`")
                .doesNotContain("KEY `due`");
    }

    private void load(String form) {
        Imports imports = Imports.into(server);
        imports.file(FOLDERS.resolve(form + ".tar.gz"));
        assertThat(imports.omissions()).isEmpty();
    }
}
