package dev.lifeboat.it.dump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.dump.RandomTables.RandomTable;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Servers;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;

/** Random tables come back the same. Each try takes many at once, since a try costs a restore; a failure names its table. */
class RandomTablesIT {
    private static final String SCHEMA = "random_tables";

    @Provide
    Arbitrary<List<RandomTable>> schemas() {
        return RandomTables.tables().list().ofSize(40);
    }

    @Property(tries = 1, seed = "20240607", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
    void onMysql(@ForAll("schemas") List<RandomTable> tables) {
        roundTrip(Product.MYSQL, tables);
    }

    @Property(tries = 1, seed = "19950523", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
    void onMariaDb(@ForAll("schemas") List<RandomTable> tables) {
        roundTrip(Product.MARIADB, tables);
    }

    private static void roundTrip(Product product, List<RandomTable> tables) {
        Database source = Servers.source(product);
        Database target = Servers.target(product);
        List<String> statements = new ArrayList<>(List.of(
                "SET sql_mode = 'ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO'",
                "CREATE DATABASE " + SCHEMA + " CHARACTER SET utf8mb4"));
        IntStream.range(0, tables.size())
                .forEach(i -> statements.addAll(tables.get(i).statements(SCHEMA, i)));
        try {
            source.execute(statements.toArray(String[]::new));
            List<String> expected = source.fingerprint(SCHEMA);
            assertThat(expected).filteredOn(line -> line.contains("rows=12")).hasSameSizeAs(tables);

            TestBackup backup = TestBackup.of(source, SCHEMA).run();

            // Once through LOAD DATA, and once through the INSERTs that stand in for it.
            String localInfile = target.value("SELECT @@GLOBAL.local_infile");
            for (int allowed : List.of(1, 0)) {
                target.execute("SET GLOBAL local_infile = " + allowed);
                Result restore = backup.restoreTo(target, "--tuning", "session");
                target.execute("SET GLOBAL local_infile = " + localInfile);
                assertThat(target.fingerprint(SCHEMA)).as(restore.toString()).containsExactlyElementsOf(expected);
                restore.expectExit(backup.omitted().isEmpty() ? 0 : 3);
                target.dropSchemas(SCHEMA);
            }
        } finally {
            source.dropSchemas(SCHEMA);
            target.dropSchemas(SCHEMA);
        }
    }
}
