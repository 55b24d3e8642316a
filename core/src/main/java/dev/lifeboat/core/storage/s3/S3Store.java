package dev.lifeboat.core.storage.s3;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.storage.Blocks;
import dev.lifeboat.core.storage.Keys;
import dev.lifeboat.core.storage.Listing;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.ObjectStore;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.storage.Tier;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.DeleteObjectsResponse;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.OptionalObjectAttributes;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.RestoreStatus;
import software.amazon.awssdk.services.s3.model.S3Error;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A prefix in an S3 bucket. Every object is one plain PUT with {@code Content-MD5}. */
final class S3Store implements ObjectStore {
    private static final List<String> ARCHIVE_CLASSES = List.of("GLACIER", "DEEP_ARCHIVE");

    private static final int BAD_REQUEST = 400;
    private static final int RANGE_PAST_END = 416;
    private static final int NOT_IMPLEMENTED = 501;

    private interface Call<T> {
        T run() throws IOException, StorageException;
    }

    private final StorageSettings settings;
    private final Location.Bucket bucket;
    private final BulkHttpClient http;
    private final S3Client client;

    /** Keys whose put has begun and is not known to have succeeded. */
    private final Set<String> unconfirmed = ConcurrentHashMap.newKeySet();

    private volatile boolean lacksBulkDelete;

    private S3Store(Location.Bucket bucket, StorageSettings settings, Map<String, String> environment) {
        S3Clients clients = new S3Clients(settings, environment);
        this.settings = settings;
        this.bucket = bucket;
        this.http = clients.http();
        this.client = clients.builder(http).build();
    }

    /** Makes no request. */
    static ObjectStore open(Location.Bucket bucket, StorageSettings settings, Map<String, String> environment) {
        if (bucket.name().matches(".*--xa?-s3")) {
            throw Failure.usage(
                    "%s is an S3 Express directory bucket, which cannot list keys in order or by any prefix."
                            .formatted(bucket.name()),
                    "Use a general purpose bucket.");
        }
        try {
            return new S3Store(bucket, settings, environment);
        } catch (SdkException | IllegalArgumentException | IllegalStateException e) {
            throw Failure.usage(
                            "Cannot set up the S3 client: " + e.getMessage(),
                            "Check the AWS_ variables and the files in ~/.aws.")
                    .because(e);
        }
    }

    @Override
    public void put(String key, Payload bytes, Md5 digest, Tier tier) throws StorageException {
        boolean repeated = !unconfirmed.add(key);
        try {
            send(request(key, digest).storageClass(tier == Tier.DATA ? settings.storageClass() : null), bytes);
        } catch (StorageException e) {
            // After a lost answer this is an overwrite, which Google's S3 interface refuses under a retention policy.
            if (!repeated || e.kind() != StorageException.Kind.DENIED || !holds(key, digest)) {
                throw e;
            }
        }
        unconfirmed.remove(key);
    }

    @Override
    public void putIfAbsent(String key, Payload bytes, Md5 digest) throws StorageException {
        try {
            send(request(key, digest).ifNoneMatch("*"), bytes);
        } catch (StorageException e) {
            if (!hasStatus(e, NOT_IMPLEMENTED)) {
                throw e;
            }
            // Some compatibles have no conditional put. Looking first leaves only a short race.
            if (list(key, true, null).listing().objects().stream()
                    .anyMatch(object -> object.key().equals(key))) {
                throw StorageException.exists(e);
            }
            send(request(key, digest), bytes);
        }
    }

    @Override
    public void get(String key, OutputStream sink) throws StorageException {
        receive(key, null, sink);
    }

    @Override
    public void getRange(String key, long offset, long length, OutputStream sink) throws StorageException {
        try {
            receive(key, "bytes=" + offset + "-" + (offset + length - 1), sink);
        } catch (StorageException e) {
            if (!hasStatus(e, RANGE_PAST_END)) {
                throw e;
            }
        }
    }

