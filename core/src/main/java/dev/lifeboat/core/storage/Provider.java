package dev.lifeboat.core.storage;

import dev.lifeboat.core.storage.azure.AzureProvider;
import dev.lifeboat.core.storage.gcs.GcsProvider;
import dev.lifeboat.core.storage.s3.S3Provider;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A cloud's object storage. Each lives in a package of its own, and everything else learns of it through {@link #all}.
 * An implementation names no class of its SDK, which must not be loaded before {@link #open}.
 */
public interface Provider {
    static List<Provider> all() {
        return List.of(S3Provider.INSTANCE, GcsProvider.INSTANCE, AzureProvider.INSTANCE);
    }

    /** How a location starts, such as {@code s3}. */
    String scheme();

    /** The provider's word for a bucket. */
    default String bucketNoun() {
        return "bucket";
    }

    /** What a saved repository of this provider may set. The configuration file and the app's form follow this list. */
    List<ProviderOption> options();

    /** Applies the values that were given for {@link #options}, other than the endpoint. */
    default void configure(
            StorageSettings.Builder settings, Map<ProviderOption, String> values, Map<String, String> environment) {
        values.forEach(settings::option);
    }

    /** How to make archived objects readable again. */
    default String archiveRemedy() {
        return "Have the provider restore the backup's objects, wait until that is done, and run again.";
    }

    /** Makes no request to the storage. The store makes one attempt a call. */
    ObjectStore open(Location.Bucket bucket, StorageSettings settings, Map<String, String> environment);

    /** The form of each provider's locations, for messages. */
    static String spellings() {
        return all().stream()
                .map(provider -> "%s://%s/PREFIX"
                        .formatted(provider.scheme(), provider.bucketNoun().toUpperCase(Locale.ROOT)))
                .collect(Collectors.joining(", "));
    }

    /** The provider of a location as far as it has been typed. */
    static Optional<Provider> of(String location) {
        return all().stream()
                .filter(provider -> location.toLowerCase(Locale.ROOT).startsWith(provider.scheme() + "://"))
                .findFirst();
    }
}
