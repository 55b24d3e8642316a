package dev.lifeboat.core.storage.s3;

import dev.lifeboat.core.storage.HttpConnections;
import dev.lifeboat.core.storage.Payload;
import java.io.IOException;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;

/**
 * Sends the SDK's requests over {@link HttpConnections}. The SDK's own client writes bodies 4 KiB at a time, and
 * asks with {@code Expect: 100-continue} before every large body or before none.
 */
record BulkHttpClient(HttpConnections connections) implements SdkHttpClient {
    @Override
    public ExecutableHttpRequest prepareRequest(HttpExecuteRequest execution) {
        SdkHttpRequest signed = execution.httpRequest();
        long length = signed.firstMatchingHeader("Content-Length")
                .map(Long::parseLong)
                .orElse(-1L);
        Payload body = execution
                .contentStreamProvider()
                .map(content -> Payload.of(length, content::newStream))
                .orElse(null);
        HttpConnections.Exchange exchange =
                connections.prepare(signed.method().name(), signed.getUri(), signed.headers(), body);
        return new ExecutableHttpRequest() {
            @Override
            public HttpExecuteResponse call() throws IOException {
                HttpConnections.Answer answer = exchange.send();
                HttpExecuteResponse.Builder response = HttpExecuteResponse.builder()
                        .response(SdkHttpResponse.builder()
                                .statusCode(answer.status())
                                .statusText(answer.reason())
                                .headers(answer.headers())
                                .build());
                if (answer.status() == 412) {
                    // MinIO closes the connection after this answer without saying so. The status says it all.
                    abort();
                    return response.build();
                }
                return response.responseBody(AbortableInputStream.create(answer.body(), this))
                        .build();
            }

            @Override
            public void abort() {
                exchange.abort();
            }
        };
    }

    @Override
    public void close() {
        connections.close();
    }
}
