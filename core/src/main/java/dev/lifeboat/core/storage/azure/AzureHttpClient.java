package dev.lifeboat.core.storage.azure;

import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.core.util.FluxUtil;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.storage.HttpConnections;
import dev.lifeboat.core.storage.Network;
import dev.lifeboat.core.storage.Payload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** Sends the SDK's requests over {@link HttpConnections}, so that timeouts, proxy and trust work as they do for S3. */
final class AzureHttpClient implements HttpClient, AutoCloseable {
    /** The key in a request's context of its body, which a proxy's or the service's challenge needs a second time. */
    static final String BODY = "lifeboat-body";

    private final HttpConnections connections;

    /** Requests that waited for one token would otherwise take turns on the thread that fetched it. */
    private final Scheduler threads = Schedulers.newBoundedElastic(
            Network.MAX_CONNECTIONS, Network.MAX_CONNECTIONS, "azure-request", 60, /* daemon= */ true);

    AzureHttpClient(HttpConnections connections) {
        this.connections = connections;
    }

    HttpConnections connections() {
        return connections;
    }

    @Override
    public Mono<HttpResponse> send(HttpRequest request) {
        return send(request, Context.NONE);
    }

    @Override
    public Mono<HttpResponse> send(HttpRequest request, Context context) {
        return Mono.defer(() -> {
            HttpConnections.Exchange exchange = prepare(request, context);
            return Mono.<HttpResponse>fromCallable(() -> new Response(request, exchange, exchange.send()))
                    .subscribeOn(threads)
                    .doOnCancel(exchange::abort);
        });
    }

    @Override
    public HttpResponse sendSync(HttpRequest request, Context context) {
        HttpConnections.Exchange exchange = prepare(request, context);
        try {
            return new Response(request, exchange, exchange.send());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        connections.close();
        threads.dispose();
    }

    private HttpConnections.Exchange prepare(HttpRequest request, Context context) {
        Map<String, List<String>> headers = new LinkedHashMap<>();
        request.getHeaders().forEach(header -> headers.put(header.getName(), header.getValuesList()));
        Payload body = context.getData(BODY)
                .map(Payload.class::cast)
                .or(() -> Optional.ofNullable(request.getBodyAsBinaryData()).map(data -> Payload.of(data.toBytes())))
                .orElse(null);
        return connections.prepare(
                request.getHttpMethod().name(), URI.create(request.getUrl().toString()), headers, body);
    }

    private static final class Response extends HttpResponse {
        private final HttpConnections.Exchange exchange;
        private final HttpConnections.Answer answer;
        private final HttpHeaders headers = new HttpHeaders();

        Response(HttpRequest request, HttpConnections.Exchange exchange, HttpConnections.Answer answer) {
            super(request);
            this.exchange = exchange;
            this.answer = answer;
            headers.setAll(answer.headers());
        }

        @Override
        public int getStatusCode() {
            return answer.status();
        }

        @Deprecated
        @Override
        public @Nullable String getHeaderValue(String name) {
            return headers.getValue(HttpHeaderName.fromString(name));
        }

        @Override
        public HttpHeaders getHeaders() {
            return headers;
        }

        @Override
        public Flux<ByteBuffer> getBody() {
            return FluxUtil.toFluxByteBuffer(answer.body(), 64 * Units.KIB).doFinally(signal -> close());
        }

        @Override
        public BinaryData getBodyAsBinaryData() {
            try {
                return BinaryData.fromBytes(answer.body().readAllBytes());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } finally {
                close();
            }
        }

        @Override
        public Mono<byte[]> getBodyAsByteArray() {
            return Mono.fromCallable(() -> getBodyAsBinaryData().toBytes());
        }

        @Override
        public Mono<String> getBodyAsString() {
            return getBodyAsString(StandardCharsets.UTF_8);
        }

        @Override
        public Mono<String> getBodyAsString(Charset charset) {
            return getBodyAsByteArray().map(bytes -> new String(bytes, charset));
        }

        @Override
        public void close() {
            exchange.abort();
        }
    }
}
