package dev.lifeboat.core.storage.gcs;

import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.ObjectStore;
import dev.lifeboat.core.storage.Provider;
import dev.lifeboat.core.storage.ProviderOption;
import dev.lifeboat.core.storage.StorageSettings;
import java.util.List;
import java.util.Map;

/** Google Cloud Storage. */
public enum GcsProvider implements Provider {
    INSTANCE;

    public static final ProviderOption ENDPOINT =
            ProviderOption.endpoint("gcs-endpoint", "Google's public one", "STORAGE_EMULATOR_HOST");

    @Override
    public String scheme() {
        return "gs";
    }

    @Override
    public List<ProviderOption> options() {
        return List.of(ENDPOINT);
    }

    @Override
    public ObjectStore open(Location.Bucket bucket, StorageSettings settings, Map<String, String> environment) {
        return GcsStore.open(bucket, settings, environment);
    }
}
