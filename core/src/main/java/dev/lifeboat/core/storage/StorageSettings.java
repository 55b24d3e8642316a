package dev.lifeboat.core.storage;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.storage.local.LocalStore;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a location. Whatever is null is left to the provider's own environment variables and files.
 *
 * @param credentials keys for S3; null for the AWS SDK's usual chain
 * @param pathStyle whether the bucket goes in the path; null for "when there is an endpoint"
 * @param storageClass applies to data objects only
 * @param sse S3's server-side encryption: {@code AES256}, {@code aws:kms} or {@code aws:kms:dsse}
 * @param kmsKey the key for server-side encryption, in AWS KMS or Cloud KMS, or Azure's encryption scope
 * @param caFile PEM certificates to trust in place of the runtime's
 * @param insecure whether to accept any certificate
 * @param proxy an HTTP proxy's URL, which may hold a password
 * @param headers added to S3 and Azure requests that put or get an object; they may hold a key
 * @param options the values of those {@link Provider#options} that have no component here
 * @param stallTimeout how long an attempt may move no byte before it is given up
 */
public record StorageSettings(
        Location location,
        @Nullable URI endpoint,
        @Nullable String region,
        @Nullable Credentials credentials,
        @Nullable Boolean pathStyle,
        @Nullable String storageClass,
        @Nullable String sse,
        @Nullable String kmsKey,
        @Nullable Path caFile,
        boolean insecure,
        @Nullable Secret proxy,
        Map<String, Secret> headers,
        Map<ProviderOption, Secret> options,
        Duration connectTimeout,
        Duration stallTimeout) {

    private static final List<String> SSE_MODES = List.of("AES256", "aws:kms", "aws:kms:dsse");

    public record Credentials(
            String accessKey, Secret secretKey, @Nullable Secret sessionToken) {}

    public StorageSettings {
        headers = Map.copyOf(headers);
        options = Map.copyOf(options);
        if (sse != null && !SSE_MODES.contains(sse)) {
            throw Failure.usage(
                    "'%s' is not a kind of server-side encryption.".formatted(sse),
                    "Use one of " + String.join(", ", SSE_MODES) + ".");
        }
        if (kmsKey != null && "AES256".equals(sse)) {
            throw Failure.usage("AES256 encryption takes no KMS key.", "Use aws:kms, or leave the key out.");
        }
        if (connectTimeout.toMillis() < 1 || stallTimeout.toMillis() < 1) {
            throw Failure.usage("A storage timeout must be more than zero.", "Write it like 30s or 2m.");
        }
    }

    public static StorageSettings of(String location) {
        return builder(location).build();
    }

    public static Builder builder(String location) {
        return builder(Location.parse(location));
    }

    public static Builder builder(Location location) {
        return new Builder(location);
    }

    /** The same settings for another location, but for an endpoint that was meant for another service. */
    public StorageSettings at(Location other) {
        return new StorageSettings(
                other,
                other.cloud().equals(location.cloud()) ? endpoint : null,
                region,
                credentials,
                pathStyle,
                storageClass,
                sse,
                kmsKey,
                caFile,
                insecure,
                proxy,
                headers,
                options,
                connectTimeout,
                stallTimeout);
    }

    /** Reads an endpoint. One with no scheme is HTTPS. */
    public static URI parseEndpoint(String text) {
        try {
            URI uri = new URI((text.contains("://") ? text : "https://" + text).replaceAll("/+$", ""));
            if (uri.getHost() != null
                    && uri.getUserInfo() == null
                    && uri.getRawQuery() == null
                    && uri.getPort() <= 65_535
                    && List.of("http", "https").contains(uri.getScheme())) {
                return uri;
            }
        } catch (URISyntaxException e) {
            // Refused below, without the text, which may hold a password.
        }
        throw Failure.usage(
                "The storage endpoint is not a valid URL.",
                "Write it like https://HOST:PORT, with no user, password or token.");
    }

    public Optional<String> option(ProviderOption option) {
        return Optional.ofNullable(options.get(option)).map(Secret::reveal);
    }

    /** The bare store, with no retries. Only its own provider's SDK is loaded. */
    public ObjectStore open(Map<String, String> environment) {
        return location instanceof Location.Bucket bucket
                ? bucket.provider().open(bucket, this, environment)
                : new LocalStore((Location.Folder) location);
    }

    /** Every setter takes null for "not given". */
    public static final class Builder {
        private final Location location;
        private final Map<String, Secret> headers = new HashMap<>();
        private final Map<ProviderOption, Secret> options = new HashMap<>();
        private @Nullable URI endpoint;
        private @Nullable String region;
        private @Nullable Credentials credentials;
        private @Nullable Boolean pathStyle;
        private @Nullable String storageClass;
        private @Nullable String sse;
        private @Nullable String kmsKey;
        private @Nullable Path caFile;
        private boolean insecure;
        private @Nullable Secret proxy;
        private @Nullable Duration connectTimeout;
        private @Nullable Duration stallTimeout;

        private Builder(Location location) {
            this.location = location;
        }

        public Builder endpoint(@Nullable String url) {
            endpoint = url == null || url.isBlank() ? null : parseEndpoint(url);
            return this;
        }

        public Builder region(@Nullable String name) {
            region = name;
            return this;
        }

        public Builder credentials(@Nullable Credentials keys) {
            credentials = keys;
            return this;
        }

        public Builder credentials(String accessKey, String secretKey) {
            return credentials(new Credentials(accessKey, new Secret(secretKey), null));
        }

        public Builder pathStyle(@Nullable Boolean enabled) {
            pathStyle = enabled;
            return this;
        }

        public Builder storageClass(@Nullable String name) {
            storageClass = name;
            return this;
        }

        public Builder sse(@Nullable String mode) {
            sse = mode;
            return this;
        }

        public Builder kmsKey(@Nullable String id) {
            kmsKey = id;
            return this;
        }

        public Builder caFile(@Nullable Path file) {
            caFile = file;
            return this;
        }

        public Builder insecure(boolean enabled) {
            insecure = enabled;
            return this;
        }

        public Builder proxy(@Nullable String url) {
            proxy = url == null || url.isBlank() ? null : new Secret(url);
            return this;
        }

        public Builder header(String name, String value) {
            headers.put(name, new Secret(value));
            return this;
        }

        public Builder option(ProviderOption option, @Nullable String value) {
            options.compute(option, (key, old) -> value == null ? null : new Secret(value));
            return this;
        }

        public Builder connectTimeout(@Nullable Duration timeout) {
            connectTimeout = timeout;
            return this;
        }

        public Builder stallTimeout(@Nullable Duration timeout) {
            stallTimeout = timeout;
            return this;
        }

        public StorageSettings build() {
            return new StorageSettings(
                    location,
                    endpoint,
                    region,
                    credentials,
                    pathStyle,
                    storageClass,
                    sse,
                    kmsKey,
                    caFile,
                    insecure,
                    proxy,
                    headers,
                    options,
                    Objects.requireNonNullElse(connectTimeout, Duration.ofSeconds(10)),
                    Objects.requireNonNullElse(stallTimeout, Duration.ofSeconds(60)));
        }
    }
}
