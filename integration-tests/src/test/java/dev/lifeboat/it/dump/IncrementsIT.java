package dev.lifeboat.it.dump;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.Chunk;
import dev.lifeboat.core.dump.DumpOptions;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.logical.IncrementKey;
import dev.lifeboat.core.operations.Backup;
import dev.lifeboat.core.operations.Increments;
import dev.lifeboat.core.operations.Verify;
import dev.lifeboat.core.repository.Identity;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Proofs;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Core;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a logical increment stores, when it gives way to a full backup, and how each command follows its references. */
class IncrementsIT {
    private final Database source = Servers.mariadb();
    private final Database target = Servers.secondMariadb();
    private final Repo repo = Repo.folder();
    private final Path keys = Scratch.folder();
    private final Identity identity = Identity.generate();

    @BeforeEach
    void create() {
        source.execute(
                "CREATE DATABASE nights",
                "CREATE TABLE nights.people (email VARCHAR(60) PRIMARY KEY, note TEXT)",
                "INSERT INTO nights.people SELECT CONCAT('person', LPAD(seq, 5, '0'), '@example.org'), MD5(seq) FROM nights.seq_1_to_3000",
                "CREATE TABLE nights.pin (pin INT)",
                "INSERT INTO nights.pin VALUES (7391)",
                "ANALYZE TABLE nights.people");
    }

    @AfterEach
    void drop() {
        source.dropSchemas("nights");
        target.dropSchemas("nights");
    }

