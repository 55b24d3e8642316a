package dev.lifeboat.core.storage.gcs;

import com.google.api.client.http.HttpResponseException;
import com.google.auth.Credentials;
import com.google.auth.Retryable;
import com.google.cloud.BaseServiceException;
import com.google.cloud.NoCredentials;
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
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.storage.Blocks;
import dev.lifeboat.core.storage.ConditionalPut;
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
import java.util.Optional;
import org.apache.http.impl.client.CloseableHttpClient;
import org.jspecify.annotations.Nullable;

/** A prefix in a Google Cloud Storage bucket. Every class stays readable there, so nothing is ever archived. */
final class GcsStore implements ObjectStore {
    private static final String WHEN_DENIED =
            "Check the Google credentials, and that they have a storage role on the bucket that allows this.";

    private static final int UNAUTHORIZED = 401;

    private interface Call<T> {
        T run() throws IOException;
    }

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

    static ObjectStore open(Location.Bucket bucket, StorageSettings settings, Map<String, String> environment) {
        if (settings.sse() != null) {
            throw Failure.usage(
                    "%s applies to S3 only.".formatted(Option.SSE),
                    "Google encrypts every object. Choose your own key with %s.".formatted(Option.KMS_KEY));
        }
        return new GcsStore(bucket, settings, environment);
    }

    @Override
    public void put(String key, Payload bytes, Md5 digest, Tier tier) throws StorageException {
        BlobInfo.Builder object = BlobInfo.newBuilder(id(key));
        if (tier == Tier.DATA && settings.storageClass() != null) {
            object.setStorageClass(StorageClass.valueOf(settings.storageClass().toUpperCase(Locale.ROOT)));
        }
        new ConditionalPut() {
            @Override
            public void send(boolean onlyIfAbsent) throws StorageException {
                upload(object, bytes, digest, onlyIfAbsent);
            }

            @Override
            public Optional<String> storedMd5() throws StorageException {
                BlobId id = id(key);
                return call(() -> Optional.ofNullable(client.get(id)).map(Blob::getMd5));
            }
        }.run(digest);
    }

    @Override
    public void putIfAbsent(String key, Payload bytes, Md5 digest) throws StorageException {
        upload(BlobInfo.newBuilder(id(key)), bytes, digest, true);
    }

    @Override
    public void get(String key, OutputStream sink) throws StorageException {
        BlobId id = id(key);
        read(() -> {
            client.downloadTo(id, sink);
            return true;
        });
    }

    @Override
    public void getRange(String key, long offset, long length, OutputStream sink) throws StorageException {
        BlobId id = id(key);
        read(() -> {
            try (ReadChannel reader = client.reader(id)) {
                reader.setChunkSize(0);
                reader.seek(offset);
                Blocks.copy(Channels.newInputStream(reader.limit(offset + length)), sink, length);
            }
            return true;
        });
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
        return call(() -> {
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
        });
    }

    @Override
    public void delete(String key) throws StorageException {
        BlobId id = id(key);
        call(() -> client.delete(id));
    }

    @Override
    public void createContainer() throws StorageException {
        call(() -> client.get(bucket.name()) != null || client.create(BucketInfo.of(bucket.name())) != null);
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
    private void upload(BlobInfo.Builder object, Payload bytes, Md5 digest, boolean onlyIfAbsent)
            throws StorageException {
        List<BlobWriteOption> options = new ArrayList<>();
        if (onlyIfAbsent) {
            options.add(BlobWriteOption.doesNotExist());
        }
        options.add(BlobWriteOption.md5Match());
        options.add(BlobWriteOption.disableGzipContent());
        if (settings.kmsKey() != null) {
            options.add(BlobWriteOption.kmsKeyName(settings.kmsKey()));
        }
        BlobInfo info = object.setContentType("application/octet-stream")
                .setMd5(digest.base64())
                .build();
        Blob stored = call(() -> client.create(info, bytes.open(), options.toArray(BlobWriteOption[]::new)));
        if (stored.getMd5() != null && !stored.getMd5().equals(digest.base64())) {
            throw StorageException.retryable("the stored bytes do not match their MD5", null);
        }
    }

    private BlobId id(String key) throws StorageException {
        return BlobId.of(bucket.name(), bucket.absolute(Keys.check(key)));
    }

    private void read(Call<?> call) throws StorageException {
        try {
            call(call);
        } catch (StorageException e) {
            // Google has one status for a missing bucket and a missing object.
            boolean noObject = e.kind() == Kind.NO_BUCKET
                    && Network.causes(e)
                            .skip(1)
                            .noneMatch(link -> String.valueOf(link.getMessage()).contains("bucket does not exist"));
            throw noObject ? StorageException.missing(e.getCause()) : e;
        }
    }

    /** A token can be revoked before it expires, so a 401 is worth one more try with a new one. */
    private <T> T call(Call<T> call) throws StorageException {
        try {
            try {
                return call.run();
            } catch (BaseServiceException | IOException e) {
                Credentials credentials = client.getOptions().getCredentials();
                if (status(e) != UNAUTHORIZED || isAboutToken(e) || credentials instanceof NoCredentials) {
                    throw e;
                }
                credentials.refresh();
                return call.run();
            }
        } catch (BaseServiceException | IOException e) {
            throw translate(e);
        }
    }

    private StorageException translate(Exception error) {
        Throwable answer = Network.cause(error, BaseServiceException.class)
                .<Throwable>map(found -> found)
                .orElse(error);
        String message = String.valueOf(answer.getMessage())
                .lines()
                .findFirst()
                .orElse("")
                .replaceFirst("\\.$", "");
        if (isAboutToken(error)) {
            int answered = Network.cause(error, HttpResponseException.class)
                    .map(HttpResponseException::getStatusCode)
                    .orElse(0);
            if (answered == 0) {
                return Network.unanswered(error);
            }
            // The library's own verdict counts 502 and 504 as final.
            return Network.isTransient(answered)
                    ? StorageException.retryable("Google's token service answered " + answered, error)
                    : new StorageException(
                            Kind.DENIED, "Google refused the credentials (%s)".formatted(message), WHEN_DENIED, error);
        }
        int status = status(error);
        if (status < 300) {
            return Network.unanswered(error);
        }
        if (status == 404) {
            return Network.noBucket(bucket, error);
        }
        String reason = "the service answered %d (%s)".formatted(status, message);
        return status == 400 && message.contains("MD5")
                ? StorageException.retryable(reason, error)
                : Network.answered(status, reason, WHEN_DENIED, error);
    }

    private static boolean isAboutToken(Exception error) {
        return Network.cause(error, Retryable.class).isPresent();
    }

    /** Zero if there was no answer. */
    private static int status(Exception error) {
        return Network.cause(error, BaseServiceException.class)
                .map(BaseServiceException::getCode)
                .orElse(0);
    }
}
