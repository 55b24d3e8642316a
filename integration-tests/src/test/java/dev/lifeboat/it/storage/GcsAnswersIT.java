package dev.lifeboat.it.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Google's documented answers that fake-gcs-server never gives. */
class GcsAnswersIT extends ScriptedCloud {
    private static final String STORED = "{\"bucket\": \"bucket\", \"name\": \"a\", \"md5Hash\": \"%s\"}";
    private static final String TOKEN = "{\"access_token\": \"%s\", \"expires_in\": 3600}";

    @Test
    void aPutWhoseAnswerWasLostIsNotRepeatedAsAnOverwrite() {
        service.thenHangUp()
                .thenGoogleError(412, "conditionNotMet")
                .then(200, STORED.formatted(Md5.of(BYTES).base64()));
        open(gcs()).put("a", BYTES);

        assertThat(service.methods()).containsExactly("POST", "POST", "GET");
        assertThat(service.requests.subList(0, 2))
                .allMatch(put -> put.target().getQuery().contains("ifGenerationMatch=0"));
    }

    @Test
    void otherBytesUnderTheKeyAreReplacedOrThePutFails() {
        service.thenGoogleError(412, "conditionNotMet")
                .then(200, STORED.formatted(Md5.of(new byte[1]).base64()))
                .thenGoogleError(403, "It is under a retention policy.");

        assertFails("retention policy", "role", () -> open(gcs()).put("a", BYTES));
        assertThat(service.requests.get(2).target().getQuery()).doesNotContain("ifGenerationMatch");
    }

    @Test
    void aPrivateEndpointGetsTokensThatAreRetriedAndRenewedOnce() throws Exception {
        Path folder = Scratch.folder();
        Path pem = folder.resolve("ca.pem");
        try (ScriptedService google = ScriptedService.secure(pem)) {
            Path credentials =
                    Files.writeString(folder.resolve("credentials.json"), """
                    {"type": "authorized_user", "client_id": "c", "client_secret": "s", "refresh_token": "r",
                     "token_uri": "%s/token"}""".formatted(Loopback.url(service.port())));
            Command list = Lifeboat.command("list", "-r", "gs://bucket", "--retries", 2, "--storage-ca", pem)
                    .with("--gcs-endpoint", "https://127.0.0.1:" + google.port())
                    .env("GOOGLE_APPLICATION_CREDENTIALS", credentials);

            service.then(502, "").then(200, TOKEN.formatted("first")).then(200, TOKEN.formatted("second"));
            google.then(401, "", Map.of("WWW-Authenticate", "Bearer realm=\"test\""))
                    .thenAlways(200, "{}");
            assertThat(list.succeed().stderr()).contains("token service", "answered 502");
            assertThat(google.header("Authorization")).startsWith("Bearer first", "Bearer second");

            service.then(400, "{\"error\": \"invalid_grant\"}");
            assertThat(list.run().expectExit(1).stderr())
                    .contains("refused the credentials")
                    .doesNotContain("Retrying");

            google.reset();
            service.then(200, TOKEN.formatted("third")).then(200, TOKEN.formatted("fourth"));
            IntStream.range(0, 2)
                    .forEach(unused -> google.then(401, "", Map.of("WWW-Authenticate", "Bearer realm=\"test\"")));
            assertThat(list.run().expectExit(1).stderr()).contains("401");
            assertThat(google.header("Authorization")).containsExactly("Bearer third", "Bearer fourth");
        }
    }
}
