package dev.lifeboat.core.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.Tier;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class TransferTest {
    private static final byte[] BYTES = {1, 2, 3};
    private static final TransferSettings QUICK = TransferSettings.DEFAULTS.withMaxBackoff(Duration.ofMillis(2));

    private final List<Event> events = new CopyOnWriteArrayList<>();
    private final Job job = new Job(events::add, Clock.systemUTC());
    private final CountDownLatch never = new CountDownLatch(1);
    private FaultyStore store;
    private Transfer transfer;

    @BeforeEach
    void open(@TempDir Path folder) {
        store = new FaultyStore(folder);
        use(QUICK, Duration.ofMinutes(1));
    }

    @AfterEach
    void close() {
        transfer.close();
    }

    @Test
    void everyKindOfRequestIsRetriedAndALostAnswerIsNoError() {
        store.before = once(StorageException.throttled("slow down", null));
        store.after = once(StorageException.retryable("reset", null));

        transfer.put("a", BYTES);
        assertThat(transfer.putIfAbsent("b", BYTES)).isTrue();
        assertThat(transfer.get(new Fetch("a", BYTES.length, Md5.of(BYTES)))).isEqualTo(BYTES);
        assertThat(transfer.list("")).hasSize(2);
        transfer.delete("a");
        transfer.deleteAll(List.of("b"));

        assertThat(transfer.list("")).isEmpty();
        assertThat(events).hasSizeGreaterThanOrEqualTo(11).allMatch(Event.Retry.class::isInstance);
    }

    @Test
    void aRivalsObjectIsNotTakenForALostAnswer() {
        transfer.put("a", new byte[] {9});
        store.before = once(StorageException.retryable("reset", null));
        assertThat(transfer.putIfAbsent("a", BYTES)).isFalse();
    }

    @Test
    void retriesRunOutAndARefusalGetsNone() {
        use(QUICK.withRetries(2), Duration.ofMinutes(1));
        store.before = (verb, key) -> {
            throw verb.equals("put")
                    ? StorageException.retryable("reset", null)
                    : new StorageException(StorageException.Kind.DENIED, "no", "Ask.", null);
        };
        assertFails(Failure.Kind.FAILED, "/a: no.", () -> transfer.get("a"));
        assertThat(events).isEmpty();
        assertFails(Failure.Kind.UNREACHABLE, "/a after 3 attempts: reset.", () -> transfer.put("a", BYTES));
    }

    @Test
    void backoffDoublesWithJitterUpToItsLimit() {
        Duration limit = Duration.ofSeconds(15);
        List<Long> third = Stream.generate(() -> Requests.backoff(3, limit).toMillis())
                .limit(100)
                .toList();
        assertThat(third).allMatch(millis -> millis >= 500 && millis <= 1000);
        assertThat(Set.copyOf(third)).hasSizeGreaterThan(10);
        assertThat(Requests.backoff(1000, limit)).isBetween(limit.dividedBy(2), limit);
    }

    @Test
    void aStalledAttemptIsGivenUp() {
        use(QUICK, Duration.ofMillis(200));
        AtomicInteger attempts = new AtomicInteger();
        store.before = (verb, key) -> {
            if (attempts.incrementAndGet() == 1) {
                never.await();
            }
        };
        transfer.put("a", BYTES);
        assertThat(((Event.Retry) events.get(0)).reason()).startsWith("nothing moved");
    }

    @Test
    void cancellingEndsARequestAndAProducerThatWaitsForMemory() {
        use(QUICK.withMemory(Units.MIB), Duration.ofHours(1));
        store.before = (verb, key) -> {
            job.cancel();
            never.await();
        };
        try (Upload upload = transfer.upload()) {
            submit(upload, "a", 1, stored -> {});
            assertFails(Failure.Kind.CANCELLED, "Interrupted", upload::buffer);
            assertFails(Failure.Kind.CANCELLED, "Interrupted", upload::finish);
        }
    }

    @Test
    void aFailedChunkFailsTheUpload() {
        try (Upload upload = transfer.upload()) {
            submit(upload, "../a", 1, stored -> {});
            assertFails(Failure.Kind.FAILED, "not a valid object name", upload::finish);
        }
    }

    @Test
    void buffersStayWithinTheMemoryLimitInBothDirections() {
        use(QUICK.withMemory(Units.MIB).withParallel(32), Duration.ofMinutes(1));
        int size = Units.MIB / 4;
        AtomicInteger held = new AtomicInteger();
        try (Upload upload = transfer.upload()) {
            for (int i = 0; i < 40; i++) {
                submit(upload, "k" + i, size, stored -> held.decrementAndGet());
                assertThat(held.incrementAndGet()).isLessThanOrEqualTo(4);
            }
            upload.finish();
        }
        List<ObjectInfo> objects = transfer.list("");
        store.before = (verb, key) -> held.incrementAndGet();
        try (Download<ObjectInfo> download =
                transfer.download(objects, object -> new Fetch(object.key(), size, null))) {
            for (Fetched<ObjectInfo> next = download.next(); next != null; next = download.next()) {
                Md5.of(next.bytes());
                assertThat(held.getAndDecrement()).isLessThanOrEqualTo(4);
                next.close();
            }
        }
    }

    @Test
    void aDownloadNamesEachDamagedObjectAndGoesOn() {
        transfer.put("flipped", new byte[] {1, 2, 4});
        transfer.put("good", BYTES);
        List<String> outcomes = new ArrayList<>();
        try (Download<String> download =
                transfer.download(List.of("absent", "flipped", "good"), key -> new Fetch(key, 3, Md5.of(BYTES)))) {
            for (Fetched<String> next = download.next(); next != null; next = download.next()) {
                outcomes.add(next.damage()
                        .map(damage -> damage.problem().replaceFirst(".*/", ""))
                        .orElse("fine"));
                if (next.damage().isPresent()) {
                    assertFails(Failure.Kind.DAMAGED, next.item(), next::bytes);
                }
            }
        }
        assertThat(outcomes).containsExactly("absent is missing.", "flipped does not match its MD5.", "fine");
    }

    @Test
    void slowFirstRequestsOpenTheGateToMore() {
        CountDownLatch together = new CountDownLatch(12);
        store.before = (verb, key) -> {
            together.countDown();
            together.await();
        };
        try (Upload upload = transfer.upload()) {
            IntStream.range(0, 12).forEach(i -> submit(upload, "k" + i, 1, stored -> {}));
            upload.finish();
        }
        assertThat(events).isEmpty();
    }

    @Test
    void throttlingBringsConcurrencyDownToWhatTheServiceTakes() {
        use(QUICK.withParallel(32).withRetries(8), Duration.ofMinutes(1));
        Semaphore capacity = new Semaphore(2);
        store.before = (verb, key) -> {
            if (!capacity.tryAcquire()) {
                throw StorageException.throttled("slow down", null);
            }
            Thread.sleep(10);
            capacity.release();
        };
        try (Upload upload = transfer.upload()) {
            IntStream.range(0, 64).forEach(i -> submit(upload, "k" + i, 1, stored -> {}));
            upload.finish();
        }
        assertThat(transfer.list("")).hasSize(64);
    }

    @Test
    void theRateLimitHoldsAcrossThreads() {
        use(QUICK.withLimitRate(2L * Units.MIB), Duration.ofMinutes(1));
        long start = System.nanoTime();
        try (Upload upload = transfer.upload()) {
            IntStream.range(0, 4).forEach(i -> submit(upload, "k" + i, Units.MIB / 4, stored -> {}));
            upload.finish();
        }
        transfer.list("").forEach(object -> transfer.get(object.key()));
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(900));
    }

    private void use(TransferSettings settings, Duration stallTimeout) {
        transfer = Transfer.over(store, stallTimeout, settings, job);
    }

    private static void submit(Upload upload, String key, int size, Consumer<Stored> onStored) {
        Buffer buffer = upload.buffer(size);
        buffer.write(new byte[size]);
        upload.submit(key, buffer, Tier.DATA, Codec.NONE, onStored);
    }

    /** Fails the first call of each verb on each key. */
    private static FaultyStore.Hook once(StorageException error) {
        Set<String> seen = ConcurrentHashMap.newKeySet();
        return (verb, key) -> {
            if (seen.add(verb + " " + key)) {
                throw error;
            }
        };
    }

    private static void assertFails(Failure.Kind kind, String text, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining(text)
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(kind));
    }
}
