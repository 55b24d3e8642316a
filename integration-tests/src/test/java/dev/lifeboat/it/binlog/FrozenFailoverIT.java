package dev.lifeboat.it.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Repositories that releases have written: a backup of a MariaDB replica, the log of its primary, and its own log after
 * it was promoted. {@link #main} makes one. Mend the code, never those files.
 */
class FrozenFailoverIT {
    private static final Path FROZEN = Tools.ROOT.resolve("integration-tests/src/test/resources/failover");

    /** The arguments are a release's program and the folder to fill. */
    public static void main(String[] arguments) {
        List<String> log = List.of("--log-bin=binlog", "--binlog-format=ROW");
        Repo repo = new Repo(arguments[1], Map.of());
        try (Replicas pair = new Replicas(Product.MARIADB, log, log)) {
            pair.reset();
            Command.of(arguments[0], "backup", repo, pair.second, "--name", "base", "--series", "shop")
                    .succeed();
            pair.order(pair.first, 2);
            pair.awaitOrders(pair.second);
            Command.of(arguments[0], "binlog", "archive", repo, pair.first).succeed();
            pair.promote(pair.second);
            pair.order(pair.second, 2);
            Command.of(arguments[0], "binlog", "archive", repo, pair.second).succeed();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.0.0", "2.0.0"})
    void recoversAcrossBothLogs(String release) {
        Repo repo = Repo.folder();
        Command.of("cp", "-r", FROZEN.resolve(release), repo.path()).succeed();
        Database target = Servers.target(Product.MARIADB);
        try {
            Lifeboat.succeed("restore", "base", repo, target, "--server-bin", Product.MARIADB.bin(), "--until", "end");

            assertThat(target.column("SELECT id FROM pitr_shop.orders ORDER BY id"))
                    .containsExactly("1", "2", "3", "4", "5", "6", "7");
        } finally {
            target.dropSchemas("pitr%");
        }
    }
}
