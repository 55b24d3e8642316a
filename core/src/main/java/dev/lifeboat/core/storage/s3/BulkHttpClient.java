package dev.lifeboat.core.storage.s3;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.storage.HttpProxy;
import dev.lifeboat.core.storage.Network;
import dev.lifeboat.core.storage.StorageSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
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
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.client5.http.ssl.HttpsSupport;
import org.apache.hc.client5.http.ssl.NoopHostnameVerifier;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;

/**
 * Connects the SDK to Apache HttpClient. The SDK's own adapter writes bodies 4 KiB at a time and spends a round trip on
 * {@code Expect: 100-continue} for each; this one does neither.
 */
final class BulkHttpClient implements SdkHttpClient {
    private static final int LARGE_BODY = 64 * Units.KIB;
    private static final Set<String> SET_BY_CLIENT = Set.of("content-length", "expect", "transfer-encoding");

    private final CloseableHttpClient client;
    private final AtomicLong answers = new AtomicLong();
    private final AtomicLong quickestAnswerNanos = new AtomicLong(Long.MAX_VALUE);

    /**
     * Whether the last PUT was accepted. Until one is, each large body asks first, so that a refusal does not cost it.
     */
    private volatile boolean bodiesWelcome;

    BulkHttpClient(StorageSettings settings, Optional<HttpProxy> proxy, Optional<SSLContext> tls) {
        ConnectionConfig connections = ConnectionConfig.custom()
                .setConnectTimeout(Timeout.of(settings.connectTimeout()))
                .setSocketTimeout(Timeout.of(settings.stallTimeout()))
                .setValidateAfterInactivity(TimeValue.ofSeconds(1))
                .build();
        TlsSocketStrategy strategy = tls.<TlsSocketStrategy>map(context -> new DefaultClientTlsStrategy(
                        context,
                        HostnameVerificationPolicy.CLIENT,
                        settings.insecure()
                                ? NoopHostnameVerifier.INSTANCE
                                : HttpsSupport.getDefaultHostnameVerifier()))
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
            builder.setProxy(host);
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

    @Override
    public ExecutableHttpRequest prepareRequest(HttpExecuteRequest execution) {
        SdkHttpRequest signed = execution.httpRequest();
        HttpUriRequestBase request = new HttpUriRequestBase(signed.method().name(), signed.getUri());
        signed.forEachHeader((name, values) -> {
            if (!SET_BY_CLIENT.contains(name.toLowerCase(Locale.ROOT))) {
                values.forEach(value -> request.addHeader(name, value));
            }
        });
        long length = signed.firstMatchingHeader("Content-Length")
                .map(Long::parseLong)
                .orElse(-1L);
        Optional<StreamedBody> body =
                execution.contentStreamProvider().map(content -> new StreamedBody(content, length));
        body.ifPresent(request::setEntity);
        if (length > LARGE_BODY && !bodiesWelcome) {
            request.addHeader("Expect", "100-continue");
        }
        return new ExecutableHttpRequest() {
            @Override
            public HttpExecuteResponse call() throws IOException {
                boolean accepted = false;
                try {
                    long start = System.nanoTime();
                    ClassicHttpResponse response = client.executeOpen(null, request, null);
                    quickestAnswerNanos.accumulateAndGet(System.nanoTime() - start, Math::min);
                    answers.incrementAndGet();
                    if (body.isPresent() && body.get().wasCutOff() && response.getCode() < 300) {
                        abort();
                        throw new IOException("The connection broke before the whole body was sent");
                    }
                    accepted = response.getCode() < 300;
                    if (response.getCode() == 412) {
                        // MinIO closes the connection after this answer without saying so. The status says it all.
                        abort();
                        return describe(response).build();
                    }
                    HttpExecuteResponse.Builder answer = describe(response);
                    if (response.getEntity() != null) {
                        answer.responseBody(
                                AbortableInputStream.create(response.getEntity().getContent(), this));
                    }
                    return answer.build();
                } finally {
                    if (signed.method() == SdkHttpMethod.PUT) {
                        bodiesWelcome = accepted;
                    }
                }
            }

            @Override
            public void abort() {
                request.cancel();
            }
        };
    }

    /** The first answer alone shows nothing: it waited for classes to load. */
    Duration roundTrip() {
        return answers.get() > 1 ? Duration.ofNanos(quickestAnswerNanos.get()) : Duration.ZERO;
    }

    @Override
    public void close() {
        client.close(CloseMode.IMMEDIATE);
    }

    private static HttpExecuteResponse.Builder describe(ClassicHttpResponse response) {
        SdkHttpResponse.Builder head =
                SdkHttpResponse.builder().statusCode(response.getCode()).statusText(response.getReasonPhrase());
        for (Header header : response.getHeaders()) {
            head.appendHeader(header.getName(), header.getValue());
        }
        return HttpExecuteResponse.builder().response(head.build());
    }
}
