package dev.lifeboat.it.storage;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.storage.Tier;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the cloud stores send, and what they make of a service's refusals. */
class CloudOptionsIT extends ScriptedCloud {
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

        statuses.forEach(status -> service.then(status, ""));
        service.then(201, "");
        open(azure()).put("a", BYTES);

        assertThat(retries).hasSize(19);
        assertThat(service.requests).hasSize(22);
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
            for (StorageSettings.Builder settings : clouds()) {
                assertFails(
                        "not trusted",
                        "--storage-ca",
                        () -> at(endpoint, settings).put("a", BYTES));
                assertFails(
                        "not trusted",
                        "host name",
                        () -> at(otherName, settings.caFile(pem)).put("a", BYTES));
                secure.then(stored(settings), BLOB);
                at(endpoint, settings).put("a", BYTES);
            }
            open(s3().endpoint(otherName).insecure(true)).put("a", BYTES);
            assertThat(secure.requests).hasSize(4);
            assertThat(retries).isEmpty();
        }
    }

    @Test
    void anEndpointWithoutTlsIsNotRetried() {
        String endpoint = "https://127.0.0.1:" + Servers.minio().port();
        for (StorageSettings.Builder settings : clouds()) {
            assertFails(
                    "does not speak TLS",
                    "http://",
                    () -> at(endpoint, settings).put("a", BYTES));
        }
        assertThat(retries).isEmpty();
    }

    @Test
    void requestsGoThroughAProxyThatWantsAPassword() throws IOException {
        try (ScriptedService proxy = ScriptedService.plain()) {
            for (StorageSettings.Builder settings : clouds()) {
                proxy.requests.clear();
                proxy.then(407, "").then(stored(settings), BLOB);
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

    private List<StorageSettings.Builder> clouds() {
        return List.of(s3(), gcs(), azure());
    }

    /** The variable keeps Google's client from looking for credentials. */
    private Transfer at(String endpoint, StorageSettings.Builder settings) {
        return open(settings.endpoint(endpoint), Map.of("STORAGE_EMULATOR_HOST", endpoint));
    }

    /** The status of a put that succeeded. */
    private static int stored(StorageSettings.Builder settings) {
        return settings.build().location().toString().startsWith("az:") ? 201 : 200;
    }
}
