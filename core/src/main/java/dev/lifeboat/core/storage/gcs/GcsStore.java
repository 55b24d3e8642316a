package dev.lifeboat.core.storage.gcs;

import com.google.api.client.http.HttpResponseException;
import com.google.auth.Retryable;
import com.google.cloud.BaseServiceException;
import com.google.cloud.ReadChannel;
import com.google.cloud.storage.Blob;
import com.google.cloud.storage.BlobId;
import com.google.cloud.storage.BlobInfo;
import com.google.cloud.storage.BucketInfo;
import com.google.cloud.storage.Storage;
import com.google.cloud.storage.Storage.BlobField;
import com.google.cloud.storage.Storage.BlobListOption;
import com.google.cloud.storage.Storage.BlobWriteOption;
import com.google.cloud.storage.StorageClass;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.storage.Blocks;
import dev.lifeboat.core.storage.Keys;
import dev.lifeboat.core.storage.Listing;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.Network;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.ObjectStore;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.StorageException.Kind;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.storage.Tier;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.http.impl.client.CloseableHttpClient;
import org.jspecify.annotations.Nullable;

/** A prefix in a Google Cloud Storage bucket. Every class stays readable there, so nothing is ever archived. */
public final class GcsStore implements ObjectStore {
    private static final String WHEN_DENIED =
            "Check the Google credentials, and that they have a storage role on the bucket that allows this.";

    private final StorageSettings settings;
    private final Location.Bucket bucket;
    private final CloseableHttpClient http;
    private final Storage client;

    private GcsStore(Location.Bucket bucket, StorageSettings settings, Map<String, String> environment) {
        GcsClients clients = new GcsClients(settings, environment);
        this.settings = settings;
        this.bucket = bucket;
        this.http = clients.http();
        this.client = clients.client(http);
    }

    public static ObjectStore open(Location.Bucket bucket, StorageSettings settings, Map<String, String> environment) {
        if (settings.sse() != null) {
            throw Failure.usage(
                    "--sse applies to S3 only.", "Google encrypts every object. Choose your own key with --kms-key.");
        }
        return new GcsStore(bucket, settings, environment);
    }

    @Override
    public void put(String key, Payload bytes, Md5 digest, Tier tier) throws StorageException {
        BlobInfo.Builder object = BlobInfo.newBuilder(id(key));
        if (tier == Tier.DATA && settings.storageClass() != null) {
            object.setStorageClass(StorageClass.valueOf(settings.storageClass().toUpperCase(Locale.ROOT)));
        }
        send(object, bytes, digest, List.of());
    }

    @Override
    public void putIfAbsent(String key, Payload bytes, Md5 digest) throws StorageException {
        send(BlobInfo.newBuilder(id(key)), bytes, digest, List.of(BlobWriteOption.doesNotExist()));
    }

    @Override
    public void get(String key, OutputStream sink) throws StorageException {
        try {
            client.downloadTo(id(key), sink);
        } catch (BaseServiceException e) {
            throw translateRead(e);
        }
    }

    @Override
    public void getRange(String key, long offset, long length, OutputStream sink) throws StorageException {
        try (ReadChannel reader = client.reader(id(key))) {
            reader.setChunkSize(0);
            reader.seek(offset);
            Blocks.copy(Channels.newInputStream(reader.limit(offset + length)), sink, length);
        } catch (BaseServiceException e) {
            throw translateRead(e);
        } catch (IOException e) {
            throw e.getCause() instanceof BaseServiceException answer ? translateRead(answer) : Network.unanswered(e);
        }
    }

