package dev.lifeboat.it.nightly;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.operations.monitoring.Webhook;
import dev.lifeboat.it.fixture.Database;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Repo;
import dev.lifeboat.it.fixture.Result;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Servers;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the receiving services need, and what they must not be told. */
class WebhookIT {
    private static final String CHECK = "/5f0c1d6e-8a3b-4c7d-9e21-0b6a4f3d2c10";

    private Hook hook;

    @BeforeEach
    void start() throws IOException {
        hook = new Hook();
    }

    @AfterEach
    void stop() {
        hook.close();
    }

    @Test
    void healthchecksHearsOfEveryRunThatIsNotExit0() {
        for (int exitCode : new int[] {0, 3, 143}) {
            post(hook.origin() + "/ping" + CHECK, exitCode);
        }

        assertThat(hook.targets)
                .extracting(URI::getPath)
                .containsExactly("/ping" + CHECK, "/ping" + CHECK + "/3", "/ping" + CHECK + "/143");
    }

    @Test
    void onlyAReceiverThatMayNotBeHealthchecksGetsAFailureAtItsOwnUrl() {
        hook.statuses.addAll(List.of(404, 200, 404));
        post(hook.origin() + CHECK, 1);
        assertThatThrownBy(() -> post(hook.origin() + "/ping" + CHECK, 1)).hasMessageContaining("404");

        assertThat(hook.targets).extracting(URI::getPath).containsExactly(CHECK + "/1", CHECK, "/ping" + CHECK + "/1");
    }

    @Test
    void anyRefusalOfTheExitCodesPathLeadsToTheReceiversOwnUrlButThrottlingDoesNot() {
        hook.statuses.addAll(List.of(429, 403, 200));
        post(hook.origin() + CHECK, 1);

        assertThat(hook.targets).extracting(URI::getPath).containsExactly(CHECK + "/1", CHECK + "/1", CHECK);
    }

    @Test
    void googleChatGetsTheTextAlone() {
        String url = hook.origin() + "/v1/spaces/AAAA/messages?key=k&token=t";
        Lifeboat.run("check", Repo.folder(), "--webhook", url);

        assertThat(hook.last().fieldNames()).toIterable().containsExactly("text");
        assertThat(hook.last().get("text").asText()).contains("lifeboat check", "failure");
    }

    @Test
    void discordGetsContentAndTeamsACard() {
        post(hook.origin() + "/api/webhooks/123/a-token", 0);
        assertThat(hook.last().get("content").asText()).startsWith("It ran.").hasSize(2000);
        assertThat(hook.last().at("/allowed_mentions/parse")).hasToString("[]");

        post(hook.origin() + "/powerautomate/workflows/abc/triggers/manual/paths/invoke?sp=%2Frun&sig=x", 0);
        assertThat(hook.targets.get(1).getRawQuery()).isEqualTo("sp=%2Frun&sig=x");
        assertThat(hook.last().get("type").asText()).isEqualTo("message");
        JsonNode card = hook.last().at("/attachments/0");
        assertThat(card.get("contentType").asText()).isEqualTo("application/vnd.microsoft.card.adaptive");
        assertThat(card.at("/content/type").asText()).isEqualTo("AdaptiveCard");
        assertThat(card.at("/content/body/0/text")).isEqualTo(hook.last().get("text"));

        post(hook.url(), 0);
        assertThat(hook.last().fieldNames()).toIterable().containsExactly("text");
    }

    /** Only some spellings of loopback are exempt from a proxy, and this is not one. */
    @Test
    void httpsProxyIsAskedForATunnel() throws Exception {
        try (ServerSocket proxy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            proxy.setSoTimeout(120_000);
            String target = "[::ffff:127.0.0.1]:" + URI.create(hook.origin()).getPort();
            Running put = Lifeboat.command(
                            "put", Repo.folder(), "b", "--webhook", "https://me:pw@" + target + "/a-token")
                    .env("HTTPS_PROXY", Loopback.url(proxy.getLocalPort()))
                    .stdin(new byte[1])
                    .start();
            try (proxy;
                    Socket client = proxy.accept()) {
                assertThat(new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8)).readLine())
                        .startsWith("CONNECT " + target);
            }

            assertThat(put.await().expectExit(0).stderr())
                    .contains("Could not call the webhook")
                    .doesNotContain("a-token", "me:pw");
        }
    }

    @Test
    void aFailedImportNamesTheCodeAndThePlaceButNoData() throws IOException {
        Database server = Servers.mariadb();
        Path folder = Scratch.folder();
        try {
            server.execute(
                    "CREATE DATABASE hook_shop",
                    "CREATE TABLE hook_shop.people (mail VARCHAR(40) PRIMARY KEY, age INT)",
                    "INSERT INTO hook_shop.people VALUES ('ann@hidden', 1)");
            Path rows = Files.writeString(
                    folder.resolve("rows.sql"), "\nINSERT INTO hook_shop.people VALUES ('ann@hidden', 2);\n");
            Path broken = Files.writeString(folder.resolve("broken.sql"), "CREATE USERS ann IDENTIFIED BY 'hidden';\n");
            Path csv = Files.writeString(folder.resolve("people.csv"), "mail,age\nbob,hidden\n");

            assertWithheld(List.of(rows, server), "line 2 of rows.sql", "1062");
            assertWithheld(List.of(broken, server), "line 1 of broken.sql", "1064");
            assertWithheld(List.of(csv, server, "--table", "hook_shop.people"), "2 of people.csv");
        } finally {
            server.dropSchemas("hook\\_%");
        }
    }

    private void assertWithheld(List<Object> arguments, String... kept) {
        Result run = Lifeboat.run("import", arguments, "--webhook", hook.url());
        assertThat(run.stderr()).contains("hidden");
        assertThat(hook.last().at("/error/exitCode").asInt()).isNotZero().isEqualTo(run.exitCode());
        assertThat(hook.last().get("text").asText()).contains(kept);
        assertThat(hook.last().toString()).doesNotContain("hidden", "Duplicate", "IDENTIFIED");
    }

    private static void post(String url, int exitCode) {
        ObjectNode message = new ObjectMapper().createObjectNode().put("text", "It ran." + "x".repeat(3000));
        Webhook.at(new Secret(url), Map.of()).post(message, exitCode, Job.silent());
    }
}
