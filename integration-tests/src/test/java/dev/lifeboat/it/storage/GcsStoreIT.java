package dev.lifeboat.it.storage;

import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.it.fixture.Servers;

class GcsStoreIT extends ObjectStoreContract {
    @Override
    StorageSettings.Builder newLocation() {
        return StorageSettings.builder("gs://" + Servers.gcs().newBucket() + "/backups/")
                .endpoint(Servers.gcs().endpoint());
    }
}
