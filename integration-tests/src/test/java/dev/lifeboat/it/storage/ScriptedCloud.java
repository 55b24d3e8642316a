package dev.lifeboat.it.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.transfer.TransferSettings;
import dev.lifeboat.it.fixture.Azurite;
import dev.lifeboat.it.fixture.Loopback;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** For tests of the cloud stores against a {@link ScriptedService}. */
abstract class ScriptedCloud {
    static final byte[] BYTES = {1, 2, 3};
    static final String BLOB = "{\"bucket\": \"bucket\", \"name\": \"a\"}";

    final List<Event> retries = new CopyOnWriteArrayList<>();
    private final List<Transfer> opened = new ArrayList<>();
    ScriptedService service;

    @BeforeEach
    void start() throws IOException {
        service = ScriptedService.plain();
    }

    @AfterEach
    void stop() {
        opened.forEach(Transfer::close);
        service.close();
    }

    StorageSettings.Builder s3() {
        return S3StoreIT.at("bucket", service.port());
    }

    StorageSettings.Builder gcs() {
        return StorageSettings.builder("gs://bucket").endpoint(Loopback.url(service.port()));
    }

    StorageSettings.Builder azure() {
        return Azurite.at("bucket", service.port());
    }

    Transfer open(StorageSettings.Builder settings) {
        return open(settings, Map.of());
    }

    Transfer open(StorageSettings.Builder settings, Map<String, String> environment) {
        Transfer transfer = Transfer.over(
                settings.build().open(environment),
                Duration.ofMinutes(1),
                TransferSettings.DEFAULTS.withMaxBackoff(Duration.ofMillis(2)),
                new Job(retries::add, Clock.systemUTC()));
        opened.add(transfer);
        return transfer;
    }

    static void assertFails(String problem, String remedy, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining(problem)
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.remedy()).contains(remedy));
    }
}
