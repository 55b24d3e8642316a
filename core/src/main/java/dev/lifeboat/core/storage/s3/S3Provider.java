package dev.lifeboat.core.storage.s3;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Network;
import dev.lifeboat.core.storage.ObjectStore;
import dev.lifeboat.core.storage.Provider;
import dev.lifeboat.core.storage.ProviderOption;
import dev.lifeboat.core.storage.StorageSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Amazon S3, and the services that speak its protocol. */
public enum S3Provider implements Provider {
    INSTANCE;

    public static final ProviderOption ENDPOINT =
            ProviderOption.endpoint("s3-endpoint", "Amazon S3", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
    public static final ProviderOption REGION =
            ProviderOption.text("s3-region", "Region", "As your AWS settings say", "AWS_REGION", "AWS_DEFAULT_REGION");
    public static final ProviderOption ACCESS_KEY =
            ProviderOption.text("s3-access-key", "Access key", "As your AWS settings say", "AWS_ACCESS_KEY_ID");
    public static final ProviderOption SECRET_KEY =
            ProviderOption.secret("s3-secret-key", "Secret key", "AWS_ACCESS_KEY_ID");

    @Override
    public String scheme() {
        return "s3";
    }

    @Override
    public List<ProviderOption> options() {
        return List.of(ENDPOINT, REGION, ACCESS_KEY, SECRET_KEY);
    }

    @Override
    public void configure(
            StorageSettings.Builder settings, Map<ProviderOption, String> values, Map<String, String> environment) {
        Optional<String> accessKey = Optional.ofNullable(values.get(ACCESS_KEY));
        Optional<String> secretKey = Optional.ofNullable(values.get(SECRET_KEY))
                .or(() -> accessKey.flatMap(id -> Network.variable(environment, "AWS_SECRET_ACCESS_KEY")));
        if (accessKey.isPresent() != secretKey.isPresent()) {
            throw Failure.usage(
                    "The repository has only one half of its S3 key.",
                    "Give it s3-access-key and one of s3-secret-key-env, -file and -command (or set AWS_SECRET_ACCESS_KEY), or neither.");
        }
        accessKey.ifPresent(id -> settings.credentials(id, secretKey.orElseThrow()));
        settings.region(values.get(REGION));
    }

    @Override
    public String archiveRemedy() {
        return "Restore the backup's objects with `aws s3api restore-object`, wait until that is done, and run again.";
    }

    @Override
    public ObjectStore open(Location.Bucket bucket, StorageSettings settings, Map<String, String> environment) {
        return S3Store.open(bucket, settings, environment);
    }
}
