package dev.lifeboat.core.repository;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.operations.FolderRepository;
import dev.lifeboat.core.repository.BackupEntry.State;
import dev.lifeboat.core.repository.Manifest.Kind;
import dev.lifeboat.core.transfer.Download;
import dev.lifeboat.core.transfer.Fetched;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RepositoryTest {
    private static final Manifest.Source SOURCE =
            new Manifest.Source("mysql", "8.4.0", "id", "locked", Instant.EPOCH, null, null);
    private static final String CHUNK = "tables/000001/000001.tsv";

    record Piece(List<ObjectRef> objects) {}

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"zstd, LOGICAL, zstd:2", "zstd, STREAM, zstd:1", "zstd:1, LOGICAL, zstd:1", "none, LOGICAL, none"})
    void onlyALevelThatNobodyChoseDependsOnTheKind(String given, Kind kind, String recorded) {
        try (Repository repository =
                        Repository.open(settings().withCompression(Compression.parse(given)), Job.silent());
                BackupWriter writer = repository.begin("one", "s", kind)) {
            assertThat(writer.sealer().compression()).hasToString(recorded);
        }
    }

    @Test
    void objectsFromManyThreadsComeBack() {
        Identity first = Identity.generate();
        Identity second = Identity.generate();
        RepositorySettings writing = settings().withRecipients(List.of(first.recipient(), second.recipient()));
        int[] sizes = {0, 1, 65_535, 65_536, 65_537, 131_072, 300_000};
        for (Compression compression : List.of(Compression.NONE, Compression.DEFAULT)) {
            String name = "level" + compression.level();
            try (Repository repository = Repository.open(writing.withCompression(compression), Job.silent());
                    BackupWriter writer = repository.begin(name, "s", Kind.LOGICAL)) {
                writer.writeIndexPiece(new Piece(IntStream.of(sizes)
                        .parallel()
                        .mapToObj(size -> writer.write("stream/%08d".formatted(size), noise(size)))
                        .toList()));
                writer.commit(SOURCE, FolderRepository.SERVER);
            }
            try (Repository repository = Repository.open(settings().withIdentities(List.of(second)), Job.silent())) {
                BackupReader reader = repository.read(repository.resolve(name, null));
                List<ObjectRef> objects = reader.readIndexPiece(1, Piece.class).objects();
                try (Download<ObjectRef> download = reader.download(objects, object -> object)) {
                    for (int size : sizes) {
                        try (Fetched<ObjectRef> next = download.next()) {
                            assertThat(next.bytes().toByteArray())
                                    .isEqualTo(noise(size))
                                    .isEqualTo(reader.read(next.item()));
                        }
                    }
                }
            }
        }
    }

    @Test
    void aMissingOrWrongIdentityIsARefusal() {
        Identity right = Identity.generate();
        assertThat(Identity.parse(new Secret("\uFEFF# note\r\n" + right.key().reveal() + "\r\n"), "file"))
                .containsExactly(right);
        byte[] sealed;
        try (Repository repository =
                Repository.open(settings().withRecipients(List.of(right.recipient())), Job.silent())) {
            backUp(repository, "b", "s");
            sealed = repository.sealer().seal(noise(10));
        }
        for (List<Identity> given : List.of(List.<Identity>of(), List.of(Identity.generate()))) {
            try (Repository repository = Repository.open(settings().withIdentities(given), Job.silent())) {
                assertFails(Failure.Kind.REFUSED, "is encrypted", () -> repository.read(repository.resolve("b", null)));
                assertFails(
                        Failure.Kind.REFUSED,
                        "is encrypted",
                        () -> repository.unsealer().unseal("1.zst.age", sealed, 10));
            }
        }
        try (Repository repository =
                Repository.open(settings().withIdentities(List.of(Identity.generate(), right)), Job.silent())) {
            assertThat(repository.unsealer().unseal("1.zst.age", sealed, 10)).isEqualTo(noise(10));
        }
        assertThatThrownBy(() -> new Recipient(right.key().reveal())).hasMessageNotContaining("AGE-SECRET");
    }

    @Test
    void closingNeverPublishes() {
        try (Repository repository = open()) {
            backUp(repository, "good", "s");
            try (BackupWriter writer = repository.begin("failed", "s", Kind.LOGICAL)) {
                writer.write(CHUNK, noise(10));
                assertThat(repository.list())
                        .extracting(BackupEntry::state)
                        .containsExactly(State.COMPLETE, State.RUNNING);
            }
            assertThat(repository.list())
                    .extracting(BackupEntry::state)
                    .containsExactly(State.COMPLETE, State.INCOMPLETE);
            assertThat(repository.resolve("latest", null).name()).isEqualTo("good");
            assertFails(Failure.Kind.DAMAGED, "incomplete", () -> repository.resolve("failed", null));
            assertFails(Failure.Kind.REFUSED, "taken", () -> backUp(repository, "failed", "s"));
            repository.deleter().delete(repository.find("failed").orElseThrow());
            backUp(repository, "failed", "s");
        }
    }

    @Test
    void aRunningBackupHoldsItsSeriesUntilTheStorageSaysThatItsHeartbeatIsStale() throws IOException {
        Job ahead = new Job(event -> {}, Clock.offset(Clock.systemUTC(), Duration.ofDays(3)));
        try (Repository repository = open();
                Repository other = Repository.open(settings(), ahead);
                BackupWriter running = repository.begin(null, "s", Kind.LOGICAL)) {
            assertFails(Failure.Kind.REFUSED, running.name(), () -> backUp(other, "second", "s"));
            assertThat(folder.resolve("second")).doesNotExist();
            backUp(repository, "other", "another series");

            standStill(running);
            BackupEntry silent = other.deleter().find(running.name()).orElseThrow();
            assertThat(silent.state()).isEqualTo(State.INCOMPLETE);
            repository.events().append(running.name(), silent.id(), EventLog.HEARTBEAT, Map.of());
            assertThat(other.deleter().find(running.name()).orElseThrow().state())
                    .isEqualTo(State.RUNNING);
        }
    }

    private void standStill(BackupWriter writer) throws IOException {
        Files.setLastModifiedTime(
                folder.resolve(Layout.started(writer.name())),
                FileTime.from(Instant.now().minusSeconds(125)));
    }

    @Test
    void aBackupThatWasClearedAwayCannotCommitAndItsLeftoversCanBeRemoved() throws IOException {
        try (Repository repository = open()) {
            try (BackupWriter writer = repository.begin("b", "s", Kind.LOGICAL)) {
                standStill(writer);
                repository.deleter().delete(repository.find("b").orElseThrow());
                writer.write(CHUNK, noise(10));
                assertFails(Failure.Kind.FAILED, "deleted", () -> writer.commit(SOURCE, FolderRepository.SERVER));
            }
            assertThat(repository.list()).extracting(BackupEntry::state).containsExactly(State.INCOMPLETE);
            repository.deleter().delete(repository.list().get(0));
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void latestStaysWithinOneSeries() {
        try (Repository repository = open()) {
            backUp(repository, "z", "all");
            backUp(repository, "y", "all");
            backUp(repository, "x", "one table");
            assertThat(repository.resolve("latest", "all").name()).isEqualTo("y");
            assertFails(Failure.Kind.USAGE, "all, one table", () -> repository.resolve("latest", null));
        }
    }

    @Test
    void latestNeverPassesOverAPipedBackupThatCannotBeRead() throws IOException {
        try (Repository repository = open()) {
            backUp(repository, "older", "s");
            repository.begin("piped", "s", Kind.STREAM).close();
            assertThat(repository
                            .resolve("latest", "s", kind -> kind != Kind.STREAM)
                            .name())
                    .isEqualTo("older");
            Files.writeString(folder.resolve("piped.manifest.json"), "{");
            assertFails(
                    Failure.Kind.DAMAGED,
                    "piped.manifest.json",
                    () -> repository.resolve("latest", "s", kind -> kind != Kind.STREAM));
        }
    }

    @Test
    void aNewerFormatIsRefusedAndUnknownFieldsAreIgnored() throws IOException {
        try (Repository repository = open()) {
            backUp(repository, "older", "s");
            Manifest written = backUp(repository, "b", "s");
            Path file = folder.resolve("b.manifest.json");
            String json = Files.readString(file);
            Files.writeString(file, json.replaceFirst("\\{", "{\"colour\":[1],"));
            assertThat(repository.resolve("b", null)).isEqualTo(written);
            Files.writeString(file, json.replace("\"format\":1", "\"format\":2"));
            assertFails(Failure.Kind.REFUSED, "format 2", () -> repository.resolve("latest", null));
            Files.writeString(file, json.replace("\"features\":[]", "\"features\":[\"magic\"]"));
            assertFails(Failure.Kind.REFUSED, "magic", () -> repository.resolve("b", null));
            for (String broken : List.of("", "null", "{}", "{\"format\":1}", json.substring(0, 50))) {
                Files.writeString(file, broken);
                assertFails(Failure.Kind.DAMAGED, "b.manifest.json", () -> repository.resolve("latest", null));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"b.md5", "b/contents/000001.json.zst", "b/" + CHUNK + ".zst"})
    void damageNamesTheObject(String key) throws IOException {
        try (Repository repository = open()) {
            Manifest manifest = backUp(repository, "b", "s");
            ThrowingCallable reading = () -> {
                BackupReader reader = repository.read(manifest);
                reader.readIndexPiece(1, Piece.class).objects().forEach(reader::read);
            };
            byte[] bytes = Files.readAllBytes(folder.resolve(key));
            bytes[bytes.length / 2] ^= 1;
            Files.write(folder.resolve(key), bytes);
            assertFails(Failure.Kind.DAMAGED, key, reading);
            Files.delete(folder.resolve(key));
            assertFails(
                    Failure.Kind.DAMAGED,
                    key + " is missing",
                    () -> repository.read(manifest).requireAll());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "latest", "../x", "a/b", "_events", ".hidden", "a b", "é", "a.md5", "a.manifest.json"})
    void badNamesAreRefused(String name) {
        try (Repository repository = open()) {
            assertFails(Failure.Kind.USAGE, "cannot be the name", () -> backUp(repository, name, "s"));
        }
        assertThat(folder).isEmptyDirectory();
    }

    private RepositorySettings settings() {
        return RepositorySettings.of(folder.toString());
    }

    private Repository open() {
        return Repository.open(settings(), Job.silent());
    }

    private static Manifest backUp(Repository repository, String name, String series) {
        try (BackupWriter writer = repository.begin(name, series, Kind.LOGICAL)) {
            writer.writeIndexPiece(new Piece(List.of(writer.write(CHUNK, noise(1000)))));
            return writer.commit(SOURCE, FolderRepository.SERVER);
        }
    }

    private static byte[] noise(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return bytes;
    }

    private static void assertFails(Failure.Kind kind, String text, ThrowingCallable action) {
        assertThatThrownBy(action)
                .hasMessageContaining(text)
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(kind));
    }
}
