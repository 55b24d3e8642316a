package dev.lifeboat.core.storage.s3;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.storage.StorageSettings;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.auth.aws.scheme.AwsV4AuthScheme;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/**
 * For the stream benchmark: uploads chunks as the store does, with one of its parts swapped for the SDK's own.
 * Arguments: a {@link Variant}, the location, the number of chunks, and how many go at once.
 */
public final class ChunkUploader {
    public static final int CHUNK = 10 * Units.MIB;

    public enum Variant {
        OURS,
        SDK_CLIENT,
        SDK_SIGNER
    }

    private ChunkUploader() {}

    public static void main(String[] args) {
        Variant variant = Variant.valueOf(args[0]);
        Location.Bucket bucket = (Location.Bucket) Location.parse(args[1]);
        AtomicInteger left = new AtomicInteger(Integer.parseInt(args[2]));
        byte[] bytes = new byte[CHUNK];
        new Random(1).nextBytes(bytes);
        Payload chunk = Payload.of(bytes);
        try (S3Client client = client(variant, bucket);
                Workers workers = new Workers("upload", Job.silent())) {
            for (int i = 0; i < Integer.parseInt(args[3]); i++) {
                workers.start(() -> {
                    for (int number = left.getAndDecrement(); number > 0; number = left.getAndDecrement()) {
                        String key = bucket.absolute("chunk-" + number);
                        client.putObject(
                                put -> put.bucket(bucket.name())
                                        .key(key)
                                        .contentMD5(Md5.of(chunk).base64()),
                                RequestBody.fromContentProvider(chunk::open, CHUNK, "application/octet-stream"));
                    }
                });
            }
            workers.join();
        }
    }

    private static S3Client client(Variant variant, Location.Bucket bucket) {
        S3Clients clients = new S3Clients(StorageSettings.builder(bucket).build(), System.getenv());
        SdkHttpClient http = variant == Variant.SDK_CLIENT ? Apache5HttpClient.create() : clients.http();
        S3ClientBuilder builder = clients.builder(http);
        if (variant == Variant.SDK_CLIENT) {
            // Its best setting: otherwise each upload waits a round trip before its body.
            builder.serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false).expectContinueEnabled(false));
        } else if (variant == Variant.SDK_SIGNER) {
            builder.putAuthScheme(AwsV4AuthScheme.create());
        }
        return builder.build();
    }
}
