package dev.lifeboat.cli;

import dev.lifeboat.core.config.Environment;
import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.SecretSource;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Provider;
import dev.lifeboat.core.storage.azure.AzureProvider;
import dev.lifeboat.core.storage.gcs.GcsProvider;
import dev.lifeboat.core.storage.s3.S3Provider;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the repository is, how to reach it, and what its transfers may use. */
final class RepositoryMixin extends SharedOptions {
    @Option(
            names = {"-r", "--repo"},
            paramLabel = "REPO",
            order = 100,
            description =
                    "A folder, s3://BUCKET/PREFIX, gs://BUCKET/PREFIX, az://CONTAINER/PREFIX, or @NAME from the configuration (or LIFEBOAT_REPO).")
    @Nullable
    String repo;

    @Option(
            names = "--s3-endpoint",
            paramLabel = "URL",
            order = 600,
            description = "An S3-compatible service (or AWS_ENDPOINT_URL).")
    @Nullable
    String endpoint;

    @Option(
            names = "--s3-region",
            paramLabel = "REGION",
            order = 601,
            description = "The bucket's region (or AWS_REGION).")
    @Nullable
    String region;

    @Option(
            names = "--s3-path-style",
            negatable = true,
            order = 602,
            description = "Put the bucket in the path. Default: when there is an endpoint.")
    @Nullable
    Boolean pathStyle;

    @Option(
            names = "--gcs-endpoint",
            paramLabel = "URL",
            order = 603,
            description = "A regional or private endpoint of Google Cloud Storage.")
    @Nullable
    String gcsEndpoint;

    @Option(
            names = "--azure-account",
            paramLabel = "NAME",
            order = 604,
            description = "The Azure storage account (or AZURE_STORAGE_ACCOUNT).")
    @Nullable
    String azureAccount;

    @Option(
            names = "--azure-endpoint",
            paramLabel = "URL",
            order = 605,
            description = "The account's blob endpoint, if it is not in Azure's public cloud.")
    @Nullable
    String azureEndpoint;

    @Option(
            names = "--storage-class",
            paramLabel = "CLASS",
            order = 606,
            description = "The storage class or access tier of data objects.")
    @Nullable
    String storageClass;

    @Option(
            names = "--sse",
            paramLabel = "KIND",
            order = 607,
            description = "S3's own encryption: AES256, aws:kms or aws:kms:dsse.")
    @Nullable
    String sse;

    @Option(
            names = "--kms-key",
            paramLabel = "KEY",
            order = 608,
            description = "The KMS key, or Azure's encryption scope, for the provider's own encryption.")
    @Nullable
    String kmsKey;

    @Option(
            names = "--storage-ca",
            paramLabel = "FILE",
            order = 609,
            description = "PEM certificates to trust for the storage.")
    @Nullable
    Path storageCa;

    @Option(
            names = "--proxy",
            paramLabel = "URL",
            order = 610,
            description = "An HTTP proxy for the storage (or HTTPS_PROXY).")
    @Nullable
    String proxy;

    @Option(
            names = "--connect-timeout",
            paramLabel = "TIME",
            order = 611,
            description = "Limit for connecting to the storage. Default: 10s.")
    @Nullable
    Duration connectTimeout;

    @Option(
            names = "--stall-timeout",
            paramLabel = "TIME",
            order = 612,
            description = "Retry a request that moves nothing for this long. Default: 60s.")
    @Nullable
    Duration stallTimeout;

    @Option(
            names = "--retries",
            paramLabel = "N",
            order = 613,
            description = "Further attempts at a failed request. Default: 12.")
    @Nullable
    Integer retries;

    @Option(
            names = "--parallel",
            paramLabel = "N",
            order = 501,
            description = "Storage requests at once. Default: follows the throughput.")
    @Nullable
    Integer parallel;

