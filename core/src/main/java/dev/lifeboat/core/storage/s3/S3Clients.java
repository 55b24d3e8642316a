package dev.lifeboat.core.storage.s3;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.storage.HttpConnections;
import dev.lifeboat.core.storage.Network;
import dev.lifeboat.core.storage.ProviderOption;
import dev.lifeboat.core.storage.StorageSettings;
import java.net.URI;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProvider;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.endpoints.S3EndpointProvider;

/** Turns settings and the environment into a client that S3's compatibles accept too. */
final class S3Clients {
    private static final Pattern GLOBAL_HOST = Pattern.compile("(?i)s3(-external-1)?\\.amazonaws\\.com");
    private static final Pattern REGIONAL_HOST = Pattern.compile(
            "(?:.*\\.)?s3[.-](?:fips[.-])?(?:dualstack\\.)?([a-z]{2}(?:-[a-z]+)+-\\d+)(?:\\.vpce)?\\.amazonaws\\.com(?:\\.cn)?");

    private final StorageSettings settings;
    private final Map<String, String> environment;
    private final @Nullable URI endpoint;
    private final Region region;

    S3Clients(StorageSettings settings, Map<String, String> environment) {
        this.settings = settings;
        this.environment = environment;
        this.endpoint = Optional.ofNullable(settings.endpoint())
                .or(() -> variable(S3Provider.ENDPOINT).map(StorageSettings::parseEndpoint))
                .orElse(null);
        String name = Optional.ofNullable(endpoint)
                // Such an endpoint accepts no signature but its own region's.
                .map(url -> REGIONAL_HOST.matcher(url.getHost().toLowerCase(Locale.ROOT)))
                .filter(Matcher::matches)
                .map(host -> host.group(1))
                .or(() -> Optional.ofNullable(settings.region()))
                .or(() -> variable(S3Provider.REGION))
                .orElseGet(() -> usualRegion(endpoint != null));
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
                .or(() -> Network.variable(environment, "AWS_CA_BUNDLE").map(Path::of))
                .orElse(null);
        return new BulkHttpClient(HttpConnections.to(target, settings, caFile, environment));
    }

    S3ClientBuilder builder(SdkHttpClient http) {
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
        if (endpoint == null) {
            return builder.crossRegionAccessEnabled(true);
        }
        if (GLOBAL_HOST.matcher(endpoint.getHost()).matches()) {
            builder.crossRegionAccessEnabled(true).endpointProvider(byRegion(endpoint));
        }
        return builder.endpointOverride(endpoint);
    }

    private AwsCredentialsProvider credentials() {
        StorageSettings.Credentials keys = settings.credentials();
        if (keys == null) {
            return new CredentialChain();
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

    private Optional<String> variable(ProviderOption option) {
        return Network.variable(environment, option.overriddenBy().toArray(String[]::new));
    }

    /** Any region will do as a last resort: compatibles ignore it, and AWS redirects to the bucket's own. */
    private static String usualRegion(boolean ownEndpoint) {
        try {
            // The whole chain ends by asking the EC2 instance, which takes seconds where there is none.
            AwsRegionProvider source =
                    ownEndpoint ? new AwsProfileRegionProvider() : new DefaultAwsRegionProviderChain();
            return source.getRegion().id();
        } catch (SdkClientException none) {
            return Region.US_EAST_1.id();
        }
    }

    /** Amazon's global endpoint serves us-east-1 alone, and redirects every other bucket to its region's. */
    private static S3EndpointProvider byRegion(URI global) {
        S3EndpointProvider standard = S3EndpointProvider.defaultProvider();
        return request -> standard.resolveEndpoint(
                request.region().equals(Region.US_EAST_1)
                        ? request
                        : request.copy(moved -> moved.endpoint("%s://s3.%s.amazonaws.com"
                                .formatted(global.getScheme(), request.region().id()))));
    }
}
