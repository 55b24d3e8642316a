package dev.lifeboat.core.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.storage.Tier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipelineTest {
    @TempDir
    Path folder;

    @Test
    void chunksFromManyProducersComeBackInOrder() {
        TransferSettings settings =
                TransferSettings.DEFAULTS.withChunkSize(300_000).withMemory(Units.MIB);
        Job job = Job.silent();
        Map<Integer, Stored> stored = new ConcurrentHashMap<>();
        try (Transfer transfer = Transfer.open(StorageSettings.of(folder + "/"), settings, job)) {
            try (Upload upload = transfer.upload();
                    Workers producers = new Workers("producer", job)) {
                IntStream.range(0, 30)
                        .forEach(number -> producers.start(() -> {
                            Buffer buffer = upload.buffer();
                            buffer.write(chunk(number));
                            upload.submit(
                                    "a/" + number,
                                    buffer,
                                    Tier.DATA,
                                    PipelineTest::invert,
                                    object -> stored.put(number, object));
                        }));
                producers.join();
                upload.finish();
            }
            assertThat(transfer.list("a/")).hasSize(30);
            assertThat(transfer.get("a/1")).hasSameSizeAs(chunk(1)).isNotEqualTo(chunk(1));
            try (Download<Integer> download =
                    transfer.download(IntStream.range(0, 30).boxed().toList(), number -> {
                        Stored object = stored.get(number);
                        return new Fetch(
                                object.key(), object.size(), object.md5(), PipelineTest::invert, object.size());
                    })) {
                for (int number = 0; number < 30; number++) {
                    try (Fetched<Integer> fetched = download.next()) {
                        assertThat(fetched.bytes().toByteArray()).isEqualTo(chunk(number));
                    }
                }
                assertThat(download.next()).isNull();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "0, false, 2, ''",
        "0, true, 4, does not match its MD5",
        "1, false, 3, is larger than",
        "-1, false, 4, does not match its MD5",
        "-3000000, false, 4, does not match its MD5"
    })
    void withMoreRequestsThanMemoryAnObjectComesInHalvesAndIsCheckedAsOne(
            int growth, boolean flipped, int mostRequests, String damage) throws IOException {
        byte[] bytes = chunk(600);
        byte[] stored = Arrays.copyOf(bytes, bytes.length + growth);
        stored[stored.length - 1] ^= (byte) (flipped ? 1 : 0);
        Files.write(folder.resolve("a"), stored);
        FaultyStore store = new FaultyStore(folder);
        AtomicInteger requests = new AtomicInteger();
        store.before = (verb, key) -> requests.incrementAndGet();
        TransferSettings settings =
                TransferSettings.DEFAULTS.withMemory(5 * Units.MIB).withParallel(4);

        try (Transfer transfer = Transfer.over(store, Duration.ofMinutes(1), settings, Job.silent());
                Download<String> download =
                        transfer.download(List.of("a"), key -> new Fetch(key, bytes.length, Md5.of(bytes)));
                Fetched<String> fetched = download.next()) {
            assertThat(requests).hasValueBetween(2, mostRequests);
            if (damage.isEmpty()) {
                assertThat(fetched.bytes().toByteArray()).isEqualTo(bytes);
            } else {
                assertThat(fetched.damage().orElseThrow().problem()).contains(damage);
            }
        }
    }

    private static byte[] chunk(int number) {
        byte[] bytes = new byte[number * 8192];
        new Random(number).nextBytes(bytes);
        return bytes;
    }

    private static Buffer invert(Buffer input) {
        Buffer output = input.sibling();
        for (byte value : input.toByteArray()) {
            output.write(~value);
        }
        return output;
    }
}
