package dev.lifeboat.it.storage;

import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.it.fixture.Minio;
import dev.lifeboat.it.fixture.Servers;

class S3StoreIT extends ObjectStoreContract {
    @Override
    StorageSettings.Builder newLocation() {
        return at(Servers.minio().newBucket(), Servers.minio().port());
    }

    static StorageSettings.Builder at(String bucket, int port) {
        return StorageSettings.builder("s3://" + bucket + "/backups/")
                .endpoint("http://127.0.0.1:" + port)
                .region(Minio.REGION)
                .credentials(Minio.ACCESS_KEY, Minio.SECRET_KEY);
    }
}
