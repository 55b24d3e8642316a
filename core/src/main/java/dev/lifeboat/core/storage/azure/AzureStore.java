package dev.lifeboat.core.storage.azure;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.policy.AddHeadersFromContextPolicy;
import com.azure.core.http.rest.PagedResponse;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.models.AccessTier;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobListDetails;
import com.azure.storage.blob.models.BlobRange;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.DownloadRetryOptions;
import com.azure.storage.blob.models.ListBlobsOptions;
import com.azure.storage.blob.options.BlockBlobSimpleUploadOptions;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.storage.ConditionalPut;
import dev.lifeboat.core.storage.Keys;
import dev.lifeboat.core.storage.Listing;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.ObjectStore;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.StorageException.Kind;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.storage.Tier;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A prefix in an Azure container. Every object is a block blob, stored by one Put Blob with {@code Content-MD5}. */
final class AzureStore implements ObjectStore {
    private static final List<AccessTier> TIERS =
            List.of(AccessTier.HOT, AccessTier.COOL, AccessTier.COLD, AccessTier.ARCHIVE);

    /** Answers that only a blob which exists can cause, and that may come before its existence is named. */
    private static final Set<String> CANNOT_REPLACE =
            Set.of("BlobImmutableDueToPolicy", "BlobImmutableDueToLegalHold", "UnauthorizedBlobOverwrite");

    /** Azure would store these under another name: it drops a part's last dot, and takes a backslash for a slash. */
    private static final Pattern ALTERED_NAME = Pattern.compile("\\\\|\\.(/|\\z)");

    private static final String DIRECTORY_MARK = "hdi_isfolder";

    private final Location.Bucket bucket;
    private final @Nullable AccessTier dataTier;
    private final Context withHeaders;
    private final AzureHttpClient http;
    private final TokenServiceWatch tokenService;
    private final BlobContainerClient client;
    private volatile boolean signedIn;

    private AzureStore(Location.Bucket bucket, StorageSettings settings, Map<String, String> environment) {
        this.bucket = bucket;
        this.dataTier = settings.storageClass() == null ? null : tier(settings.storageClass());
        HttpHeaders headers = new HttpHeaders();
        settings.headers().forEach((name, value) -> headers.set(HttpHeaderName.fromString(name), value.reveal()));
        this.withHeaders = new Context(AddHeadersFromContextPolicy.AZURE_REQUEST_HTTP_HEADERS_KEY, headers);
        AzureClients clients = new AzureClients(settings, environment);
        this.http = clients.http();
        this.tokenService = clients.tokenService();
        this.client = clients.client(bucket.name());
    }

    static ObjectStore open(Location.Bucket bucket, StorageSettings settings, Map<String, String> environment) {
        if (settings.sse() != null) {
            throw Failure.usage(
                    "%s applies to S3 only.".formatted(Option.SSE),
                    "Azure encrypts every blob. Name an encryption scope with %s.".formatted(Option.KMS_KEY));
        }
        if (!bucket.name().matches("(?=.{3,63}$)[a-z0-9]+(-[a-z0-9]+)*")) {
            throw Failure.usage(
                    "'%s' is not the name of an Azure container.".formatted(bucket.name()),
                    "It is 3 to 63 lower-case letters, digits and single hyphens. The account goes in %s."
                            .formatted(Option.AZURE_ACCOUNT));
        }
        try {
            return new AzureStore(bucket, settings, environment);
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw Failure.usage("Cannot set up the Azure client: " + e.getMessage(), "Check the AZURE_ variables.")
                    .because(e);
        }
    }

    @Override
    public void put(String key, Payload bytes, Md5 digest, Tier tier) throws StorageException {
        new ConditionalPut() {
            @Override
            public void send(boolean onlyIfAbsent) throws StorageException {
                upload(key, bytes, digest, tier, onlyIfAbsent);
            }

            @Override
            public Optional<String> storedMd5() throws StorageException {
                return header(key, "Content-MD5");
            }
        }.run(digest);
    }

    @Override
    public void putIfAbsent(String key, Payload bytes, Md5 digest) throws StorageException {
        upload(key, bytes, digest, Tier.METADATA, true);
    }

    @Override
    public void get(String key, OutputStream sink) throws StorageException {
        download(key, null, sink);
    }

    @Override
    public void getRange(String key, long offset, long length, OutputStream sink) throws StorageException {
        download(key, new BlobRange(offset, length), sink);
    }

    @Override
    public Page list(String prefix, boolean shallow, @Nullable String pageToken) throws StorageException {
        PagedResponse<BlobItem> page = page(prefix, shallow, pageToken);
        List<ObjectInfo> objects = new ArrayList<>();
        List<String> folders = new ArrayList<>();
        for (BlobItem blob : page.getValue()) {
            String key = bucket.relative(blob.getName());
            if (blob.isPrefix()) {
                folders.add(key);
            } else if (!blob.getName().endsWith("/") && !isDirectory(blob)) {
                objects.add(new ObjectInfo(
                        key,
                        blob.getProperties().getContentLength(),
                        blob.getProperties().getLastModified().toInstant(),
                        AccessTier.ARCHIVE.equals(blob.getProperties().getAccessTier())));
            }
        }
        // A hierarchical namespace puts the slash before all other characters.
        objects.sort(Comparator.comparing(ObjectInfo::key, Keys.ORDER));
        folders.sort(Keys.ORDER);
        return new Page(new Listing(objects, folders), nextToken(page));
    }