    @Option(
            names = "--chunk-size",
            paramLabel = "SIZE",
            converter = SizeConverter.class,
            order = 502,
            description = "The size of new objects. Default: 10M.")
    @Nullable
    Long chunkSize;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            converter = SizeConverter.class,
            order = 503,
            description = "Memory for buffers. Default: 270M.")
    @Nullable
    Long memory;

    @Option(
            names = "--limit-rate",
            paramLabel = "SIZE",
            converter = SizeConverter.class,
            order = 504,
            description = "Most bytes a second to or from the storage.")
    @Nullable
    Long limitRate;

    /** Includes what the command's {@link WritingMixin} and {@link IdentityMixin} say. */
    RepositorySettings settings(Job job) {
        Settings all = settings();
        RepositorySettings repository = all.repository(environment(), job);
        return commandHas(IdentityMixin.class) ? repository.withIdentities(all.identities()) : repository;
    }

    /** The settings of a second repository. It shares the first one's only if the same kind of service holds both. */
    Settings beside(String spelling) {
        Settings first = settings();
        Settings second = at(spelling, first);
        if (spelling.startsWith("@")) {
            return Settings.NONE
                    .with(Setting.STORAGE_CLASS, storageClass)
                    .with(Setting.SSE, sse)
                    .with(Setting.KMS_KEY, kmsKey)
                    .over(second);
        }
        return provider(first).equals(provider(second))
                ? second
                : flags().over(at(spelling, first.without(Group.REPOSITORIES)));
    }

    /** The source of a copy. How to store objects is said for {@code target}, in words that another provider may refuse. */
    RepositorySettings sourceFor(Settings target, Job job) {
        Settings source = settings();
        if (!provider(source).equals(provider(target))) {
            source = source.with(Setting.STORAGE_CLASS, null)
                    .with(Setting.SSE, sse == null ? source.get(Setting.SSE).orElse(null) : null)
                    .with(
                            Setting.KMS_KEY,
                            kmsKey == null ? source.get(Setting.KMS_KEY).orElse(null) : null);
        }
        return source.repository(environment(), job);
    }

    /** For a command that can do without a repository. */
    boolean isGiven() {
        return settings().get(Setting.LOCATION).isPresent();
    }

    @Override
    Settings over(Settings lower) {
        if (parallel != null && parallel < 1) {
            throw Failure.usage(
                    "Cannot run %d requests at once.".formatted(parallel),
                    "Give --parallel 1 or more, or leave it out.");
        }
        Settings located = Optional.ofNullable(repo)
                .or(() -> Environment.variable(environment(), "LIFEBOAT_REPO"))
                .map(spelling -> at(spelling, lower))
                .orElse(lower);
        return flags().over(located);
    }

    private Settings flags() {
        return Settings.NONE
                .with(Setting.textOf(S3Provider.ENDPOINT), endpoint)
                .with(Setting.textOf(S3Provider.REGION), region)
                .with(Setting.S3_PATH_STYLE, pathStyle)
                .with(Setting.textOf(GcsProvider.ENDPOINT), gcsEndpoint)
                .with(Setting.textOf(AzureProvider.ACCOUNT), azureAccount)
                .with(Setting.textOf(AzureProvider.ENDPOINT), azureEndpoint)
                .with(Setting.STORAGE_CLASS, storageClass)
                .with(Setting.SSE, sse)
                .with(Setting.KMS_KEY, kmsKey)
                .with(Setting.STORAGE_CA, storageCa)
                .with(Setting.PROXY, proxy == null ? null : new SecretSource.Given(new Secret(proxy)))
                .with(Setting.CONNECT_TIMEOUT, connectTimeout)
                .with(Setting.STALL_TIMEOUT, stallTimeout)
                .with(Setting.RETRIES, retries)
                .with(Setting.PARALLEL, parallel)
                .with(Setting.CHUNK_SIZE, chunkSize)
                .with(Setting.MEMORY, memory)
                .with(Setting.LIMIT_RATE, limitRate);
    }

    /** A location changes only the place. A named repository brings its own endpoint and keys, and inherits none. */
    private Settings at(String spelling, Settings lower) {
        return spelling.startsWith("@")
                ? profile()
                        .config()
                        .entry(Group.REPOSITORIES, spelling.substring(1))
                        .over(lower.without(Group.REPOSITORIES))
                : lower.with(Setting.LOCATION, Location.parse(spelling));
    }

    private static Optional<Provider> provider(Settings settings) {
        return settings.get(Setting.LOCATION).flatMap(Location::cloud);
    }
}
