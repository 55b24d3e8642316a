package dev.lifeboat.core.storage.s3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.storage.StorageSettings;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.services.s3.S3Client;

/** Where requests for Amazon's own hosts go. A script answers them in place of the network. */
class S3ClientsTest {
    private final List<SdkHttpRequest> requests = new ArrayList<>();

    @Test
    void theGlobalEndpointFollowsABucketToItsRegion() {
        putTwice(settings().endpoint("s3.amazonaws.com").region("us-east-1"), "eu-west-1");

        assertThat(requests)
                .extracting(SdkHttpRequest::host)
                .containsExactly("s3.amazonaws.com", "s3.eu-west-1.amazonaws.com", "s3.eu-west-1.amazonaws.com");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "s3.eu-west-1.amazonaws.com",
                "s3-eu-west-1.amazonaws.com",
                "s3.dualstack.eu-west-1.amazonaws.com",
                "bucket.vpce-1a2b.s3.eu-west-1.vpce.amazonaws.com"
            })
    void aRegionalEndpointGetsItsOwnRegionsSignature(String host) {
        putTwice(settings().endpoint(host).region("us-east-1"), "eu-west-1");

        assertThat(requests).extracting(SdkHttpRequest::host).containsExactly(host, host);
    }

    /** The chain's first link is one that only the whole chain has. Its last would ask the EC2 instance. */
    @Test
    void withNoRegionTheSdksWholeChainIsAsked() {
        System.setProperty("aws.region", "ap-south-1");
        try {
            putTwice(settings(), "ap-south-1");
        } finally {
            System.clearProperty("aws.region");
        }

        assertThat(requests)
                .extracting(SdkHttpRequest::host)
                .hasSize(2)
                .containsOnly("bucket.s3.ap-south-1.amazonaws.com");
    }

    private static StorageSettings.Builder settings() {
        return StorageSettings.builder("s3://bucket").credentials("id", "secret");
    }

    private void putTwice(StorageSettings.Builder settings, String bucketRegion) {
        try (S3Client client = new S3Clients(settings.build(), Map.of())
                .builder(new Amazon(bucketRegion))
                .build()) {
            for (String key : List.of("a", "b")) {
                client.putObject(put -> put.bucket("bucket").key(key), RequestBody.fromString("bytes"));
            }
        }
    }

    /** Redirects every request that is not signed for the bucket's region. */
    private final class Amazon implements SdkHttpClient {
        private final String region;

        Amazon(String region) {
            this.region = region;
        }

        @Override
        public ExecutableHttpRequest prepareRequest(HttpExecuteRequest execution) {
            SdkHttpRequest request = execution.httpRequest();
            requests.add(request);
            boolean right =
                    request.firstMatchingHeader("Authorization").orElseThrow().contains("/" + region + "/s3/");
            String body = right ? "" : "<Error><Code>PermanentRedirect</Code></Error>";
            return new ExecutableHttpRequest() {
                @Override
                public HttpExecuteResponse call() {
                    return HttpExecuteResponse.builder()
                            .response(SdkHttpResponse.builder()
                                    .statusCode(right ? 200 : 301)
                                    .putHeader("x-amz-bucket-region", region)
                                    .build())
                            .responseBody(AbortableInputStream.create(
                                    new ByteArrayInputStream(body.getBytes(StandardCharsets.UTF_8))))
                            .build();
                }

                @Override
                public void abort() {}
            };
        }

        @Override
        public void close() {}
    }
}
