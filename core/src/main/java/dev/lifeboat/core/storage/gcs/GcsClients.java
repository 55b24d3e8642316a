package dev.lifeboat.core.storage.gcs;

import com.google.api.client.http.HttpTransport;
import com.google.api.client.http.apache.v2.ApacheHttpTransport;
import com.google.auth.Credentials;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.cloud.NoCredentials;
import com.google.cloud.ServiceOptions;
import com.google.cloud.http.HttpTransportOptions;
import com.google.cloud.storage.Storage;
import com.google.cloud.storage.StorageOptions;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.storage.HttpProxy;
import dev.lifeboat.core.storage.Network;
import dev.lifeboat.core.storage.StorageSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.http.HttpHost;
import org.apache.http.auth.AuthScope;
import org.apache.http.auth.UsernamePasswordCredentials;
import org.apache.http.client.CredentialsProvider;
import org.apache.http.conn.routing.HttpRoute;
import org.apache.http.impl.client.BasicCredentialsProvider;
import org.apache.http.impl.client.CloseableHttpClient;
import org.apache.http.impl.client.HttpClientBuilder;
import org.apache.http.message.BasicHeader;

/** Turns settings and the environment into a client. An emulator gets no credentials, nor does plain HTTP. */
final class GcsClients {
    private static final URI GOOGLE = URI.create("https://storage.googleapis.com");

    private static final String SCOPE = "https://www.googleapis.com/auth/devstorage.full_control";

    private final StorageSettings settings;
    private final Map<String, String> environment;
    private final URI endpoint;
    private final boolean anonymous;

    GcsClients(StorageSettings settings, Map<String, String> environment) {
        this.settings = settings;
        this.environment = environment;
        Optional<URI> emulator = Network.variable(environment, "STORAGE_EMULATOR_HOST")
                .map(host -> StorageSettings.parseEndpoint(host.contains("://") ? host : "http://" + host));
        this.endpoint =
                Optional.ofNullable(settings.endpoint()).or(() -> emulator).orElse(GOOGLE);
        this.anonymous = isPlain() || emulator.equals(Optional.of(endpoint));
    }

    CloseableHttpClient http() {
        HttpClientBuilder builder = HttpClientBuilder.create()
                .setSSLContext(Network.tls(settings.caFile(), settings.insecure()))
                .setMaxConnTotal(Network.MAX_CONNECTIONS)
                .setMaxConnPerRoute(Network.MAX_CONNECTIONS)
                .disableAutomaticRetries()
                .disableRedirectHandling()
                .disableCookieManagement();
        HttpProxy.choose(settings, endpoint, environment).ifPresent(via -> {
            HttpHost proxy = new HttpHost(via.host(), via.port());
            builder.setRoutePlanner((target, request, context) -> route(target, proxy));
            if (!via.user().isEmpty()) {
                CredentialsProvider login = new BasicCredentialsProvider();
                login.setCredentials(
                        new AuthScope(proxy),
                        new UsernamePasswordCredentials(
                                via.user(), via.password().reveal()));
                builder.setDefaultCredentialsProvider(login);
                if (isPlain()) {
                    // With no tunnel the challenge would come after the body, which the client cannot send
                    // twice.
                    byte[] pair = (via.user() + ":" + via.password().reveal()).getBytes(StandardCharsets.UTF_8);
                    builder.setDefaultHeaders(List.of(new BasicHeader(
                            "Proxy-Authorization",
                            "Basic " + Base64.getEncoder().encodeToString(pair))));
                }
            }
        });
        return builder.build();
    }

    Storage client(CloseableHttpClient http) {
        HttpTransport transport = new ApacheHttpTransport(http);
        return StorageOptions.http()
                .setHost(endpoint.toString())
                .setCredentials(anonymous ? NoCredentials.getInstance() : defaultCredentials(transport))
                // Objects need no project. Naming one stops the client from searching for it.
                .setProjectId(
                        Network.variable(environment, "GOOGLE_CLOUD_PROJECT").orElse("unspecified"))
                .setRetrySettings(ServiceOptions.getNoRetrySettings())
                .setTransportOptions(HttpTransportOptions.newBuilder()
                        .setHttpTransportFactory(() -> transport)
                        .setConnectTimeout(millis(settings.connectTimeout()))
                        .setReadTimeout(millis(settings.stallTimeout()))
                        .build())
                .build()
                .getService();
    }

    /** Tokens come through the same client, and the machine's own metadata service is never behind a proxy. */
    private HttpRoute route(HttpHost target, HttpHost proxy) {
        boolean secure = target.getSchemeName().equals("https");
        HttpHost withPort = target.getPort() > 0
                ? target
                : new HttpHost(target.getHostName(), secure ? 443 : 80, target.getSchemeName());
        return secure || isPlain() ? new HttpRoute(withPort, null, proxy, secure) : new HttpRoute(withPort);
    }

    private static Credentials defaultCredentials(HttpTransport transport) {
        try {
            GoogleCredentials found = GoogleCredentials.getApplicationDefault(() -> transport);
            // Otherwise the client would work with a scoped copy, which refreshing these would not reach.
            return found.createScopedRequired() ? found.createScoped(SCOPE) : found;
        } catch (IOException e) {
            throw Failure.failed(
                            Subject.STORAGE,
                            "No usable Google credentials were found.",
                            "Set GOOGLE_APPLICATION_CREDENTIALS to a key file, or run `gcloud auth application-default login`.")
                    .because(e);
        }
    }

    private boolean isPlain() {
        return endpoint.getScheme().equals("http");
    }

    private static int millis(Duration timeout) {
        return (int) Math.min(Integer.MAX_VALUE, timeout.toMillis());
    }
}
