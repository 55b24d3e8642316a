package dev.lifeboat.core.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.storage.Tier;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