    private void receive(String key, @Nullable String range, OutputStream sink) throws StorageException {
        try {
            receive(key, range, settings.headers(), sink);
        } catch (StorageException e) {
            // S3 refuses a customer's key for an object stored without one, as Percona's xbcloud stores its sidecar.
            Map<String, Secret> keyless = new HashMap<>(settings.headers());
            keyless.keySet().removeIf(name -> name.toLowerCase(Locale.ROOT).contains("-encryption-customer-"));
            if (!hasStatus(e, BAD_REQUEST)
                    || e.isRetryable()
                    || keyless.size() == settings.headers().size()) {
                throw e;
            }
            try {
                receive(key, range, keyless, sink);
            } catch (StorageException again) {
                throw hasStatus(again, BAD_REQUEST) ? e : again;
            }
        }
    }

    private void receive(String key, @Nullable String range, Map<String, Secret> headers, OutputStream sink)
            throws StorageException {
        String name = name(key);
        call(() -> {
            try (ResponseInputStream<GetObjectResponse> body = client.getObject(request ->
                    request.bucket(bucket.name()).key(name).range(range).overrideConfiguration(with(headers)))) {
                if (isDirectory(body.response())) {
                    throw StorageException.missing(null);
                }
                if (range != null && body.response().contentRange() == null) {
                    body.abort();
                    throw new StorageException(
                            StorageException.Kind.REJECTED,
                            "the service ignores byte ranges",
                            "Download the object, and use the local file.",
                            null);
                }
                try {
                    Blocks.copy(body, sink, Long.MAX_VALUE);
                } catch (IOException | RuntimeException e) {
                    // Closing would read the rest first.
                    body.abort();
                    throw e;
                }
            }
            return true;
        });
    }

    @Override
    public Page list(String prefix, boolean shallow, @Nullable String pageToken) throws StorageException {
        String start = bucket.absolute(Keys.checkPrefix(prefix));
        ListObjectsV2Response page = call(() -> client.listObjectsV2(request -> request.bucket(bucket.name())
                .prefix(start)
                .delimiter(shallow ? "/" : null)
                .continuationToken(pageToken)
                .encodingType(EncodingType.URL)
                .optionalObjectAttributes(OptionalObjectAttributes.RESTORE_STATUS)));
        boolean more = Objects.requireNonNullElse(page.isTruncated(), false);
        if ((page.name() == null && page.isTruncated() == null) || (more && page.nextContinuationToken() == null)) {
            throw new StorageException(
                    StorageException.Kind.REJECTED,
                    "the answer is not a whole S3 listing",
                    "Check that the endpoint is an S3 service that has ListObjectsV2.",
                    null);
        }
        List<ObjectInfo> objects = page.contents().stream()
                // Consoles create such keys to show an empty folder.
                .filter(object -> !object.key().endsWith("/"))
                .map(object -> new ObjectInfo(
                        bucket.relative(object.key()), object.size(), object.lastModified(), isArchived(object)))
                .toList();
        // SeaweedFS has real directories, and goes on listing one for minutes after its last object has gone.
        boolean listsEmptyFolders = page.sdkHttpResponse()
                .firstMatchingHeader("Server")
                .filter(server -> server.startsWith("SeaweedFS"))
                .isPresent();
        List<String> folders = new ArrayList<>();
        for (CommonPrefix folder : page.commonPrefixes()) {
            if (!listsEmptyFolders || hasObjects(folder.prefix())) {
                folders.add(bucket.relative(folder.prefix()));
            }
        }
        return new Page(new Listing(objects, folders), more ? page.nextContinuationToken() : null);
    }

    @Override
    public void delete(String key) throws StorageException {
        String name = name(key);
        try {
            call(() ->
                    client.deleteObject(request -> request.bucket(bucket.name()).key(name)));
        } catch (StorageException e) {
            if (e.kind() != StorageException.Kind.MISSING) {
                throw e;
            }
        }
    }

    @Override
    public void deleteAll(List<String> keys, Runnable onProgress) throws StorageException {
        if (!lacksBulkDelete && keys.size() > 1) {
            try {
                deleteInOneRequest(keys);
                return;
            } catch (StorageException e) {
                if (e.kind() != StorageException.Kind.REJECTED) {
                    throw e;
                }
                lacksBulkDelete = true;
            }
        }
        ObjectStore.super.deleteAll(keys, onProgress);
    }

