package dev.lifeboat.core.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.storage.gcs.GcsProvider;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    @Test
    void locationsIgnoreTrailingSlashes() {
        assertThat(Location.parse("S3://bucket/a/b//")).hasToString("s3://bucket/a/b");
        assertThat(Location.parse("gs://bucket/")).isEqualTo(new Location.Bucket(GcsProvider.INSTANCE, "bucket", ""));
        assertThat(Location.parse("/var/back:ups/")).hasToString("/var/back:ups");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "s3://",
                "s3:/bucket",
                "s3:///a",
                "s3://b/a//c",
                "s3://b/../c",
                "https://host/b",
                "s3://key:hunter2@b/a"
            })
    void aMistypedLocationIsNeverTakenForAFolder(String text) {
        assertThatThrownBy(() -> Location.parse(text))
                .isInstanceOf(Failure.class)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void settingsPrintNoSecret() {
        StorageSettings settings = StorageSettings.builder("s3://b")
                .credentials("id", "hunter2")
                .proxy("http://me:hunter2@proxy")
                .header("Key", "hunter2")
                .build();
        assertThat(settings.toString()).doesNotContain("hunter2");
    }

    @Test
    void theProxyComesFromTheSettingsOrTheEnvironment() {
        StorageSettings none = StorageSettings.of("s3://b");
        Map<String, String> environment =
                Map.of("HTTPS_PROXY", "me:p%40ss@proxy.test:3128", "no_proxy", "other.test, .inside.test");

        assertThat(HttpProxy.choose(none, URI.create("https://outside.test"), environment))
                .contains(new HttpProxy("proxy.test", 3128, "me", new Secret("p@ss")));
        for (String direct : List.of("https://s3.inside.test", "https://127.0.0.1:9000", "http://outside.test")) {
            assertThat(HttpProxy.choose(none, URI.create(direct), environment)).isEmpty();
        }
        StorageSettings given =
                StorageSettings.builder("s3://b").proxy("given.test").build();
        assertThat(HttpProxy.choose(given, URI.create("https://s3.inside.test"), environment)
                        .orElseThrow()
                        .host())
                .isEqualTo("given.test");
    }

    @Test
    void aFailedNameLookupIsWorthRetrying() {
        StorageException error = Network.unanswered(new RuntimeException(new UnknownHostException("s3.test")));
        assertThat(error.isRetryable()).isTrue();
        assertThat(error.reason()).isEqualTo("unknown host s3.test");
    }
}
