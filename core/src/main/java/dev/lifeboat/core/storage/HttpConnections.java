package dev.lifeboat.core.storage;

import dev.lifeboat.core.job.Units;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.auth.AuthScope;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.auth.CredentialsProviderBuilder;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.routing.DefaultRoutePlanner;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.client5.http.ssl.HttpsSupport;
import org.apache.hc.client5.http.ssl.NoopHostnameVerifier;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/**
 * A pool of connections to one service, which sends each request once and streams bodies in large blocks. Only a body
 * that may be refused spends a round trip on {@code Expect: 100-continue}.
 */
public final class HttpConnections implements AutoCloseable {
    private static final int LARGE_BODY = 64 * Units.KIB;
    private static final Set<String> SET_BY_CLIENT = Set.of("content-length", "expect", "transfer-encoding");

    /** The connection is free again once {@code body} is closed or the exchange is aborted. */
    public record Answer(int status, String reason, Map<String, List<String>> headers, InputStream body) {}

    private final CloseableHttpClient client;
    private final AtomicLong answers = new AtomicLong();
    private final AtomicLong quickestAnswerNanos = new AtomicLong(Long.MAX_VALUE);

    /**
     * Whether the last PUT was accepted. Until one is, each large body asks first, so that a refusal does not cost it.
     */
    private volatile boolean bodiesWelcome;

    /** @param tls empty for a service that speaks plain HTTP */
    public HttpConnections(
            Duration connectTimeout,
            Duration readTimeout,
            Optional<HttpProxy> proxy,
            Optional<SSLContext> tls,
            boolean insecure) {
        ConnectionConfig connections = ConnectionConfig.custom()
                .setConnectTimeout(Timeout.of(connectTimeout))
                .setSocketTimeout(Timeout.of(readTimeout))
                .setValidateAfterInactivity(TimeValue.ofSeconds(1))
                .build();
        TlsSocketStrategy strategy = tls.<TlsSocketStrategy>map(context -> new DefaultClientTlsStrategy(
                        context,
                        HostnameVerificationPolicy.CLIENT,
                        insecure ? NoopHostnameVerifier.INSTANCE : HttpsSupport.getDefaultHostnameVerifier()))
                .orElse((socket, target, port, attachment, context) -> {
                    throw new IOException("The endpoint is not HTTPS");
                });
        HttpClientBuilder builder = HttpClientBuilder.create()
                .setConnectionManager(PoolingHttpClientConnectionManagerBuilder.create()
                        .setTlsSocketStrategy(strategy)
                        .setDefaultConnectionConfig(connections)
                        .setMaxConnTotal(Network.MAX_CONNECTIONS)
                        .setMaxConnPerRoute(Network.MAX_CONNECTIONS)
                        .build())
                .setDefaultRequestConfig(RequestConfig.custom()
                        .setProtocolUpgradeEnabled(false)
                        .setConnectionKeepAlive(TimeValue.ofSeconds(15))
                        .build())
                .disableAutomaticRetries()
                .disableRedirectHandling()
                .disableContentCompression()
                .disableCookieManagement()
                .disableConnectionState();
        proxy.ifPresent(via -> {
            HttpHost host = new HttpHost(via.host(), via.port());
            builder.setRoutePlanner(new DefaultRoutePlanner(null) {
                @Override
                protected @Nullable HttpHost determineProxy(HttpHost target, HttpContext context) {
                    // Plain HTTP beside an HTTPS service goes to the machine's own token service, never behind a proxy.
                    return tls.isPresent() && !target.getSchemeName().equalsIgnoreCase("https") ? null : host;
                }
            });
            if (!via.user().isEmpty()) {
                builder.setDefaultCredentialsProvider(CredentialsProviderBuilder.create()
                        .add(
                                new AuthScope(host),
                                via.user(),
                                via.password().reveal().toCharArray())
                        .build());
            }
        });
        client = builder.build();
    }

    /** For a storage service. {@code caFile} is the settings' own, or one that the provider's variable names. */
    public static HttpConnections to(
            URI service, StorageSettings settings, @Nullable Path caFile, Map<String, String> environment) {
        // Loading the runtime's root certificates takes a tenth of a second, which plain HTTP need not pay.
        boolean plain = service.getScheme().equals("http");
        return new HttpConnections(
                settings.connectTimeout(),
                settings.stallTimeout(),
                HttpProxy.choose(settings, service, environment),
                plain ? Optional.empty() : Optional.of(Network.tls(caFile, settings.insecure())),
                settings.insecure());
    }

    public Exchange prepare(String method, URI target, Map<String, List<String>> headers, @Nullable Payload body) {
        HttpUriRequestBase request = new HttpUriRequestBase(method, target);
        headers.forEach((name, values) -> {
            if (!SET_BY_CLIENT.contains(name.toLowerCase(Locale.ROOT))) {
                values.forEach(value -> request.addHeader(name, value));
            }
        });
        if (body != null) {
            request.setEntity(new StreamedBody(body));
            if (method.equals("PUT") && body.size() > LARGE_BODY && !bodiesWelcome) {
                request.addHeader("Expect", "100-continue");
            }
        }
        return new Exchange(request);
    }

    /** The quickest answer so far. The first alone shows nothing: it waited for classes to load. */
    public Duration roundTrip() {
        return answers.get() > 1 ? Duration.ofNanos(quickestAnswerNanos.get()) : Duration.ZERO;
    }

    @Override
    public void close() {
        client.close(CloseMode.IMMEDIATE);
    }

    /** One request and its answer. */
    public final class Exchange {
        private final HttpUriRequestBase request;

        private Exchange(HttpUriRequestBase request) {
            this.request = request;
        }

        public Answer send() throws IOException {
            boolean accepted = false;
            try {
                long start = System.nanoTime();
                ClassicHttpResponse response = client.executeOpen(null, request, null);
                quickestAnswerNanos.accumulateAndGet(System.nanoTime() - start, Math::min);
                answers.incrementAndGet();
                if (request.getEntity() instanceof StreamedBody body && body.wasCutOff() && response.getCode() < 300) {
                    abort();
                    throw new IOException("The connection broke before the whole body was sent");
                }
                accepted = response.getCode() < 300;
                return describe(response);
            } finally {
                if (request.getMethod().equals("PUT")) {
                    bodiesWelcome = accepted;
                }
            }
        }

        /** Drops the connection, unless the answer has been read to its end. Any thread may call this. */
        public void abort() {
            request.cancel();
        }

        private static Answer describe(ClassicHttpResponse response) throws IOException {
            Map<String, List<String>> headers = new LinkedHashMap<>();
            for (Header header : response.getHeaders()) {
                headers.computeIfAbsent(header.getName(), name -> new ArrayList<>())
                        .add(header.getValue());
            }
            return new Answer(
                    response.getCode(),
                    Objects.requireNonNullElse(response.getReasonPhrase(), ""),
                    headers,
                    response.getEntity() == null
                            ? InputStream.nullInputStream()
                            : response.getEntity().getContent());
        }
    }
}
