package dev.lifeboat.it.dump;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.dump.DumpOptions;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.RestoreOptions;
import dev.lifeboat.core.load.tuning.TuningLevel;
import dev.lifeboat.core.logical.IncrementKey;
import dev.lifeboat.core.operations.Backup;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.core.operations.Increments;
import dev.lifeboat.core.operations.ListBackups;
import dev.lifeboat.core.operations.Restore;
import dev.lifeboat.core.operations.prune.Prune;
import dev.lifeboat.core.repository.Identity;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.transfer.TransferSettings;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Product;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Chains of increments under random changes, DDL and pruning. {@code -Dchains=N} runs more of them. */
class IncrementChainsIT {
    private static final int NIGHTS = 9;
    private static final List<String> KEYS = List.of(
            "PRIMARY KEY (id)",
            "PRIMARY KEY (code)",
            "PRIMARY KEY (kind, id)",
            "PRIMARY KEY (day, code)",
            "KEY (kind)");

    private final List<String> tables = new ArrayList<>();
    private Random random;
    private Database source;
    private int serial;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("chains", 2));
    }

    @AfterEach
    void drop() {
        source.dropSchemas("chain");
        Servers.target(source.product()).dropSchemas("chain");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyKeptBackupRestoresAsItsNightWas(int seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        source = Servers.source(seed % 2 == 0 ? Product.MYSQL : Product.MARIADB);
        Identity identity = Identity.generate();
        RepositorySettings writing = Core.settings(Repo.folder())
                .withTransfer(TransferSettings.DEFAULTS.withChunkSize(8 * Core.KIB))
                .withRecipients(seed % 4 == 1 || seed % 4 == 2 ? List.of(identity.recipient()) : List.of());
        IncrementKey key = new IncrementKey(null, Scratch.folder());
        source.execute("CREATE DATABASE chain CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci");
        KEYS.forEach(this::create);

        Map<String, List<String>> fingerprints = new HashMap<>();
        long reused = 0;
        for (int night = 0; night < NIGHTS; night++) {
            IntStream.range(0, night == 0 ? 0 : 1 + random.nextInt(4)).forEach(unused -> change());
            DumpOptions all = DumpOptions.of(Core.schemas("chain"));
            Increments increments = night == 2 + seed % 3 ? Increments.NEVER : Increments.ALWAYS;
            Backup.Result backup = Backup.run(
                    new Backup.Options(
                            writing, Core.root(source), "night" + night, null, all, Optional.empty(), increments, key),
                    Job.silent());
            assertThat(backup.incremental()).isEqualTo(night > 0 && increments.wanted());
            reused += backup.reusedBytes();
            fingerprints.put(backup.name(), source.fingerprint("chain"));
            if (random.nextInt(3) == 0 || night == NIGHTS - 1) {
                Prune.run(
                        new Prune.Options(writing, new Retention(1 + random.nextInt(3), 0, 0, 0, 0), null, null, false),
                        Job.silent());
            }
        }

        List<BackupSummary> kept = ListBackups.run(new ListBackups.Options(writing, Optional.empty()), Job.silent());
        assertThat(reused).isPositive();
        assertThat(kept).hasSizeBetween(2, NIGHTS - 1);
        Database target = Servers.target(source.product());
        for (BackupSummary backup : kept) {
            target.dropSchemas("chain");
            Core.restore(
                    writing.withIdentities(List.of(identity)),
                    backup.name(),
                    new Restore.IntoServer(Core.root(target)),
                    RestoreOptions.builder().tuning(TuningLevel.SESSION).build(),
                    () -> {},
                    Job.silent());
            assertThat(target.fingerprint("chain")).as(backup.name()).isEqualTo(fingerprints.get(backup.name()));
        }
    }

    private void create(String key) {
        String table = "chain.t" + serial++;
        tables.add(table);
        source.execute(
                "CREATE TABLE %s (id BIGINT NOT NULL, code VARCHAR(40) NOT NULL, kind ENUM('z', 'a', 'm') NOT NULL, day DATE NOT NULL, body TEXT, %s)"
                        .formatted(table, key));
        insert(table, 0, 4, 2000);
    }

    private void insert(String table, int first, int step, int count) {
        source.execute(
                ("INSERT IGNORE INTO %s (id, code, kind, day, body) SELECT i, CONCAT(IF(i %% 3, 'a', 'B'), LPAD(i + 100000, 8, '0')), 1 + ABS(i) %% 3, DATE '2020-01-01' + INTERVAL i DIV 50 DAY, MD5(i)"
                                + " FROM (SELECT %d + n * %d AS i FROM %s) ids")
                        .formatted(table, first, step, TestBackup.numbers(count)),
                "ANALYZE TABLE " + table);
    }

    private void change() {
        String table = tables.get(random.nextInt(tables.size()));
        int at = random.nextInt(8000);
        String some = " WHERE id BETWEEN %d AND %d".formatted(at, at + random.nextInt(1500));
        switch (random.nextInt(12)) {
            case 0 -> insert(table, at, 1, 20 + random.nextInt(300));
            case 1 -> insert(table, random.nextBoolean() ? 8000 + at : -at, 3, 600);
            case 2 -> source.execute("DELETE FROM " + table + some);
            case 3 -> source.execute("UPDATE %s SET body = 'changed %d'%s".formatted(table, serial++, some));
            case 4 -> source.execute("ALTER TABLE %s ADD COLUMN c%d INT DEFAULT 7".formatted(table, serial++));
            // These two change the order of a key, and no value in it.
            case 5 ->
                source.execute("ALTER TABLE %s MODIFY code VARCHAR(40) COLLATE utf8mb4_bin NOT NULL".formatted(table));
            case 6 -> source.execute("ALTER TABLE %s MODIFY kind ENUM('a', 'm', 'z') NOT NULL".formatted(table));
            case 7 ->
                source.execute("RENAME TABLE %1$s TO chain.swap, %2$s TO %1$s, chain.swap TO %2$s"
                        .formatted(table, tables.get((tables.indexOf(table) + 1) % tables.size())));
            case 8 -> {
                tables.add("chain.t" + serial++);
                source.execute("CREATE TABLE %2$s LIKE %1$s; INSERT INTO %2$s SELECT * FROM %1$s"
                        .formatted(table, tables.get(tables.size() - 1)));
            }
            case 9 -> {
                source.execute("DROP TABLE " + table);
                tables.remove(table);
                create(KEYS.get(random.nextInt(KEYS.size())));
            }
            case 10 -> source.execute("ALTER TABLE %s MODIFY body BLOB".formatted(table));
            default -> source.execute("UPDATE IGNORE %s SET id = id + 1%s".formatted(table, some));
        }
    }
}
