package dev.lifeboat.it.storage;

import static org.awaitility.Awaitility.await;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectStore;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.storage.Tier;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.transfer.TransferSettings;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

/** A second implementation of S3, so that the store does not come to rely on MinIO's ways. */
@Tag("wide")
class SeaweedStoreIT extends ObjectStoreContract {
    private static final int PORT = Loopback.freePort();
    private static final AtomicInteger BUCKETS = new AtomicInteger();
    private static Running server;

    @BeforeAll
    static void start() {
        Command weed = Command.of(
                        Tools.program("weed"), "server", "-dir=" + Scratch.folder(), "-s3", "-s3.port=" + PORT)
                .with("-ip=" + Loopback.HOST, "-ip.bind=" + Loopback.HOST, "-master.telemetry=false")
                .with("-master.volumeSizeLimitMB=64", "-volume.max=200", "-volume.minFreeSpace=0")
                .with("-master.electionTimeout=1s", "-s3.port.iceberg=0")
                .env("AWS_ACCESS_KEY_ID", Minio.ACCESS_KEY)
                .env("AWS_SECRET_ACCESS_KEY", Minio.SECRET_KEY);
        for (String port : List.of("master.port", "volume.port", "filer.port")) {
            weed.with("-" + port + "=" + Loopback.freePort(), "-" + port + ".grpc=" + Loopback.freePort());
        }
        server = weed.with("-s3.port.grpc=" + Loopback.freePort()).start();
        await().atMost(Duration.ofMinutes(2)).ignoreExceptions().untilAsserted(() -> {
            try (ObjectStore store = S3StoreIT.at("ready", PORT).build().open(Map.of())) {
                store.createContainer();
                store.put("ready", Payload.of(new byte[1]), Md5.of(new byte[1]), Tier.DATA);
            }
        });
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Override
    StorageSettings.Builder newLocation() {
        StorageSettings.Builder settings = S3StoreIT.at("bucket-" + BUCKETS.incrementAndGet(), PORT);
        try (Transfer transfer = Transfer.open(settings.build(), TransferSettings.DEFAULTS, Job.silent())) {
            transfer.createContainer();
        }
        return settings;
    }
}
