package dev.lifeboat.core.storage.s3;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.storage.HttpProxy;
import dev.lifeboat.core.storage.Network;
import dev.lifeboat.core.storage.StorageSettings;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/** Turns settings and the environment into a client that S3's compatibles accept too. */
final class S3Clients {
    private final StorageSettings settings;
    private final Map<String, String> environment;
    private final @Nullable URI endpoint;
    private final Region region;

    S3Clients(StorageSettings settings, Map<String, String> environment) {
        this.settings = settings;
        this.environment = environment;
        this.endpoint = Optional.ofNullable(settings.endpoint())
                .or(() -> variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL").map(StorageSettings::parseEndpoint))
                .orElse(null);
        String name = Optional.ofNullable(settings.region())
                .or(() -> variable("AWS_REGION", "AWS_DEFAULT_REGION"))
                .orElseGet(S3Clients::profileRegion);
        if (!name.matches("[A-Za-z0-9][A-Za-z0-9_-]*")) {
            throw Failure.usage("'%s' is not a region.".formatted(name), "Write it like eu-west-1.");
        }
        this.region = Region.of(name);
    }

    BulkHttpClient http() {
        URI target = endpoint != null
                ? endpoint
                : URI.create("https://s3.%s.amazonaws.com".formatted(region.id().replace('_', '-')));
        Path caFile = Optional.ofNullable(settings.caFile())
                .or(() -> variable("AWS_CA_BUNDLE").map(Path::of))
                .orElse(null);
        // Loading the runtime's root certificates takes a tenth of a second, which plain HTTP need not pay.
        boolean plain = target.getScheme().equals("http") && settings.caFile() == null;
        return new BulkHttpClient(
                settings,
                HttpProxy.choose(settings, target, environment),
                plain ? Optional.empty() : Optional.of(Network.tls(caFile, settings.insecure())));
    }

    S3Client client(SdkHttpClient http) {
        S3ClientBuilder builder = S3Client.builder()
                .httpClient(http)
                .region(region)
                .credentialsProvider(credentials())
                .forcePathStyle(Objects.requireNonNullElse(settings.pathStyle(), endpoint != null))
                // Several compatibles reject the newer checksum headers. Content-MD5 works everywhere.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .addPlugin(LegacyMd5Plugin.create())
                .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false))
                .putAuthScheme(new Md5SignedBodies())
                .overrideConfiguration(client -> client.retryStrategy(AwsRetryStrategy.doNotRetry()));
        return (endpoint != null ? builder.endpointOverride(endpoint) : builder.crossRegionAccessEnabled(true)).build();
    }

    private AwsCredentialsProvider credentials() {
        StorageSettings.Credentials keys = settings.credentials();
        if (keys == null) {
            return new UsualChain();
        }
        return StaticCredentialsProvider.create(
                keys.sessionToken() == null
                        ? AwsBasicCredentials.create(
                                keys.accessKey(), keys.secretKey().reveal())
                        : AwsSessionCredentials.create(
                                keys.accessKey(),
                                keys.secretKey().reveal(),
                                keys.sessionToken().reveal()));
    }

    private Optional<String> variable(String... names) {
        return Network.variable(environment, names);
    }

    /** Any region will do as a last resort: compatibles ignore it, and AWS redirects to the bucket's own. */
    private static String profileRegion() {
        try {
            return new AwsProfileRegionProvider().getRegion().id();
        } catch (SdkClientException none) {
            return Region.US_EAST_1.id();
        }
    }

    /** The SDK's chain found nothing, or, if {@code foundBefore}, could not renew what it had found. */
    static final class NoCredentials extends RuntimeException {
        final boolean foundBefore;

        NoCredentials(boolean foundBefore, Throwable cause) {
            super(cause);
            this.foundBefore = foundBefore;
        }
    }

    private static final class UsualChain implements AwsCredentialsProvider, AutoCloseable {
        private final DefaultCredentialsProvider chain =
                DefaultCredentialsProvider.builder().build();
        private volatile boolean found;

        @Override
        public AwsCredentials resolveCredentials() {
            try {
                AwsCredentials credentials = chain.resolveCredentials();
                found = true;
                return credentials;
            } catch (RuntimeException e) {
                throw new NoCredentials(found, e);
            }
        }

        @Override
        public void close() {
            chain.close();
        }
    }
}
