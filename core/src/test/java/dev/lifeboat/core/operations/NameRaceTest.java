package dev.lifeboat.core.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.repository.BackupReader;
import dev.lifeboat.core.repository.BackupWriter;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.ObjectRef;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.storage.StorageException;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Two streams of one length want one name, on storage that may ignore {@code If-None-Match}. */
class NameRaceTest {
    private static final String FIRST = "the first";
    private static final String SECOND = "the other";

    /** The second runs from start to end while the first stands still, before each of its requests in turn. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneThatOvertakesTheOtherIsNeitherLostNorMixed(boolean ignoresConditions) {
        Set<String> winners = new HashSet<>();
        AtomicBoolean overtaken = new AtomicBoolean(true);
        for (int pause = 0; overtaken.getAndSet(false); pause++) {
            MemoryStorage storage = storage(ignoresConditions);
            AtomicInteger untilPause = new AtomicInteger(pause);
            List<String> stored = new CopyOnWriteArrayList<>();

            put(storage, FIRST, stored, (verb, key) -> {
                if (untilPause.getAndDecrement() == 0) {
                    overtaken.set(true);
                    put(storage, SECOND, stored, (anyVerb, anyKey) -> {});
                }
            });

            assertThat(stored).as("paused before request %d", pause).containsExactly(content(storage));
            winners.addAll(stored);
        }
        assertThat(winners).containsExactlyInAnyOrder(FIRST, SECOND);
    }

    /** The second has claimed the name when the first replaces its claim, and stores its data after the first has ended. */
    @Test
    void oneThatReplacesTheClaimOfARunningBackupStoresNothing() {
        MemoryStorage storage = storage(true);
        List<String> stored = new ArrayList<>();
        List<BackupWriter> running = new ArrayList<>();

        try (Repository other = storage.open((verb, key) -> {}, Job.silent())) {
            put(storage, FIRST, stored, (verb, key) -> {
                if (verb.equals("put") && running.isEmpty()) {
                    running.add(other.begin("one", "s", Manifest.Kind.STREAM));
                }
            });
            running.get(0).close();
        }

        assertThat(stored).isEmpty();
        assertThat(storage.objects.keySet()).noneMatch(key -> key.startsWith("one/stream/"));
    }

    /** As under a retention policy, or a limit of one write a second to a name. */
    @ParameterizedTest
    @EnumSource(names = {"DENIED", "RETRYABLE"})
    void storageThatRejectsASecondWriteToANameTakesABackup(StorageException.Kind rejection) {
        MemoryStorage storage = storage(false);
        List<String> stored = new ArrayList<>();
        AtomicInteger rejected = new AtomicInteger();

        put(storage, FIRST, stored, (verb, key) -> {
            if (verb.equals("put") && key.endsWith("/started.json") && storage.objects.containsKey(key)) {
                assertThat(rejected.incrementAndGet())
                        .as("no waiting for a retry")
                        .isOne();
                throw new StorageException(rejection, "it may not be written again", "", null);
            }
        });

        assertThat(stored).containsExactly(content(storage));
    }

    private static MemoryStorage storage(boolean ignoresConditions) {
        MemoryStorage storage = new MemoryStorage(Instant::now);
        storage.ignoresConditions = ignoresConditions;
        return storage;
    }

    private static void put(MemoryStorage storage, String content, List<String> stored, MemoryStorage.Gate gate) {
        Job job = Job.silent();
        try (Repository repository = storage.open(gate, job)) {
            InputStream input = new ByteArrayInputStream(content.getBytes(UTF_8));
            Put.run(new Put.Options(repository.settings(), "one", Optional.empty(), List.of(), input), repository, job);
            stored.add(content);
        } catch (Failure failure) {
            assertThat(failure.problem()).contains("already taken");
        }
    }

    private static String content(MemoryStorage storage) {
        try (Repository repository = storage.open((verb, key) -> {}, Job.silent())) {
            BackupReader reader = repository.read(repository.resolve("one", null));
            return new String(reader.read(new ObjectRef("stream/00000001", FIRST.length())), UTF_8);
        }
    }
}
