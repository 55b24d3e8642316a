package dev.lifeboat.it.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.Headers;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.storage.Tier;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.transfer.TransferSettings;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the cloud stores send, and what they make of a service's refusals. */
class CloudOptionsIT {
    private static final byte[] BYTES = {1, 2, 3};
    private static final String BLOB = "{\"bucket\": \"bucket\", \"name\": \"a\"}";

    private final List<Event> retries = new CopyOnWriteArrayList<>();
    private final List<Transfer> opened = new ArrayList<>();
    private ScriptedService service;

    @BeforeEach
    void start() throws IOException {
        service = ScriptedService.plain();
    }

    @AfterEach
    void stop() {
        opened.forEach(Transfer::close);
        service.close();
    }

    @Test
    void theClassIsForDataAndEncryptionForEverything() {
        Transfer s3 = open(s3().storageClass("STANDARD_IA").kmsKey("alias/backups"));
        s3.put("data", Payload.of(BYTES), Tier.DATA);
        s3.putIfAbsent("manifest", BYTES);

        assertThat(service.requests)
                .extracting(request -> request.headers().getFirst("x-amz-storage-class"))
                .containsExactly("STANDARD_IA", null);
        for (ScriptedService.Request request : service.requests) {
            Headers headers = request.headers();
            assertThat(headers.getFirst("x-amz-server-side-encryption")).isEqualTo("aws:kms");
            assertThat(headers.getFirst("x-amz-server-side-encryption-aws-kms-key-id"))
                    .isEqualTo("alias/backups");
            assertThat(headers.getFirst("Content-MD5")).isEqualTo(Md5.of(BYTES).base64());
            assertThat(headers.getFirst("Authorization")).contains("content-md5");
            assertThat(headers.keySet())
                    .noneMatch(name -> name.toLowerCase(Locale.ROOT).contains("checksum"));
        }

        service.then(200, BLOB);
        open(gcs().storageClass("nearline").kmsKey("my-key")).put("data", Payload.of(BYTES), Tier.DATA);
        assertThat(service.requests.get(2).body())
                .contains("NEARLINE", Md5.of(BYTES).base64());
        assertThat(service.requests.get(2).target().getQuery()).contains("kmsKeyName=my-key");
    }

    @Test
    void serverErrorsAreRetriedByUsAloneAndNotByTheSdks() {
        List<Integer> statuses = List.of(500, 502, 503, 504, 429, 408);
        statuses.forEach(status -> service.then(status, ""));
        service.thenS3Error(409, "ConditionalRequestConflict");
        open(s3()).put("a", BYTES);
        statuses.forEach(status -> service.then(status, ""));
        service.then(200, BLOB);
        open(gcs()).put("a", BYTES);

        assertThat(retries).hasSize(13);
        assertThat(service.requests).hasSize(15);
    }

    @Test
    void wrongKeysAndAMissingBucketFailAtOnceWithTheRemedy() {
        int port = Servers.minio().port();
        Payload large = Payload.of(new byte[10 * Units.MIB]);
        Transfer stranger =
                open(S3StoreIT.at(Servers.minio().newBucket(), port).credentials(Minio.ACCESS_KEY, "wrong-secret"));
        assertFails("SignatureDoesNotMatch", "Check the access key", () -> stranger.put("a", large, Tier.DATA));
        Transfer lost = open(S3StoreIT.at("no-such-bucket", port));
        assertFails("no-such-bucket does not exist", "Create the bucket", () -> lost.put("a", large, Tier.DATA));
        assertFails("no-such-bucket does not exist", "Create the bucket", () -> lost.getIfPresent("a"));
        Transfer lostOnGcs = open(StorageSettings.builder("gs://no-such-bucket")
                .endpoint(Servers.gcs().endpoint()));
        assertFails("no-such-bucket does not exist", "Create the bucket", () -> lostOnGcs.list(""));
        service.then(403, "{\"error\": {\"code\": 403, \"message\": \"Not yours.\"}}");
        assertFails("Not yours", "storage role", () -> open(gcs()).list(""));
        service.then(200, "<html/>");
        assertFails("not a whole S3 listing", "endpoint", () -> open(s3()).list(""));
        assertThat(retries).isEmpty();
    }