    @ParameterizedTest
    @ValueSource(strings = {"PRIMARY KEY (id)", "PRIMARY KEY (code)", "CHECK (id > 0)"})
    void anInsertInTheMiddleMovesNoLaterChunk(String key) {
        String rows = "INSERT INTO nights.t SELECT seq, LPAD(seq, 9, '0'), MD5(seq) FROM nights.";
        source.execute(
                "CREATE TABLE nights.t (id INT NOT NULL, code CHAR(9) NOT NULL, body TEXT, %s)".formatted(key),
                rows + "seq_2_to_40000_step_2",
                "ANALYZE TABLE nights.t");
        TestBackup full = small().run();
        TestBackup same = small().incrementOf(full).run();
        // A table without a key has its rows in the order of their arrival, so there only the deletion is in the
        // middle.
        source.execute(rows + "seq_10001_to_10019_step_2", "DELETE FROM nights.t WHERE id BETWEEN 9000 AND 9010");
        TestBackup changed = small().incrementOf(same).run();

        assertThat(full.table("t").chunks()).hasSizeGreaterThan(30);
        assertThat(same.newChunks("t")).isEmpty();
        assertThat(changed.newChunks("t")).hasSizeBetween(1, 6);
        assertThat(changed.lines("t")).hasSize(20_004).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(strings = {"id", "code", "batch, code"})
    void appendedRowsAreAllThatIsStored(String key) {
        String rows = "INSERT INTO nights.t SELECT seq, seq DIV 10, LPAD(seq, 9, '0'), MD5(seq) FROM nights.";
        source.execute(
                "CREATE TABLE nights.t (id INT, batch INT, code CHAR(9), body TEXT, PRIMARY KEY (%s))".formatted(key),
                rows + "seq_1_to_20000",
                "ANALYZE TABLE nights.t");
        TestBackup night =
                TestBackup.of(source, "nights").chunkSize(128 * Core.KIB).run();
        long stored = 0;
        for (int last = 20_000; last < 26_000; last += 2000) {
            source.execute(rows + "seq_%d_to_%d".formatted(last + 1, last + 2000));
            night = TestBackup.of(source, "nights")
                    .chunkSize(128 * Core.KIB)
                    .incrementOf(night)
                    .run();
            stored += night.newChunks("t").stream().mapToLong(Chunk::rows).sum();
        }
        // A range has about 1,700 rows, and each night may store a last one of under a quarter of that again.
        assertThat(stored).isBetween(6000L, 7300L);
        assertThat(night.lines("t")).hasSize(26_000).doesNotHaveDuplicates();
    }

    @Test
    void rowsThatChangePlacesKeepTheirDigestAndAreStoredAnew() {
        source.execute("INSERT INTO nights.pin VALUES (1)");
        TestBackup full = small().run();
        source.execute("TRUNCATE nights.pin", "INSERT INTO nights.pin VALUES (1), (7391)");
        TestBackup next = small().incrementOf(full).run();

        assertThat(next.table("pin").digest()).isEqualTo(full.table("pin").digest());
        assertThat(next.lines("pin")).containsExactly("1", "7391");
    }

    @Test
    void everyCommandTakesAnEncryptedIncrementForAWholeBackup() throws IOException {
        Path key = Files.writeString(keys.resolve("identity"), identity.key().reveal());
        List<Object> backup = List.of(
                "backup",
                repo,
                source,
                "--database",
                "nights",
                "--chunk-size",
                "8K",
                "--compress",
                "none",
                "--recipient",
                identity.recipient(),
                "--full-every",
                "7d",
                "--json",
                "--name");
        assertThat(Lifeboat.succeed(backup, "sunday").json().get("incremental").asBoolean())
                .isFalse();
        source.execute("UPDATE nights.people SET note = 'monday' WHERE email LIKE 'person0100%'");
        Lifeboat.succeed(backup, "monday");
        source.execute("UPDATE nights.people SET note = 'tuesday' WHERE email LIKE 'person0200%'");
        JsonNode tuesday = Lifeboat.succeed(backup, "tuesday").json();
        assertThat(tuesday.get("parent").asText()).isEqualTo("monday");
        assertThat(tuesday.get("reusedBytes").asLong())
                .isGreaterThan(3 * tuesday.get("storedBytes").asLong());
        assertThat(repo.path().resolve("tuesday.manifest.json")).content().contains("logical-increment");
        String guess = Layout.sha256("7391\n".getBytes(UTF_8));
        Command.of(
                        "grep",
                        "-r",
                        "-e",
                        "person0",
                        "-e",
                        HexFormat.of().formatHex("person0".getBytes(UTF_8)),
                        "-e",
                        guess,
                        repo.path())
                .run()
                .expectExit(1);

        assertThat(Lifeboat.run("delete", repo, "sunday").expectExit(5).stderr())
                .contains("orphan monday");
        Repo offsite = Repo.folder();
        Lifeboat.succeed("copy", repo, "tuesday", "--to", offsite.location());
        Lifeboat.succeed("verify", offsite, "tuesday", "--identity", key);
        Lifeboat.succeed("drill", offsite, "tuesday", "--identity", key);
        assertThat(Lifeboat.succeed("export", offsite, "tuesday", "--identity", key, "--format", "sql", "-o", "-")
                        .stdout())
                .contains("'monday'", "'tuesday'", "7391");

        String page = Files.readString(Tools.ROOT.resolve("docs/format.md"));
        List<String> scripts = Pattern.compile("(?s)```sh\n(.*?)```")
                .matcher(page.substring(page.indexOf("## Without Lifeboat")))
                .results()
                .map(block -> block.group(1))
                .toList();
        Command.of("sh", "-c", scripts.get(0) + scripts.get(2), "sh", target)
                .env(Map.of("REPO", offsite.location(), "NAME", "tuesday", "KEY", key.toString()))
                .env("OUT", Scratch.folder().resolve("tuesday"))
                .succeed();
        assertThat(target.fingerprint("nights")).isEqualTo(source.fingerprint("nights"));
    }

    @ParameterizedTest
    @CsvSource({
        "lost key, a key that this host does not have",
        "no home, no home folder",
        "lost hashes, hashes.json.zst.age is missing",
        "lost chunk, 000001.tsv.zst.age is missing",
        "overwritten chunk, does not match its MD5",
        "rotten chunk, monday was found damaged by",
        "failed drill, failed its last drill",
        "other recipients, has other recipients",
        "other tables, is of other tables or rows"
    })
    void withoutASoundParentItTakesAFullBackupAndSaysWhy(String mishap, String words) throws IOException {
        RepositorySettings settings = Core.settings(repo).withRecipients(List.of(identity.recipient()));
        IncrementKey key = new IncrementKey(null, keys);
        Selection selection = Core.schemas("nights");
        night("sunday", settings, selection, key, Increments.NEVER, Job.silent());
        assertThat(night("monday", settings, selection, key, Increments.ALWAYS, Job.silent())
                        .parent())
                .isEqualTo("sunday");
        Path chunk = repo.path().resolve("sunday/tables/000002/000001.tsv.zst.age");
        switch (mishap) {
            case "lost key" -> Files.delete(keys.resolve("increment-key.txt"));
            case "no home" -> key = IncrementKey.NONE;
            case "lost hashes" -> Files.delete(repo.path().resolve("monday/contents/hashes.json.zst.age"));
            case "lost chunk" -> Files.delete(chunk);
            case "overwritten chunk" -> Files.write(chunk, new byte[(int) Files.size(chunk)]);
            case "rotten chunk" -> {
                Files.write(chunk, new byte[(int) Files.size(chunk)]);
                Files.setLastModifiedTime(chunk, FileTime.fromMillis(0));
                for (String name : List.of("monday", "sunday")) {
                    assertThat(Verify.run(new Verify.Options(settings, name, Optional.empty()), Job.silent())
                                    .damage())
                            .singleElement()
                            .asString()
                            .contains(chunk.toString());
                }
            }
            case "failed drill" -> {
                try (Repository repository = Core.open(repo)) {
                    repository.events().append(repository.resolve("sunday", null), Proofs.DISPROVEN, Map.of());
                }
            }
            case "other recipients" ->
                settings = settings.withRecipients(List.of(Identity.generate().recipient()));
            default -> selection = Core.tables("nights.people");
        }

        List<Event> events = new CopyOnWriteArrayList<>();
        assertThat(night(
                                "tuesday",
                                settings,
                                selection,
                                key,
                                Increments.ALWAYS,
                                new Job(events::add, Clock.systemUTC()))
                        .incremental())
                .isFalse();
        assertThat(events)
                .filteredOn(Event.Warning.class::isInstance)
                .anySatisfy(warning -> assertThat(warning.toString()).contains("Taking a full backup", words));
        assertThat(repo.path().resolve("tuesday.md5")).content().doesNotContain("../");
    }

    @Test
    void theRotaDoesNotSlipWhenAJobStartsALittleEarly() {
        List<Boolean> increments = new ArrayList<>();
        RepositorySettings twenty = Core.settings(repo)
                .withRecipients(Stream.generate(() -> Identity.generate().recipient())
                        .limit(20)
                        .toList());
        for (int day = 0; day < 5; day++) {
            Job job = new Job(
                    event -> {},
                    Clock.offset(Clock.systemUTC(), Duration.ofDays(day - 5).minusMinutes(day)));
            increments.add(night(
                            "day" + day,
                            twenty,
                            Core.schemas("nights"),
                            new IncrementKey(null, keys),
                            new Increments(true, Duration.ofDays(3)),
                            job)
                    .incremental());
        }
        assertThat(increments).containsExactly(false, true, true, false, true);
    }

    private Backup.Result night(
            String name,
            RepositorySettings settings,
            Selection selection,
            IncrementKey key,
            Increments increments,
            Job job) {
        return Backup.run(
                new Backup.Options(
                        settings,
                        Core.root(source),
                        name,
                        "nightly",
                        DumpOptions.of(selection),
                        Optional.empty(),
                        increments,
                        key),
                job);
    }

    private TestBackup.Builder small() {
        return TestBackup.of(source, "nights").chunkSize(8 * Core.KIB);
    }
}
