package dev.lifeboat.core.storage.azure;

import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.ObjectStore;
import dev.lifeboat.core.storage.Provider;
import dev.lifeboat.core.storage.ProviderOption;
import dev.lifeboat.core.storage.StorageSettings;
import java.util.List;
import java.util.Map;

/** Azure Blob Storage. The account is part of where a repository is, so no variable overrides a saved one. */
public enum AzureProvider implements Provider {
    INSTANCE;

    public static final ProviderOption ACCOUNT =
            ProviderOption.text("azure-account", "Account", "As your AZURE_STORAGE_ variables say");
    public static final ProviderOption ENDPOINT = ProviderOption.endpoint("azure-endpoint", "Azure's public cloud");
    public static final ProviderOption KEY = ProviderOption.secret("azure-key", "Account key");
    public static final ProviderOption SAS_TOKEN = ProviderOption.secret("azure-sas-token", "SAS token");
    public static final ProviderOption CONNECTION_STRING =
            ProviderOption.secret("azure-connection-string", "Connection string");

    @Override
    public String scheme() {
        return "az";
    }

    @Override
    public List<ProviderOption> options() {
        return List.of(ACCOUNT, ENDPOINT, KEY, SAS_TOKEN, CONNECTION_STRING);
    }

    @Override
    public String bucketNoun() {
        return "container";
    }

    @Override
    public String archiveRemedy() {
        return "Rehydrate the backup's blobs with `az storage blob set-tier`, wait until that is done, and run again.";
    }

    @Override
    public ObjectStore open(Location.Bucket bucket, StorageSettings settings, Map<String, String> environment) {
        return AzureStore.open(bucket, settings, environment);
    }
}
