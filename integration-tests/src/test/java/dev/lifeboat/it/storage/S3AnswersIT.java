package dev.lifeboat.it.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectStore;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.Tier;
import dev.lifeboat.core.transfer.Transfer;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Scratch;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Amazon's documented answers that MinIO never gives. */
class S3AnswersIT extends ScriptedCloud {
    private static final String NO_OBJECTS = "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>";
    private static final String LATER = "2999-01-01T00:00:00Z";

    private final Path home = Scratch.folder();

    @Test
    void throttlingByKmsIsRetriedAsThrottling() {
        try (ObjectStore store = s3().build().open(Map.of())) {
            for (String code : List.of("ThrottlingException", "KMS.ThrottlingException")) {
                service.thenS3Error(400, code);
                ObjectStoreContract.assertFails(
                        StorageException.Kind.THROTTLED,
                        () -> store.put("a", Payload.of(BYTES), Md5.of(BYTES), Tier.DATA));
            }
        }
    }

    @Test
    void aDirectoryBucketIsRefusedByName() {
        assertFails(
                "S3 Express directory bucket",
                "general purpose",
                () -> open(S3StoreIT.at("backups--use1-az4--x-s3", service.port())));
        assertThat(service.requests).isEmpty();
    }

    @Test
    void aSidecarStoredWithoutTheCustomersKeyIsReadWithoutIt() {
        String key = "X-Amz-Server-Side-Encryption-Customer-Key";
        Transfer s3 = open(s3().header(key, "a2V5").header("X-Amz-Request-Payer", "requester"));
        service.thenS3Error(400, "InvalidRequest").then(200, "digests");
        assertThat(s3.get("b.md5")).asString().isEqualTo("digests");
        assertThat(service.header(key)).containsExactly("a2V5", null);
        assertThat(service.header("X-Amz-Request-Payer")).containsOnly("requester");

        service.thenS3Error(400, "InvalidArgument").thenS3Error(400, "InvalidRequest");
        assertFails("InvalidArgument", "options", () -> s3.get("b/frame"));
    }

    @Test
    void aRepeatedPutThatMayNotOverwriteCountsOnlyIfItsBytesAreThere() {
        Transfer s3 = open(s3());
        service.thenHangUp()
                .thenS3Error(403, "AccessDenied")
                .then(200, "", Map.of("ETag", "\"" + Md5.of(BYTES) + "\""));
        s3.put("a", BYTES);
        assertThat(service.methods()).containsExactly("PUT", "PUT", "HEAD");

        service.thenHangUp().thenS3Error(403, "AccessDenied").then(200, "", Map.of("ETag", "\"other\""));
        assertFails("AccessDenied", "policy", () -> s3.put("b", BYTES));
    }

    @Test
    void stsIsAskedAgainUntilItGivesCredentialsButNotAfterARefusal() throws IOException {
        String error = "<ErrorResponse><Error><Code>%s</Code><Message>Its words</Message></Error></ErrorResponse>";
        try (ScriptedService sts = ScriptedService.plain()) {
            Command list = list().env("AWS_ENDPOINT_URL_STS", Loopback.url(sts.port()))
                    .env("AWS_MAX_ATTEMPTS", 1)
                    .env("AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/backup")
                    .env("AWS_WEB_IDENTITY_TOKEN_FILE", Files.writeString(home.resolve("token"), "a-token"));
            sts.then(503, error.formatted("ServiceUnavailable")).then(200, """
                    <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
                    <AccessKeyId>FROMSTS</AccessKeyId><SecretAccessKey>s</SecretAccessKey>
                    <SessionToken>t</SessionToken><Expiration>%s</Expiration>
                    </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>
                    """.formatted(LATER));
            assertThat(list.succeed().stderr()).contains("token service", "Retrying");
            assertSignedBy("FROMSTS");

            sts.then(403, error.formatted("AccessDenied"));
            assertThat(list.run().expectExit(1).stderr()).contains("Its words").doesNotContain("Retrying");
        }
    }

    @Test
    void theProfileOfAwsSsoLoginWorks() throws Exception {
        write("config", """
                [default]
                sso_session = work
                sso_account_id = 123456789012
                sso_role_name = backup
                [sso-session work]
                sso_region = us-east-1
                sso_start_url = https://work.invalid/start
                """);
        write(
                "sso/cache/" + digest("SHA-1", "work") + ".json",
                "{\"accessToken\": \"a-token\", \"expiresAt\": \"%s\"}".formatted(LATER));
        try (ScriptedService sso = ScriptedService.plain()) {
            sso.then(200, """
                    {"roleCredentials": {"accessKeyId": "FROMSSO", "secretAccessKey": "s", "sessionToken": "t",
                     "expiration": 32503680000000}}""");
            list().env("AWS_ENDPOINT_URL_SSO", Loopback.url(sso.port())).succeed();
        }
        assertSignedBy("FROMSSO");
    }

    @Test
    void theProfileOfAwsLoginWorksAndSaysWhenItMustBeRenewed() throws Exception {
        String session = "arn:aws:iam::123456789012:user/backup";
        write("config", "[default]\nlogin_session = " + session + "\n");
        assertThat(list().run().expectExit(1).stderr()).containsPattern("no AWS credentials were found \\(.+\\)");

        write("login/cache/" + digest("SHA-256", session) + ".json", """
                {"accessToken": {"accessKeyId": "FROMLOGIN", "secretAccessKey": "s", "sessionToken": "t",
                 "accountId": "123456789012", "expiresAt": "%s"},
                 "tokenType": "aws_sigv4", "clientId": "c", "refreshToken": "r", "idToken": "i", "dpopKey": "k"}
                """.formatted(LATER));
        list().succeed();
        assertSignedBy("FROMLOGIN");
    }

    /** The built program with no keys. Whichever AWS service it asks is on loopback. */
    private Command list() {
        service.thenAlways(200, NO_OBJECTS);
        return Lifeboat.command("list", "-r", "s3://bucket", "--retries", 2)
                .env("AWS_ENDPOINT_URL", Loopback.url(service.port()))
                .env("AWS_REGION", "us-east-1")
                .env("HOME", home);
    }

    private void assertSignedBy(String accessKey) {
        assertThat(service.header("Authorization"))
                .isNotEmpty()
                .allMatch(header -> header.contains("=" + accessKey + "/"));
    }

    private void write(String name, String text) throws IOException {
        Path file = home.resolve(".aws").resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    private static String digest(String algorithm, String text) throws NoSuchAlgorithmException {
        return HexFormat.of()
                .formatHex(MessageDigest.getInstance(algorithm).digest(text.getBytes(StandardCharsets.UTF_8)));
    }
}
