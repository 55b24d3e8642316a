package dev.lifeboat.it.storage;

import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.it.fixture.Azurite;
import dev.lifeboat.it.fixture.Servers;

class AzureStoreIT extends ObjectStoreContract {
    @Override
    StorageSettings.Builder newLocation() {
        return Azurite.at(Servers.azurite().newContainer(), Servers.azurite().port());
    }
}
