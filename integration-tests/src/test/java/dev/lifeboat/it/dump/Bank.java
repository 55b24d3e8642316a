package dev.lifeboat.it.dump;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.it.fixture.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/** Four clients that move money between two tables without a break, so that only a true snapshot has the exact total. */
public final class Bank implements AutoCloseable {
    static final int ACCOUNTS = 2000;
    public static final long TOTAL = 2L * ACCOUNTS * 1000;

    private static final int CLIENTS = 4;

    private final Workers clients = new Workers("bank", Job.silent());
    private final AtomicLong transfers = new AtomicLong();
    private volatile boolean open = true;

    public Bank(Database database) {
        for (int client = 0; client < CLIENTS; client++) {
            int number = client;
            clients.start(() -> transfer(database, number));
        }
        awaitTransfers();
    }

    public static void create(Database database) {
        database.execute("CREATE DATABASE bank");
        for (String table : List.of("bank.current_account", "bank.savings")) {
            database.execute(
                    "CREATE TABLE " + table + " (id INT PRIMARY KEY, balance BIGINT NOT NULL, pad CHAR(60) DEFAULT '')",
                    "INSERT INTO " + table + " (id, balance) SELECT n, 1000 FROM " + TestBackup.numbers(ACCOUNTS),
                    "ANALYZE TABLE " + table);
        }
    }

    /** The sum of the balances in a backup's own chunks. */
    static long total(TestBackup backup) {
        return Stream.of("current_account", "savings")
                .flatMap(table -> backup.lines(table).stream())
                .mapToLong(line -> Long.parseLong(line.split("\t", -1)[1]))
                .sum();
    }

    public static long total(Database database) {
        return database.number(
                "SELECT (SELECT SUM(balance) FROM bank.current_account) + (SELECT SUM(balance) FROM bank.savings)");
    }

    /** Returns once some more money has moved. */
    public void awaitTransfers() {
        long before = transfers.get();
        Awaitility.await()
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofMinutes(1))
                .until(() -> {
                    clients.check();
                    return transfers.get() > before + CLIENTS;
                });
    }

    @Override
    public void close() {
        open = false;
        try (clients) {
            clients.join();
        } catch (Failure e) {
            throw new AssertionError("A client saw an error", e);
        }
    }

    /** Clients share no accounts, so any deadlock is the backup's doing. */
    private static int account(int client, Random random) {
        return 1 + client + CLIENTS * random.nextInt(ACCOUNTS / CLIENTS);
    }

    private void transfer(Database database, int client) throws SQLException {
        Random random = new Random(client);
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            while (open) {
                int amount = 1 + random.nextInt(100);
                List<String> tables = new ArrayList<>(List.of("savings", "current_account"));
                // Either table may come first, so that no order of locking them is safe.
                Collections.shuffle(tables, random);
                String update = "UPDATE bank.%s SET balance = balance + %d WHERE id = %d";
                statement.execute(update.formatted(tables.get(0), amount, account(client, random)));
                statement.execute(update.formatted(tables.get(1), -amount, account(client, random)));
                connection.commit();
                transfers.incrementAndGet();
            }
        }
    }
}
