package dev.lifeboat.it.dump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.DatabaseServer;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** MariaDB's other engine with transactions. */
@Tag("wide")
class RocksDbIT {
    private static final String[] OPTIONS = {
        "--plugin-dir=" + Tools.HOME.resolve("rocksdb/usr/lib/mysql/plugin"),
        "--plugin-load-add=ha_rocksdb",
        // The default of a million is likewise less than the rows in one chunk of a narrow table.
        "--rocksdb-max-row-locks=500",
        "--innodb-log-file-size=16M",
        "--log-bin=binlog",
        "--binlog-format=ROW"
    };

    @Test
    void itsTablesAreOfTheSnapshotAndComeBack() {
        try (DatabaseServer server = DatabaseServer.start(Product.MARIADB, OPTIONS)) {
            Bank.create(server);
            server.execute(
                    "SET rocksdb_max_row_locks = 100000",
                    "ALTER TABLE bank.savings ENGINE = ROCKSDB, ADD KEY (balance)",
                    "CREATE TABLE bank.keyless (n INT, note TEXT) ENGINE = ROCKSDB SELECT seq n, MD5(seq) note FROM bank.seq_1_to_3000");
            try (Bank bank = new Bank(server)) {
                TestBackup busy = TestBackup.of(server, "bank")
                        .threads(2)
                        .chunkSize(8 * Core.KIB)
                        .beforeRows(bank::awaitTransfers)
                        .run();
                assertThat(Bank.total(busy)).isEqualTo(Bank.TOTAL);
                assertThat(busy.omitted()).isEmpty();
            }
            List<String> original = server.fingerprint("bank");
            TestBackup backup = TestBackup.of(server, "bank")
                    .threads(1)
                    .beforeRows(() -> server.execute(
                            "UPDATE bank.savings SET balance = 0 WHERE id = 1", "DELETE FROM bank.keyless LIMIT 1"))
                    .run();

            backup.restoreTo(server, "--overwrite").expectExit(0);

            assertThat(server.fingerprint("bank")).isEqualTo(original);

            Repo repo = Repo.folder();
            Path datadir = Scratch.folder().resolve("data");
            Lifeboat.succeed("backup", repo, server, "--physical", "--name", "files");
            Lifeboat.succeed("restore", repo, "files", "--datadir", datadir);
            try (DatabaseServer restored = DatabaseServer.open(Product.MARIADB, datadir, OPTIONS)) {
                assertThat(restored.fingerprint("bank")).isEqualTo(original);
            }
        }
    }
}
