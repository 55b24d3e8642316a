package dev.lifeboat.it.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.storage.Listing;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.ObjectStore;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.StorageException.Kind;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.storage.Tier;
import dev.lifeboat.core.transfer.Codec;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.transfer.TransferSettings;
import dev.lifeboat.core.transfer.Upload;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every store must do. */
abstract class ObjectStoreContract {
    private static final byte[] HELLO = "hello".getBytes(StandardCharsets.UTF_8);

    protected ObjectStore store;
    protected StorageSettings settings;

    /** A new, empty location, spelled with a trailing slash. */
    abstract StorageSettings.Builder newLocation();

    @BeforeEach
    void open() {
        settings = newLocation().build();
        store = Transfer.openStore(settings);
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void returnsTheBytesThatWerePutLast() throws Exception {
        for (int size : new int[] {3 * Units.MIB + 1, 0, 1}) {
            byte[] bytes = new byte[size];
            new Random(size).nextBytes(bytes);
            put("a/b/object", bytes);
            assertThat(get("a/b/object")).isEqualTo(bytes);
        }
    }

    @Test
    void readsARangeAsFarAsTheObjectGoes() throws Exception {
        put("hello", HELLO);
        ByteArrayOutputStream parts = new ByteArrayOutputStream();
        store.getRange("hello", 1, 2, parts);
        store.getRange("hello", 4, 10, parts);
        store.getRange("hello", 5, 1, parts);
        assertThat(parts.toString(StandardCharsets.UTF_8)).isEqualTo("elo");
        assertFails(Kind.MISSING, () -> store.getRange("nothing", 0, 1, parts));
    }

    @Test
    void keysStayText() throws Exception {
        List<String> keys = List.of("d/100%25 +&=?#.x", "d/<a>'\"", "d/@0024;,$", "d/caf\u00e9\u65e5");
        for (String key : keys) {
            put(key, key.getBytes(StandardCharsets.UTF_8));
            assertThat(get(key)).asString(StandardCharsets.UTF_8).isEqualTo(key);
        }
        assertThat(keys("d/", false)).isEqualTo(keys);
        store.deleteAll(keys, () -> {});
        assertThat(keys("", false)).isEmpty();
    }

    @Test
    void refusesKeysThatLeaveTheLocation() {
        for (String key : List.of("../x", "a/../../x", "/x", "a//b", "")) {
            assertFails(Kind.REJECTED, () -> put(key, HELLO));
            assertFails(Kind.REJECTED, () -> get(key));
            assertFails(Kind.REJECTED, () -> store.delete(key));
        }
        assertFails(Kind.REJECTED, () -> store.list("../", false, null));
    }

    @Test
    void refusesBytesThatMissTheirDigest() {
        assertFails(Kind.RETRYABLE, () -> store.put("bad", Payload.of(HELLO), Md5.of(new byte[1]), Tier.DATA));
        assertFails(Kind.MISSING, () -> get("bad"));
    }

    @Test
    void absenceIsAnErrorOnlyForGet() throws Exception {
        put("folder/object", HELLO);
        assertFails(Kind.MISSING, () -> get("nothing"));
        assertFails(Kind.MISSING, () -> get("folder"));
        store.delete("nothing");
        store.deleteAll(List.of("no/thing", "folder"), () -> {});
        assertThat(keys("no/", false)).isEmpty();
        assertThat(keys("", false)).containsExactly("folder/object");
    }

    @Test
    void putIfAbsentKeepsTheFirst() throws Exception {
        store.putIfAbsent("lock", Payload.of(HELLO), Md5.of(HELLO));
        for (int i = 0; i < 5; i++) {
            assertFails(Kind.EXISTS, () -> store.putIfAbsent("lock", Payload.of(new byte[1]), Md5.of(new byte[1])));
        }
        assertThat(get("lock")).isEqualTo(HELLO);
    }

    @Test
    void putIfAbsentHasOneWinnerInARace() throws Exception {
        List<Byte> winners = new CopyOnWriteArrayList<>();
        try (Workers racers = new Workers("racer", Job.silent())) {
            for (byte racer = 0; racer < 8; racer++) {
                byte[] bytes = {racer};
                racers.start(() -> {
                    try {
                        store.putIfAbsent("lock", Payload.of(bytes), Md5.of(bytes));
                        winners.add(bytes[0]);
                    } catch (StorageException e) {
                        assertThat(e.kind()).as(e.reason()).isIn(Kind.EXISTS, Kind.RETRYABLE);
                    }
                });
            }
            racers.join();
        }
        assertThat(winners).containsExactly(get("lock")[0]);
    }

    @Test
    void aShallowListingRollsFoldersUp() throws Exception {
        for (String key : List.of("n1.json", "n1/a", "n1/deep/b", "n10/a", "other")) {
            put(key, HELLO);
        }
        Listing top = store.list("n1", true, null).listing();
        assertThat(top.folders()).containsExactly("n1/", "n10/");
        assertThat(top.objects()).singleElement().satisfies(object -> {
            assertThat(object.key()).isEqualTo("n1.json");
            assertThat(object.size()).isEqualTo(HELLO.length);
            assertThat(object.archived()).isFalse();
            assertThat(Duration.between(object.modified(), Instant.now()).abs()).isLessThan(Duration.ofMinutes(10));
        });
        assertThat(keys("n1/", false)).containsExactly("n1/a", "n1/deep/b");
        store.delete("n10/a");
        assertThat(store.list("", true, null).listing().folders()).containsExactly("n1/");
    }

    @Test
    void listsAndDeletesMoreThanAThousandKeys() {
        List<String> keys =
                IntStream.range(0, 1010).mapToObj("many/%04d"::formatted).toList();
        try (Transfer transfer = Transfer.open(settings, TransferSettings.DEFAULTS, Job.silent());
                Upload upload = transfer.upload()) {
            keys.forEach(key -> upload.submit(key, upload.buffer(0), Tier.DATA, Codec.NONE, stored -> {}));
            upload.finish();
            transfer.put("many-more", HELLO);
            assertThat(transfer.list("many/")).extracting(ObjectInfo::key).isEqualTo(keys);
            transfer.deleteAll(keys);
            assertThat(transfer.list("")).extracting(ObjectInfo::key).containsExactly("many-more");
        }
    }

    protected void put(String key, byte[] bytes) throws StorageException {
        store.put(key, Payload.of(bytes), Md5.of(bytes), Tier.DATA);
    }

    protected static void assertFails(Kind kind, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        StorageException.class,
                        e -> assertThat(e.kind()).as(e.reason()).isEqualTo(kind));
    }

    private byte[] get(String key) throws StorageException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        store.get(key, bytes);
        return bytes.toByteArray();
    }

    private List<String> keys(String prefix, boolean shallow) throws StorageException {
        return store.list(prefix, shallow, null).listing().objects().stream()
                .map(ObjectInfo::key)
                .toList();
    }
}