    @Override
    public void createContainer() throws StorageException {
        call(() -> {
            try {
                client.createBucket(request -> request.bucket(bucket.name()));
            } catch (S3Exception e) {
                if (!"BucketAlreadyOwnedByYou".equals(e.awsErrorDetails().errorCode())) {
                    throw e;
                }
            }
            return true;
        });
    }

    @Override
    public Duration roundTrip() {
        return http.connections().roundTrip();
    }

    @Override
    public Location location() {
        return bucket;
    }

    @Override
    public void close() {
        client.close();
        http.close();
    }

    private PutObjectRequest.Builder request(String key, Md5 digest) throws StorageException {
        return PutObjectRequest.builder()
                .bucket(bucket.name())
                .key(name(key))
                .contentMD5(digest.base64())
                .serverSideEncryption(settings.sse() == null && settings.kmsKey() != null ? "aws:kms" : settings.sse())
                .ssekmsKeyId(settings.kmsKey())
                .overrideConfiguration(with(settings.headers()));
    }

    private void send(PutObjectRequest.Builder request, Payload bytes) throws StorageException {
        call(() -> client.putObject(
                request.build(),
                RequestBody.fromContentProvider(bytes::open, bytes.size(), "application/octet-stream")));
    }

    private void deleteInOneRequest(List<String> keys) throws StorageException {
        List<ObjectIdentifier> objects = new ArrayList<>();
        for (String key : keys) {
            objects.add(ObjectIdentifier.builder().key(name(key)).build());
        }
        DeleteObjectsResponse answer = call(() -> client.deleteObjects(request -> request.bucket(bucket.name())
                .delete(batch -> batch.objects(objects).quiet(true))));
        // The status is 200 even if every key failed.
        for (S3Error error : answer.errors()) {
            if (!"NoSuchKey".equals(error.code())) {
                int status = "AccessDenied".equals(error.code()) ? 403 : 400;
                throw S3Errors.translate(
                        status,
                        error.code(),
                        error.key() + ": " + error.message(),
                        bucket,
                        new IOException(error.toString()));
            }
        }
    }

    private boolean hasObjects(String folder) throws StorageException {
        ListObjectsV2Response first = call(() -> client.listObjectsV2(
                request -> request.bucket(bucket.name()).prefix(folder).maxKeys(1)));
        return !first.contents().isEmpty() || Objects.requireNonNullElse(first.isTruncated(), false);
    }

    /** False also where the entity tag is no MD5, or may not be read. */
    private boolean holds(String key, Md5 digest) throws StorageException {
        String name = name(key);
        try {
            String tag = call(() -> client.headObject(
                            request -> request.bucket(bucket.name()).key(name)))
                    .eTag();
            return ('"' + digest.hex() + '"').equalsIgnoreCase(tag);
        } catch (StorageException e) {
            if (e.isRetryable()) {
                throw e;
            }
            return false;
        }
    }

    private static AwsRequestOverrideConfiguration with(Map<String, Secret> headers) {
        AwsRequestOverrideConfiguration.Builder request = AwsRequestOverrideConfiguration.builder();
        headers.forEach((name, value) -> request.putHeader(name, value.reveal()));
        return request.build();
    }

    private String name(String key) throws StorageException {
        return bucket.absolute(Keys.check(key));
    }

    private <T> T call(Call<T> call) throws StorageException {
        try {
            return call.run();
        } catch (IOException | UncheckedIOException | SdkException | CredentialChain.Unavailable e) {
            throw S3Errors.translate(e, bucket);
        }
    }

    private static boolean hasStatus(StorageException error, int status) {
        return error.getCause() instanceof S3Exception answer && answer.statusCode() == status;
    }

    /** SeaweedFS serves a directory as an empty object with an empty entity tag. */
    private static boolean isDirectory(GetObjectResponse object) {
        return "\"\"".equals(object.eTag()) && Long.valueOf(0).equals(object.contentLength());
    }

    private static boolean isArchived(S3Object object) {
        RestoreStatus restore = object.restoreStatus();
        boolean restored = restore != null && restore.restoreExpiryDate() != null;
        return !restored
                && object.storageClassAsString() != null
                && ARCHIVE_CLASSES.contains(object.storageClassAsString());
    }
}
