package dev.lifeboat.it.ship;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.it.fixture.Command;
import dev.lifeboat.it.fixture.Lifeboat;
import dev.lifeboat.it.fixture.Loopback;
import dev.lifeboat.it.fixture.Running;
import dev.lifeboat.it.fixture.Scratch;
import dev.lifeboat.it.fixture.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The manifests against a real API server. It has no nodes, so no pod runs. */
@Tag("wide")
@EnabledOnOs(OS.LINUX)
class KubernetesIT {
    private static final Path BIN = Tools.HOME.resolve("kubernetes/bin");
    private static final String TOKEN = "a-test-token";

    private final Path folder = Scratch.folder();
    private final int port = Loopback.freePort();

    @Test
    void theApiServerAcceptsThemAndEachPodHasItsProfile() throws IOException {
        String store = Loopback.url(Loopback.freePort());
        try (Running etcd = startEtcd(store);
                Running api = startApiServer(store)) {
            api.until(() -> kubectl("get", "namespace", "default").run().exitCode() == 0);
            kubectl("label", "namespace", "default", "pod-security.kubernetes.io/warn=restricted")
                    .succeed();
            apply(Shipped.file("kubernetes")).succeed();

            String cronJob = Files.readString(Shipped.file("kubernetes/cronjob.yaml"));
            Path wrong = Files.writeString(
                    folder.resolve("wrong.yaml"), cronJob.replace("runAsNonRoot: true", "runAsNonRoot: false"));
            assertThat(apply(wrong).run().expectExit(1).stderr()).contains("PodSecurity");

            assertHasProfile(
                    "lifeboat-nightly", get("cronjob", "lifeboat-nightly").at("/spec/jobTemplate"), 0);
            JsonNode fleet = get("job", "lifeboat-fleet");
            assertThat(fleet.at("/spec/completions").asInt()).isEqualTo(3);
            for (int shard = 0; shard < 3; shard++) {
                assertHasProfile("lifeboat-fleet", fleet, shard);
            }
        }
    }

    /** Gives a pod's options to {@code list}, which checks the whole configuration and reaches no server. */
    private void assertHasProfile(String configMap, JsonNode job, int shard) throws IOException {
        Files.writeString(
                folder.resolve("lifeboat.toml"),
                get("configmap", configMap).at("/data/lifeboat.toml").asText());
        List<String> arguments = new ArrayList<>();
        job.at("/spec/template/spec/containers/0/args")
                .forEach(word -> arguments.add(word.asText()
                        .replace("/etc/lifeboat", folder.toString())
                        .replace("$(SHARD)", String.valueOf(shard))));
        assertThat(arguments.remove(0)).isEqualTo("backup");
        Lifeboat.succeed("list", arguments, "--repo", Scratch.folder());
    }

    private Running startEtcd(String url) {
        String peers = Loopback.url(Loopback.freePort());
        return Command.of(BIN.resolve("etcd"), "--data-dir", folder.resolve("etcd"))
                .with("--listen-client-urls", url, "--advertise-client-urls", url, "--listen-peer-urls", peers)
                .with("--initial-advertise-peer-urls", peers, "--initial-cluster", "default=" + peers)
                .start();
    }

    private Running startApiServer(String store) throws IOException {
        Path key = folder.resolve("accounts.key");
        Command.of(Tools.program("openssl"), "genrsa", "-out", key, 2048).succeed();
        Path tokens = Files.writeString(folder.resolve("tokens.csv"), TOKEN + ",admin,admin,system:masters\n");
        return Command.of(BIN.resolve("kube-apiserver"), "--etcd-servers=" + store, "--cert-dir=" + folder)
                .with("--bind-address=" + Loopback.HOST, "--secure-port=" + port, "--token-auth-file=" + tokens)
                .with("--advertise-address=" + Loopback.HOST, "--endpoint-reconciler-type=none")
                .with("--service-account-key-file=" + key, "--service-account-signing-key-file=" + key)
                .with("--service-account-issuer=https://" + Loopback.HOST, "--service-cluster-ip-range=10.0.0.0/24")
                .start()
                .until(() -> Files.exists(folder.resolve("apiserver.crt")));
    }

    private Command apply(Path manifests) {
        return kubectl("apply", "--validate=strict", "--warnings-as-errors", "--filename", manifests);
    }

    private JsonNode get(String kind, String name) {
        return kubectl("get", kind, name, "--output=json").succeed().json();
    }

    private Command kubectl(Object... parts) {
        return Command.of(BIN.resolve("kubectl"), "--server=https://" + Loopback.HOST + ":" + port, "--token=" + TOKEN)
                .with(
                        "--certificate-authority=" + folder.resolve("apiserver.crt"),
                        "--cache-dir=" + folder.resolve("cache"))
                .with(parts);
    }
}
