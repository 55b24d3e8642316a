package dev.lifeboat.core.operations.init;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.repository.StoredJson;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.gcs.GcsProvider;
import dev.lifeboat.core.storage.s3.S3Provider;
import java.util.Optional;

/** What the storage has to allow the jobs, which both write backups and delete them. */
final class BucketPolicy {
    private BucketPolicy() {}

    /** Empty for a folder. */
    static Optional<String> of(Location location) {
        if (!(location instanceof Location.Bucket bucket)) {
            return Optional.empty();
        }
        if (!bucket.provider().equals(S3Provider.INSTANCE)) {
            String role = bucket.provider().equals(GcsProvider.INSTANCE)
                    ? "roles/storage.objectUser"
                    : "Storage Blob Data Contributor";
            return Optional.of("The role %s on %s.".formatted(role, bucket.name()));
        }
        String arn = "arn:aws:s3:::" + bucket.name();
        // A policy would read these as wildcards and variables.
        String prefix = bucket.absolute("").replaceAll("[*?$]", "\\${$0}");
        return Optional.of("""
                {
                  "Version": "2012-10-17",
                  "Statement": [
                    {"Effect": "Allow", "Action": ["s3:ListBucket"], "Resource": [%s]},
                    {"Effect": "Allow", "Action": ["s3:GetObject", "s3:PutObject", "s3:DeleteObject"], "Resource": [%s]}
                  ]
                }""".formatted(json(arn), json(arn + "/" + prefix + "*")));
    }

    private static String json(String text) {
        return new String(StoredJson.write(text), UTF_8).strip();
    }
}