    @Override
    public Page list(String prefix, boolean shallow, @Nullable String pageToken) throws StorageException {
        List<BlobListOption> options = new ArrayList<>(List.of(
                BlobListOption.prefix(bucket.absolute(Keys.checkPrefix(prefix))),
                BlobListOption.pageSize(1000),
                BlobListOption.fields(BlobField.NAME, BlobField.SIZE, BlobField.TIME_CREATED)));
        if (shallow) {
            options.add(BlobListOption.currentDirectory());
        }
        if (pageToken != null) {
            options.add(BlobListOption.pageToken(pageToken));
        }
        try {
            var page = client.list(bucket.name(), options.toArray(BlobListOption[]::new));
            List<ObjectInfo> objects = new ArrayList<>();
            List<String> folders = new ArrayList<>();
            for (Blob blob : page.getValues()) {
                String key = bucket.relative(blob.getName());
                if (blob.isDirectory()) {
                    folders.add(key);
                } else if (!blob.getName().endsWith("/")) {
                    objects.add(new ObjectInfo(
                            key,
                            blob.getSize(),
                            blob.getCreateTimeOffsetDateTime().toInstant(),
                            false));
                }
            }
            return new Page(new Listing(objects, folders), page.hasNextPage() ? page.getNextPageToken() : null);
        } catch (BaseServiceException e) {
            throw translate(e);
        }
    }

    @Override
    public void delete(String key) throws StorageException {
        try {
            client.delete(id(key));
        } catch (BaseServiceException e) {
            throw translate(e);
        }
    }

    @Override
    public void createContainer() throws StorageException {
        try {
            if (client.get(bucket.name()) == null) {
                client.create(BucketInfo.of(bucket.name()));
            }
        } catch (BaseServiceException e) {
            throw translate(e);
        }
    }

    @Override
    public Location location() {
        return bucket;
    }

    @Override
    public void close() {
        try {
            http.close();
        } catch (IOException e) {
            // Every request has had its answer by now.
        }
    }

    // Deprecated because the client cannot retry it, which suits us. Its successors copy the bytes or take two
    // requests.
    @SuppressWarnings("deprecation")
    private void send(BlobInfo.Builder object, Payload bytes, Md5 digest, List<BlobWriteOption> conditions)
            throws StorageException {
        List<BlobWriteOption> options = new ArrayList<>(conditions);
        options.add(BlobWriteOption.md5Match());
        options.add(BlobWriteOption.disableGzipContent());
        if (settings.kmsKey() != null) {
            options.add(BlobWriteOption.kmsKeyName(settings.kmsKey()));
        }
        BlobInfo info = object.setContentType("application/octet-stream")
                .setMd5(digest.base64())
                .build();
        try {
            Blob stored = client.create(info, bytes.open(), options.toArray(BlobWriteOption[]::new));
            if (stored.getMd5() != null && !stored.getMd5().equals(digest.base64())) {
                throw StorageException.retryable("the stored bytes do not match their MD5", null);
            }
        } catch (BaseServiceException e) {
            throw translate(e);
        }
    }

    private BlobId id(String key) throws StorageException {
        return BlobId.of(bucket.name(), bucket.absolute(Keys.check(key)));
    }

    private StorageException translateRead(BaseServiceException error) {
        boolean noObject =
                error.getCode() == 404 && !String.valueOf(error.getMessage()).contains("bucket does not exist");
        return noObject ? StorageException.missing(error) : translate(error);
    }

    private StorageException translate(BaseServiceException error) {
        String message = String.valueOf(error.getMessage())
                .lines()
                .findFirst()
                .orElse("")
                .replaceFirst("\\.$", "");
        for (Throwable link = error; link != null; link = link.getCause()) {
            // A token request that got an answer has an HTTP error behind it; one that got none is worth retrying.
            if (link instanceof Retryable token
                    && !token.isRetryable()
                    && link.getCause() instanceof HttpResponseException) {
                return new StorageException(
                        Kind.DENIED, "Google refused the credentials (%s)".formatted(message), WHEN_DENIED, error);
            }
        }
        if (error.getCode() < 300) {
            return Network.unanswered(error);
        }
        if (error.getCode() == 404) {
            return Network.noBucket(bucket, error);
        }
        String reason = "the service answered %d (%s)".formatted(error.getCode(), message);
        return error.getCode() == 400 && message.contains("MD5")
                ? StorageException.retryable(reason, error)
                : Network.answered(error.getCode(), reason, WHEN_DENIED, error);
    }
}