    @Override
    public void delete(String key) throws StorageException {
        BlobClient blob = blob(key);
        callUnless("BlobNotFound", () -> blob.deleteWithResponse(null, null, null, Context.NONE));
    }

    /** In a hierarchical namespace, directories outlast their blobs and would be listed as backups. */
    @Override
    public void clearLeftovers(String folder) throws StorageException {
        String top = folder.replaceFirst("/$", "");
        if (!header(top, "x-ms-meta-" + DIRECTORY_MARK).equals(Optional.of("true"))) {
            return;
        }
        List<String> directories = new ArrayList<>(List.of(top));
        String next = null;
        do {
            PagedResponse<BlobItem> page = page(folder, false, next);
            page.getValue().stream()
                    .filter(AzureStore::isDirectory)
                    .map(blob -> bucket.relative(blob.getName()))
                    .forEach(directories::add);
            next = nextToken(page);
        } while (next != null);
        directories.sort(Keys.ORDER.reversed());
        for (String directory : directories) {
            try {
                delete(directory);
            } catch (StorageException e) {
                if (!AzureErrors.code(e).equals("DirectoryIsNotEmpty")) {
                    throw e;
                }
            }
        }
    }

    @Override
    public void createContainer() throws StorageException {
        callUnless("ContainerAlreadyExists", () -> client.createWithResponse(null, null, null, Context.NONE));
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
        http.close();
    }

    private void upload(String key, Payload bytes, Md5 digest, Tier tier, boolean onlyIfAbsent)
            throws StorageException {
        BlobClient blob = blob(key);
        if (ALTERED_NAME.matcher(bucket.absolute(key)).find()) {
            throw new StorageException(
                    Kind.REJECTED,
                    "Azure cannot keep this name",
                    "Use a name with no backslash, and no part that ends with a dot.",
                    null);
        }
        BlockBlobSimpleUploadOptions options = new BlockBlobSimpleUploadOptions(
                        BinaryData.fromStream(bytes.open(), bytes.size()))
                .setContentMd5(HexFormat.of().parseHex(digest.hex()))
                .setTier(tier == Tier.DATA ? dataTier : null)
                .setRequestConditions(new BlobRequestConditions().setIfNoneMatch(onlyIfAbsent ? "*" : null));
        try {
            call(() -> blob.getBlockBlobClient()
                    .uploadWithResponse(options, null, withHeaders.addData(AzureHttpClient.BODY, bytes)));
        } catch (StorageException e) {
            throw onlyIfAbsent && CANNOT_REPLACE.contains(AzureErrors.code(e)) ? StorageException.exists(e) : e;
        }
    }

    private void download(String key, @Nullable BlobRange range, OutputStream sink) throws StorageException {
        BlobClient blob = blob(key);
        DownloadRetryOptions once = new DownloadRetryOptions().setMaxRetryRequests(0);
        callUnless(
                "InvalidRange",
                () -> blob.downloadStreamWithResponse(sink, range, once, null, false, null, withHeaders));
    }

    private PagedResponse<BlobItem> page(String prefix, boolean shallow, @Nullable String token)
            throws StorageException {
        ListBlobsOptions options = new ListBlobsOptions()
                .setPrefix(bucket.absolute(Keys.checkPrefix(prefix)))
                .setMaxResultsPerPage(1000)
                .setDetails(new BlobListDetails().setRetrieveMetadata(true));
        return call(() -> (shallow ? client.listBlobsByHierarchy("/", options, null) : client.listBlobs(options, null))
                .iterableByPage(token)
                .iterator()
                .next());
    }

    /** One of a blob's properties; empty also if there is no such blob. */
    private Optional<String> header(String key, String name) throws StorageException {
        BlobClient blob = blob(key);
        return callUnless("BlobNotFound", () -> blob.getPropertiesWithResponse(null, null, withHeaders))
                .map(answer -> answer.getHeaders().getValue(HttpHeaderName.fromString(name)));
    }

    private BlobClient blob(String key) throws StorageException {
        return client.getBlobClient(bucket.absolute(Keys.check(key)));
    }

    /** Empty if the service answers with the error code {@code harmless}. */
    private <T> Optional<T> callUnless(String harmless, Supplier<T> request) throws StorageException {
        try {
            return Optional.of(call(request));
        } catch (StorageException e) {
            if (!AzureErrors.code(e).equals(harmless)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private <T> T call(Supplier<T> request) throws StorageException {
        try {
            T result = request.get();
            signedIn = true;
            return result;
        } catch (RuntimeException e) {
            throw AzureErrors.translate(e, bucket, signedIn || tokenService.isDown());
        }
    }

    private static @Nullable String nextToken(PagedResponse<BlobItem> page) {
        String token = page.getContinuationToken();
        return token == null || token.isEmpty() ? null : token;
    }

    private static boolean isDirectory(BlobItem blob) {
        return blob.getMetadata() != null && "true".equals(blob.getMetadata().get(DIRECTORY_MARK));
    }

    private static AccessTier tier(String name) {
        return TIERS.stream()
                .filter(tier -> tier.toString().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> Failure.usage(
                        "'%s' is not an access tier of Azure.".formatted(name), "Use Hot, Cool, Cold or Archive."));
    }
}
