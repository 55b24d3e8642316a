package dev.lifeboat.it.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.Network;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.storage.Tier;
import dev.lifeboat.core.storage.azure.AzureProvider;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.core.xbstream.xbcloud.XbcloudBackup;
import dev.lifeboat.it.fixture.Azurite;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Scratch;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Azure's documented answers that Azurite never gives, and how credentials are chosen. */
class AzureAnswersIT extends ScriptedCloud {
    private static final String SAS = "sv=2021-12-02&sp=rl&sig=hunter2%3D";
    private static final Map<String, String> DIRECTORY = Map.of("x-ms-meta-hdi_isfolder", "true", "ETag", "\"1\"");

    @Test
    void theTierIsForDataAndTheScopeForEverything() {
        service.then(201, "").then(201, "");
        Transfer azure = open(azure().storageClass("cold").kmsKey("my-scope"));
        azure.put("data", Payload.of(BYTES), Tier.DATA);
        azure.putIfAbsent("manifest", BYTES);

        assertThat(service.header("x-ms-access-tier")).containsExactly("Cold", null);
        assertThat(service.header("x-ms-encryption-scope")).containsOnly("my-scope");
        assertThat(service.header("Content-MD5")).containsOnly(Md5.of(BYTES).base64());
        assertThat(service.header("If-None-Match")).containsOnly("*");
    }

    @ParameterizedTest
    @CsvSource({"409, BlobAlreadyExists", "409, BlobImmutableDueToPolicy", "403, UnauthorizedBlobOverwrite"})
    void aPutWhoseAnswerWasLostSucceedsWhereNothingMayBeReplaced(int status, String code) {
        service.thenHangUp()
                .thenAzureError(status, code)
                .then(200, "", Map.of("Content-MD5", Md5.of(BYTES).base64(), "ETag", "\"1\""));
        open(azure()).put("a", BYTES);

        assertThat(service.methods()).containsExactly("PUT", "PUT", "HEAD");
    }

    @Test
    void anImmutableContainerDeniesReplacingAndDeleting() {
        Transfer azure = open(azure());
        service.thenAzureError(409, "BlobAlreadyExists")
                .then(200, "", Map.of("Content-MD5", Md5.of(new byte[1]).base64(), "ETag", "\"1\""))
                .thenAzureError(409, "BlobImmutableDueToPolicy")
                .thenAzureError(409, "BlobImmutableDueToLegalHold");

        assertFails("BlobImmutableDueToPolicy (Its words)", "retention", () -> azure.put("a", BYTES));
        assertThatThrownBy(() -> azure.delete("a"))
                .matches(failure -> StorageException.caused(failure, StorageException.Kind.DENIED));
        assertThat(retries).isEmpty();
    }

    @Test
    void theDirectoriesOfAHierarchicalNamespaceAreNoObjectsAndAreClearedAway() {
        String directory = "<Metadata><hdi_isfolder>true</hdi_isfolder></Metadata>";
        String blobs = listing(blob("b", directory)
                + blob("b/d", directory)
                + blob("b/d/0", "")
                + blob("b.json", "")
                + blob("b2", directory));
        service.then(200, blobs)
                .then(200, "", DIRECTORY)
                .then(200, listing(blob("b/d", directory) + blob("b/d/0", "") + blob("b/e", directory)))
                .thenAzureError(404, "BlobNotFound")
                .thenAzureError(409, "DirectoryIsNotEmpty")
                .then(202, "");
        Transfer azure = open(azure());

        assertThat(azure.list("b")).extracting(ObjectInfo::key).containsExactly("b.json", "b/d/0");
        azure.clearLeftovers("b/");
        assertThat(deleted()).containsExactly("b/e", "b/d", "b");
    }

    @Test
    void aFlatNamespaceIsNotSearchedForDirectories() {
        service.thenAzureError(404, "BlobNotFound");
        open(azure()).clearLeftovers("b/");

        assertThat(service.methods()).containsExactly("HEAD");
    }

    @Test
    void deletingABackupOfXbcloudsLeavesNoDirectory() {
        String frame = "b/ibdata1.00000000000000000000";
        service.then(202, "")
                .then(202, "")
                .then(200, "", DIRECTORY)
                .then(200, listing(""))
                .then(202, "");
        List<ObjectInfo> objects = List.of(new ObjectInfo(frame, 100, Instant.EPOCH, false));
        XbcloudBackup.delete(open(azure()), "b", objects, List.of(), Job.silent());

        assertThat(deleted()).containsExactly(frame, "b.md5", "b");
    }

    @Test
    void aConnectionStringWithASasTokenServesItsOwnAccountAndEndpoint() {
        String endpoint = Azurite.endpoint(service.port());
        Function<String, Map<String, String>> variable = blobs -> Map.of(
                "AZURE_STORAGE_CONNECTION_STRING", "BlobEndpoint=%s/;SharedAccessSignature=%s".formatted(blobs, SAS));
        Map<String, String> acme = variable.apply("https://acme.blob.invalid");
        service.then(202, "").then(202, "");
        open(bare().endpoint(endpoint), variable.apply(endpoint)).delete("a");
        open(bare().endpoint(endpoint).option(AzureProvider.ACCOUNT, "acme"), acme)
                .delete("a");

        assertThat(service.requests)
                .hasSize(2)
                .allMatch(request -> request.target().getQuery().contains("sig=hunter2="));
        assertFails("no Azure key", "https://", () -> open(bare().endpoint(endpoint), acme));
        assertFails(
                "no Azure key",
                "https://",
                () -> open(bare().endpoint(endpoint).option(AzureProvider.ACCOUNT, "acm"), acme));
    }