    @Test
    void archivedObjectsShowInAListingAndCannotBeRead() {
        String object =
                "<Contents><Key>backups/%s</Key><Size>1</Size><LastModified>2026-01-01T00:00:00Z</LastModified><StorageClass>%s</StorageClass>%s</Contents>";
        String restored = "<RestoreStatus><RestoreExpiryDate>2026-02-01T00:00:00Z</RestoreExpiryDate></RestoreStatus>";
        service.then(
                200,
                "<ListBucketResult><IsTruncated>false</IsTruncated>" + object.formatted("a", "GLACIER", "")
                        + object.formatted("b", "DEEP_ARCHIVE", restored) + object.formatted("c", "GLACIER_IR", "")
                        + "</ListBucketResult>");
        service.thenS3Error(403, "InvalidObjectState");
        Transfer s3 = open(s3());
        assertThat(s3.list("")).extracting(ObjectInfo::archived).containsExactly(true, false, false);
        assertFails("archive tier", "restore-object", () -> s3.get("a"));
    }

    @Test
    void aBulkDeleteHeedsErrorsInsideA200AndFallsBackToSingleDeletes() {
        Transfer s3 = open(s3());
        service.then(200, "<DeleteResult><Error><Key>b</Key><Code>AccessDenied</Code></Error></DeleteResult>");
        assertFails("AccessDenied", "policy", () -> s3.deleteAll(List.of("a", "b")));
        service.thenS3Error(501, "NotImplemented");
        s3.deleteAll(List.of("a", "b"));
        assertThat(service.requests)
                .extracting(ScriptedService.Request::method)
                .containsExactly("POST", "POST", "DELETE", "DELETE");
    }

    @Test
    void aPrivateCaIsTrustedOnlyWhenGivenAndOnlyForItsHost() throws Exception {
        Path pem = Scratch.folder().resolve("ca.pem");
        try (ScriptedService secure = ScriptedService.secure(pem)) {
            String endpoint = "https://127.0.0.1:" + secure.port();
            String otherName = "https://localhost:" + secure.port();
            for (StorageSettings.Builder settings : List.of(s3(), gcs())) {
                assertFails(
                        "not trusted",
                        "--storage-ca",
                        () -> open(settings.endpoint(endpoint)).put("a", BYTES));
                assertFails(
                        "not trusted",
                        "host name",
                        () -> open(settings.endpoint(otherName).caFile(pem)).put("a", BYTES));
                secure.then(200, BLOB);
                open(settings.endpoint(endpoint)).put("a", BYTES);
            }
            open(s3().endpoint(otherName).insecure(true)).put("a", BYTES);
            assertThat(secure.requests).hasSize(3);
            assertThat(retries).isEmpty();
        }
    }

    @Test
    void anEndpointWithoutTlsIsNotRetried() {
        String endpoint = "https://127.0.0.1:" + Servers.minio().port();
        for (StorageSettings.Builder settings : List.of(s3(), gcs())) {
            assertFails(
                    "does not speak TLS",
                    "http://",
                    () -> open(settings.endpoint(endpoint)).put("a", BYTES));
        }
        assertThat(retries).isEmpty();
    }

    @Test
    void requestsGoThroughAProxyThatWantsAPassword() throws IOException {
        try (ScriptedService proxy = ScriptedService.plain()) {
            for (StorageSettings.Builder settings : List.of(s3(), gcs())) {
                proxy.requests.clear();
                proxy.then(407, "").then(200, BLOB);
                open(settings.proxy("http://me:secret@127.0.0.1:" + proxy.port()))
                        .put("a", BYTES);
                assertThat(proxy.requests).last().satisfies(request -> {
                    assertThat(request.target().getPort()).isEqualTo(service.port());
                    assertThat(request.headers().getFirst("Proxy-Authorization"))
                            .isEqualTo("Basic bWU6c2VjcmV0");
                });
            }
        }
        assertThat(service.requests).isEmpty();
    }

    private StorageSettings.Builder s3() {
        return S3StoreIT.at("bucket", service.port());
    }

    private StorageSettings.Builder gcs() {
        return StorageSettings.builder("gs://bucket").endpoint(Loopback.url(service.port()));
    }

    private Transfer open(StorageSettings.Builder settings) {
        Transfer transfer = Transfer.open(
                settings.build(),
                TransferSettings.DEFAULTS.withMaxBackoff(Duration.ofMillis(2)),
                new Job(retries::add, Clock.systemUTC()));
        opened.add(transfer);
        return transfer;
    }

    private static void assertFails(String problem, String remedy, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining(problem)
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.remedy()).contains(remedy));
    }
}
