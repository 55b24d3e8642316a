package dev.lifeboat.it.dump;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.lifeboat.core.catalog.RowFilter;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.Chunk;
import dev.lifeboat.core.dump.DumpOptions;
import dev.lifeboat.core.dump.StoredTable;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.logical.IncrementKey;
import dev.lifeboat.core.logical.LogicalBackup;
import dev.lifeboat.core.operations.Backup;
import dev.lifeboat.core.operations.Increments;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.transfer.TransferSettings;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A backup taken inside the test's own process, which is much quicker than the program, with all that it reported. */
record TestBackup(Repo repo, Backup.Result result, List<Event> events) {
    /** The settings of a backup that is yet to run. */
    static final class Builder {
        private Repo repo = Repo.folder();
        private String name = NAME;
        private Increments increments = Increments.NEVER;
        private final List<Event> events = new CopyOnWriteArrayList<>();
        private ServerSettings server;
        private Selection selection;
        private TransferSettings transfer = TransferSettings.DEFAULTS;
        private int threads = 4;
        private Duration lockWait = Duration.ofMinutes(1);
        private Consumer<Event> listener = event -> {};

        private Builder(Database database, String schema) {
            server = Core.root(database);
            selection = Core.schemas(schema);
        }

        Builder as(String user) {
            server = ServerSettings.tcp(server.host(), server.port(), user, new Secret(PASSWORD));
            return this;
        }

        Builder table(String name) {
            selection = Core.tables(name);
            return this;
        }

        Builder filter(RowFilter rows) {
            selection = selection.with(rows);
            return this;
        }

        /** As the next backup in the repository of an earlier one. */
        Builder incrementOf(TestBackup parent) {
            repo = parent.repo();
            name = parent.result().name() + "-next";
            increments = Increments.ALWAYS;
            return this;
        }

        Builder chunkSize(int bytes) {
            transfer = transfer.withChunkSize(bytes);
            return this;
        }

        Builder threads(int count) {
            threads = count;
            return this;
        }

        Builder lockWait(Duration limit) {
            lockWait = limit;
            return this;
        }

        /** The listener runs on the backup's threads, and holds the backup up for as long as it takes. */
        Builder listener(Consumer<Event> value) {
            listener = value;
            return this;
        }

        /** Runs between the snapshot and the first row. */
        Builder beforeRows(Runnable action) {
            return listener(event -> {
                if (event.equals(new Event.Phase("Saving rows"))) {
                    action.run();
                }
            });
        }

        Repo repo() {
            return repo;
        }

        TestBackup run() {
            Backup.Options options = new Backup.Options(
                    Core.settings(repo).withTransfer(transfer),
                    server,
                    name,
                    null,
                    new DumpOptions(selection, threads, false, lockWait, null),
                    Optional.empty(),
                    increments,
                    IncrementKey.NONE);
            return new TestBackup(
                    repo, Backup.run(options, new Job(listener.andThen(events::add), Clock.systemUTC())), events);
        }
    }

    static final String NAME = "test";
    static final String PASSWORD = "backup-password";

    static Builder of(Database database, String schema) {
        return new Builder(database, schema);
    }

    /** Replaces the account with one that has just these grants, each written like {@code SELECT ON *.*}. */
    static void createAccount(Database database, String user, String... grants) {
        String account = "'" + user + "'@'%'";
        database.execute(
                "DROP USER IF EXISTS " + account, "CREATE USER " + account + " IDENTIFIED BY '" + PASSWORD + "'");
        Stream.of(grants).forEach(grant -> database.execute("GRANT " + grant + " TO " + account));
    }

    /** A derived table with a column {@code n} that counts from 1, up to 100,000. */
    static String numbers(int count) {
        String digit =
                IntStream.range(0, 10).mapToObj(i -> "SELECT " + i + " d").collect(joining(" UNION ALL ", "(", ")"));
        int digits = Integer.toString(count - 1).length();
        return "(SELECT * FROM (SELECT 1 + %s AS n FROM %s) unlimited WHERE n <= %d) numbers"
                .formatted(
                        IntStream.range(0, digits)
                                .mapToObj(i -> "d" + i + ".d * 1" + "0".repeat(i))
                                .collect(joining(" + ")),
                        IntStream.range(0, digits)
                                .mapToObj(i -> digit + " d" + i)
                                .collect(joining(", ")),
                        count);
    }

    List<String> omitted() {
        return all(Event.Omission.class).map(Event.Omission::object).toList();
    }

    List<Chunk> newChunks(String table) {
        return table(table).chunks().stream()
                .filter(chunk -> !chunk.path().startsWith("../"))
                .toList();
    }

    List<String> warnings() {
        return all(Event.Warning.class).map(Event.Warning::text).toList();
    }

    LogicalBackup.Contents contents() {
        return read(backup -> backup.select(Core.everything()));
    }

    StoredTable table(String name) {
        return contents().tables().stream()
                .filter(stored -> stored.table().name().name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** The lines of the table's chunks, byte for character. */
    List<String> lines(String table) {
        List<Chunk> chunks = table(table).chunks();
        return read(backup -> chunks.stream()
                .flatMap(chunk -> Stream.of(text(backup, chunk).split("\n")))
                .toList());
    }

    /** Restores with the program, which also reads the tables back and compares them. */
    Result restoreTo(Database target, Object... options) {
        return Lifeboat.command("restore", repo, result.name(), target, "--verify")
                .with(options)
                .run();
    }

    private <T> T read(Function<LogicalBackup, T> reader) {
        try (Repository repository = Core.open(repo)) {
            return reader.apply(LogicalBackup.open(repository, repository.resolve(result.name(), null)));
        }
    }

    private static String text(LogicalBackup backup, Chunk chunk) {
        try (InputStream text = backup.read(chunk)) {
            return new String(text.readAllBytes(), ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private <T extends Event> Stream<T> all(Class<T> type) {
        return events.stream().filter(type::isInstance).map(type::cast);
    }
}