    @Test
    void whatIsNotAListingIsNeverTakenForAnEmptyOne() {
        service.then(200, "<html/>");
        assertThatThrownBy(() -> open(azure()).withRetriesAtMost(0).list("")).isInstanceOf(Failure.class);
    }

    @Test
    void variablesServeOnlyTheirOwnAccountAndNeverReplaceASavedSecret() {
        String endpoint = Azurite.endpoint(service.port());
        Map<String, String> usual =
                Map.of("AZURE_STORAGE_ACCOUNT", Azurite.ACCOUNT, "AZURE_STORAGE_SAS_TOKEN", "?" + SAS);
        IntStream.range(0, 3).forEach(unused -> service.then(202, ""));
        open(bare().endpoint(endpoint), usual).delete("a");
        open(azure(), usual).delete("a");
        open(
                        bare(),
                        Map.of(
                                "AZURE_STORAGE_CONNECTION_STRING",
                                "BlobEndpoint=%s;SharedAccessSignature=%s".formatted(endpoint, SAS)))
                .delete("a");

        assertThat(service.requests)
                .extracting(
                        request -> String.valueOf(request.target().getQuery()).contains("sig=hunter2="))
                .containsExactly(true, false, true);
        assertThat(service.header("Authorization").get(1)).startsWith("SharedKey testaccount:");
        assertFails(
                "no Azure key",
                "https://",
                () -> open(bare().endpoint(endpoint).option(AzureProvider.ACCOUNT, "another"), usual));
    }

    @Test
    void badSettingsAreRefusedWithoutQuotingASecret() {
        Map<String, StorageSettings.Builder> cases = Map.of(
                "No Azure storage account", bare(),
                "connection string is not valid", bare().option(AzureProvider.CONNECTION_STRING, "AccountKey=hunter2"),
                "more than one kind", azure().option(AzureProvider.SAS_TOKEN, SAS),
                "SAS token is not valid",
                        azure().option(AzureProvider.KEY, null).option(AzureProvider.SAS_TOKEN, "hunter2"),
                "not valid Base64", azure().option(AzureProvider.KEY, "hunter2!"),
                "not an access tier", azure().storageClass("GLACIER"),
                "S3 only", azure().sse("AES256"),
                "name of an Azure container", Azurite.at("account.blob.core.windows.net", service.port()),
                "has a path", azure().endpoint("http://127.0.0.1/container"));
        cases.forEach((problem, settings) -> assertThatThrownBy(
                        () -> open(settings.proxy(Loopback.url(service.port()))).put("a", BYTES))
                .hasMessageContaining(problem)
                .satisfies(failure -> assertThat(Network.causes(failure))
                        .noneMatch(link -> link.toString().contains("hunter2"))));
        assertFails("cannot keep this name", "backslash", () -> open(azure()).put("db./t", BYTES));
        assertThat(service.requests).isEmpty();
    }

    @Test
    void verboseOutputHoldsNoSasToken() {
        service.thenHangUp().thenAzureError(403, "AuthorizationPermissionMismatch");
        Result list = Lifeboat.command("list", "-r", "az://bucket", "--retries", 4, "--verbose")
                .with("--azure-endpoint", Azurite.endpoint(service.port()))
                .env("AZURE_STORAGE_SAS_TOKEN", SAS)
                .run();

        assertThat(list.expectExit(1).stderr())
                .contains("AuthorizationPermissionMismatch")
                .doesNotContain("hunter2");
    }

    /** App Service's kind of managed identity, whose token service has its address in a variable. */
    @Test
    void aManagedIdentitysTokenIsRetriedAndARefusalIsNot() throws Exception {
        Path pem = Scratch.folder().resolve("ca.pem");
        try (ScriptedService secure = ScriptedService.secure(pem)) {
            Command list = Lifeboat.command("list", "-r", "az://bucket", "--retries", 4, "--storage-ca", pem)
                    .with("--azure-endpoint", "https://127.0.0.1:%d/account".formatted(secure.port()))
                    .env("AZURE_TOKEN_CREDENTIALS", "ManagedIdentityCredential")
                    .env("IDENTITY_ENDPOINT", Loopback.url(service.port()) + "/token")
                    .env("IDENTITY_HEADER", "a-secret");

            service.then(400, "{\"statusCode\": 400, \"message\": \"No identity.\"}");
            assertThat(list.run().expectExit(1).stderr())
                    .contains("Azure refused")
                    .doesNotContain("Retrying");

            IntStream.range(0, 4).forEach(unused -> service.then(503, "{\"message\": \"Busy.\"}"));
            service.then(200, "{\"access_token\": \"a-token\", \"expires_on\": \"32503680000\"}");
            secure.thenAlways(200, listing(""));
            assertThat(list.succeed().stderr()).contains("token service", "Retrying");
            assertThat(secure.header("Authorization")).containsOnly("Bearer a-token");
        }
    }

    private List<String> deleted() {
        return service.requests.stream()
                .filter(request -> request.method().equals("DELETE"))
                .map(request -> request.target().getPath().replace("/testaccount/bucket/backups/", ""))
                .toList();
    }

    private static StorageSettings.Builder bare() {
        return StorageSettings.builder("az://bucket");
    }

    private static String listing(String blobs) {
        return "<EnumerationResults ContainerName=\"bucket\"><Blobs>" + blobs
                + "</Blobs><NextMarker/></EnumerationResults>";
    }

    private static String blob(String key, String more) {
        return """
                <Blob><Name>backups/%s</Name><Properties><Last-Modified>Thu, 01 Jan 2026 00:00:00 GMT</Last-Modified>
                <Content-Length>0</Content-Length></Properties>%s</Blob>""".formatted(key, more);
    }
}
