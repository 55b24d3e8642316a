package dev.lifeboat.it.dump;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lifeboat.core.dump.Consistency;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Servers;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** More tables than one connection holds the locks of. */
class ManyTablesIT {
    @Test
    void everyTableIsKeptFromChanging() {
        Database source = Servers.mariadb();
        source.load(IntStream.rangeClosed(1000, 2000)
                .mapToObj("CREATE TABLE t%d (n INT);"::formatted)
                .collect(joining("\n", "CREATE DATABASE many; USE many;\n", "")));
        List<Throwable> refusals = new ArrayList<>();
        try {
            TestBackup backup = TestBackup.of(source, "many")
                    .beforeRows(() -> IntStream.of(1000, 1499, 1500, 2000)
                            .mapToObj("DROP TABLE many.t%d NOWAIT"::formatted)
                            .forEach(drop -> refusals.add(catchThrowable(() -> source.execute(drop)))))
                    .run();

            assertThat(backup.contents().tables()).hasSize(1001);
            assertThat(refusals)
                    .hasSize(4)
                    .allSatisfy(refusal -> assertThat(refusal).hasMessageContaining("Lock wait timeout"));

            // Four readers, three that watch and guard, and the one that pauses writes.
            TestBackup.createAccount(source, "limited", "ALL ON *.*");
            source.execute("ALTER USER limited WITH MAX_USER_CONNECTIONS 8");
            assertThat(TestBackup.of(source, "many")
                            .as("limited")
                            .run()
                            .result()
                            .consistency())
                    .as("with no connection to spare")
                    .isEqualTo(Consistency.BACKUP_STAGE);
        } finally {
            source.execute("DROP USER IF EXISTS limited");
            source.dropSchemas("many");
        }
    }
}
