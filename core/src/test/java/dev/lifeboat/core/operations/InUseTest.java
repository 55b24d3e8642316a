package dev.lifeboat.core.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.config.Retention;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.operations.prune.Prune;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Coverage;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.Sketch;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two processes that meet at a chosen request. */
class InUseTest {
    private final AtomicReference<Instant> time = new AtomicReference<>(FolderRepository.NOW);
    private final MemoryStorage storage = new MemoryStorage(() -> time.updateAndGet(now -> now.plusMillis(1)));

    @Test
    void whatIsBeingReadStaysUntilItsReaderIsDoneOrSilentForLong() {
        Manifest old = backUp(open(), "old");
        backUp(open(), "new");
        try (Repository reader = open()) {
            reader.read(old);
            assertThat(pruned()).containsExactly("old", "new");
            assertThatThrownBy(() -> delete("old")).hasMessageContaining("in use");
            pass(Duration.ofMinutes(11));
            assertThat(pruned()).containsExactly("new");
        }
    }

    @Test
    void aReaderThatMayNotDeleteStillReleasesAndOneThatMayNotWriteKnowsIt() {
        Manifest old = backUp(open(), "old");
        backUp(open(), "new");
        try (Repository readOnly = without("put");
                Repository appendOnly = without("delete")) {
            assertThat(readOnly.hold(old)).isFalse();
            assertThat(appendOnly.hold(old)).isTrue();
        }
        assertThat(pruned()).containsExactly("new");
    }

    @Test
    void aReaderThatArrivesJustBeforeTheManifestGoesKeepsItsBackup() {
        Manifest old = backUp(open(), "old");
        try (Repository reader = open();
                Repository deleter = before("delete", "old.manifest.json", () -> reader.read(old))) {
            assertThatThrownBy(
                            () -> deleter.deleter().delete(deleter.find("old").orElseThrow()))
                    .hasMessageContaining("in use");
            assertThat(reader.resolve("old", null)).isEqualTo(old);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"frozen.md5", "frozen.manifest.json"})
    void aWriterThatWasClearedAwayJustBeforeItsManifestFails(String key) {
        backUp(open(), "good");
        Repository frozen = before("put", key, () -> {
            pass(Duration.ofMinutes(3));
            pruned();
        });

        assertThatThrownBy(() -> backUp(frozen, "frozen")).hasMessageContaining("deleted while it ran");

        assertThat(pruned()).containsExactly("good");
        assertThat(storage.objects.keySet()).noneMatch(stored -> stored.startsWith("frozen"));
    }

    @Test
    void aPruneWhoseClockIsAheadLeavesARunningBackupAlone() {
        backUp(before("put", "running.md5", this::pruned), "running");
        assertThat(pruned()).containsExactly("running");
    }

    @Test
    void anEmptyBackupThatEndsAtTheSameTimeDoesNotStandInForAFullOne() {
        Coverage empty = Coverage.of(FolderRepository.installation("db"), List.of(), 0L, Sketch.of(List.of()));
        backUp(open(), "first", empty);
        backUp(
                before("put", "full.manifest.json", () -> {
                    pass(Duration.ofMinutes(3));
                    backUp(open(), "unaware", empty);
                }),
                "full");
        assertThat(pruned()).containsExactly("full", "unaware");

        backUp(open(), "next", empty);

        assertThat(pruned()).containsExactly("full", "next");
    }

    @Test
    void deletingRemovesOnlyWhatTheBackupWrote() {
        backUp(open(), "db1");
        List<String> foreign = List.of(
                "db1/monday.manifest.json",
                "db1/monday/stream/00000001",
                "db1/stream/started.json",
                "db1/wed/ibdata1.00000000000000000000");
        foreign.forEach(key -> storage.objects.put(key, new MemoryStorage.Item(new byte[1], time.get())));
        backUp(open(), "new");

        assertThat(pruned()).containsExactly("new");
        assertThat(storage.objects.keySet())
                .filteredOn(key -> key.contains("db1"))
                .containsExactlyElementsOf(foreign);
    }

    private Manifest backUp(Repository repository, String name) {
        return backUp(repository, name, FolderRepository.SERVER);
    }

    private Manifest backUp(Repository repository, String name, Coverage coverage) {
        try (repository;
                BackupWriter writer = repository.begin(name, "a", Manifest.Kind.LOGICAL)) {
            writer.write("schema/000001.sql", new byte[10]);
            return writer.commit(FolderRepository.source("db", job()), coverage);
        }
    }

    /** With a clock that is a day ahead. */
    private List<String> pruned() {
        Job job = FolderRepository.jobAt(time.get().plus(Duration.ofDays(1)));
        try (Repository repository = storage.open((verb, key) -> {}, job)) {
            Prune.run(
                    repository,
                    new Prune.Options(repository.settings(), new Retention(1, 0, 0, 0, 0), null, null, false),
                    job);
            return repository.list().stream().map(BackupEntry::name).toList();
        }
    }

    private void delete(String name) {
        try (Repository repository = open()) {
            repository.deleter().delete(repository.find(name).orElseThrow());
        }
    }

    private Repository open() {
        return storage.open((verb, key) -> {}, job());
    }

    private Repository without(String right) {
        return storage.open(
                (verb, key) -> {
                    if (verb.equals(right)) {
                        throw MemoryStorage.denied();
                    }
                },
                job());
    }

    private Repository before(String request, String object, Runnable meanwhile) {
        return storage.open(
                (verb, key) -> {
                    if (verb.equals(request) && key.equals(object)) {
                        meanwhile.run();
                    }
                },
                job());
    }

    private Job job() {
        return FolderRepository.jobAt(time.get());
    }

    private void pass(Duration duration) {
        time.updateAndGet(now -> now.plus(duration));
    }
}
