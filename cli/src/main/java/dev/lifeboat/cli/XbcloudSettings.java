package dev.lifeboat.cli;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.operations.Xbcloud;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Network;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.storage.azure.AzureProvider;
import dev.lifeboat.core.storage.s3.S3Provider;
import dev.lifeboat.core.transfer.TransferSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What xbcloud's options mean. Each falls back to Percona's environment variables, in Percona's order. */
final class XbcloudSettings {
    private static final Pattern URL = Pattern.compile("(?s)([a-z0-9]+)://([^/]*)/?(.*)");
    private static final Pattern HEADER = Pattern.compile("\\s*([\\w.-]+)\\s*:\\s*(\\P{Cntrl}*?)\\s*");
    private static final int DEFAULT_TIMEOUT_SECONDS = 120;
    private static final int DEFAULT_MAX_BACKOFF_MILLIS = 300_000;
    private static final Duration NO_TIMEOUT = Duration.ofDays(20);

    // What --azure-development-storage assumes. Microsoft publishes the account and the key for its emulators.
    private static final String EMULATOR_ENDPOINT = "http://127.0.0.1:10000";
    private static final String EMULATOR_CONTAINER = "testcontainer";
    private static final String EMULATOR_ACCOUNT = "devstoreaccount1";
    private static final String EMULATOR_KEY =
            "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==";

    private final XbcloudArguments arguments;
    private final Map<String, String> environment;

    XbcloudSettings(XbcloudArguments arguments, Map<String, String> environment) {
        this.arguments = arguments;
        this.environment = environment;
    }

    Xbcloud.Options options(Job job) {
        refuseWhatIsMissingHere(job);
        List<String> operands = arguments.operands();
        if (operands.isEmpty()) {
            throw Failure.usage("The backup's name is missing.", "Run xbcloud --help.");
        }
        List<String> files = operands.subList(1, operands.size());
        if (!files.isEmpty() && arguments.verb().equals(Optional.of(XbcloudArguments.Verb.PUT))) {
            throw Failure.usage("put takes one name, and reads standard input.", "Quote a name that has spaces.");
        }
        Matcher url = URL.matcher(operands.get(0));
        String service = service(
                url.matches() ? url.group(1) : arguments.value("storage").orElse(""));
        String bucket = url.matches() ? url.group(2) : bucket(service);
        String name = (url.matches() ? url.group(3) : operands.get(0)).replaceFirst("/+$", "");
        return new Xbcloud.Options(storage(service, bucket), transfer(), name, files);
    }

    private static String service(String given) {
        String service = given.toLowerCase(Locale.ROOT);
        return switch (service) {
            case "s3", "google", "azure" -> service;
            case "" -> throw XbcloudArguments.unsupported("Swift, the default without --storage,");
            case "swift" -> throw XbcloudArguments.unsupported("Swift");
            default -> throw XbcloudArguments.unsupported("The storage '%s'".formatted(given));
        };
    }

    private String bucket(String service) {
        if (service.equals("azure")) {
            return azure("container-name", "CONTAINER_NAME", EMULATOR_CONTAINER)
                    .orElseThrow(() -> Failure.usage("No container is given.", "Add --azure-container-name."));
        }
        return arguments
                .value(service + "-bucket")
                .orElseThrow(() -> Failure.usage("No bucket is given.", "Add --%s-bucket.".formatted(service)));
    }

    private void refuseWhatIsMissingHere(Job job) {
        if (arguments
                .number("fifo-streams")
                .map(streams -> streams > 1)
                .orElse(arguments.value("fifo-dir").isPresent())) {
            throw XbcloudArguments.unsupported("FIFO streaming (--fifo-streams, --fifo-dir)");
        }
        if (!arguments.value("s3-api-version").orElse("4").matches("(?i)auto|4")) {
            throw Failure.usage(
                    "Only version 4 of S3's signature is supported by this xbcloud.", "Leave --s3-api-version out.");
        }
        arguments.values("http-retriable-errors").stream()
                .flatMap(list -> Stream.of(list.split(",")))
                .map(String::strip)
                .filter(status -> !status.isEmpty()
                        && !(status.matches("\\d{3}") && Network.isTransient(Integer.parseInt(status))))
                .forEach(status -> job.warn("Retrying on HTTP status %s is not supported.".formatted(status)));
    }

    private StorageSettings storage(String service, String bucket) {
        int timeout = arguments.number("timeout").orElse(DEFAULT_TIMEOUT_SECONDS);
        StorageSettings.Builder storage = (service.equals("azure") ? onAzure(bucket) : onS3(service, bucket))
                .caFile(arguments
                        .value("cacert")
                        .or(() -> Network.variable(environment, "OS_CACERT", "S3_CA_BUNDLE", "AWS_CA_BUNDLE"))
                        .map(Path::of)
                        .orElse(null))
                .insecure(arguments.isOn("insecure"))
                .stallTimeout(
                        timeout == 0 || timeout > NO_TIMEOUT.toSeconds() ? NO_TIMEOUT : Duration.ofSeconds(timeout));
        for (String text : arguments.values("header")) {
            Matcher header = HEADER.matcher(text);
            if (!header.matches()) {
                throw Failure.usage("A --header is not a name and a value.", "Write it as --header='NAME: VALUE'.");
            }
            storage.header(header.group(1), header.group(2));
        }
        return storage.build();
    }

    /** Google is reached as Percona reaches it: through its S3 interface, with HMAC keys. */
    private StorageSettings.Builder onS3(String service, String bucket) {
        boolean google = service.equals("google");
        return StorageSettings.builder(new Location.Bucket(S3Provider.INSTANCE, bucket, ""))
                .endpoint(setting(service, "endpoint", "ENDPOINT", true)
                        .orElse(google ? "https://storage.googleapis.com" : null))
                .region(setting(service, "region", "DEFAULT_REGION", true).orElse(google ? "us-central-1" : null))
                .storageClass(setting(service, "storage-class", "STORAGE_CLASS", false)
                        .orElse(null))
                .credentials(credentials(service))
                .pathStyle(google ? null : pathStyle());
    }

    /** Without a key, the credentials are found as for an {@code az://} repository. */
    private StorageSettings.Builder onAzure(String container) {
        Optional<String> account = azure("storage-account", "STORAGE_ACCOUNT", EMULATOR_ACCOUNT);
        Optional<String> endpoint = azure("endpoint", "ENDPOINT", EMULATOR_ENDPOINT)
                .map(url -> usesEmulator() ? url.replaceFirst("/+$", "") + "/" + account.orElseThrow() : url);
        return StorageSettings.builder(new Location.Bucket(AzureProvider.INSTANCE, container, ""))
                .endpoint(endpoint.orElse(null))
                .option(AzureProvider.ACCOUNT, account.orElse(null))
                .option(
                        AzureProvider.KEY,
                        azure("access-key", "ACCESS_KEY", EMULATOR_KEY).orElse(null))
                .storageClass(azure("tier-class", "STORAGE_CLASS", null).orElse(null));
    }

    private Optional<String> azure(String option, String variable, @Nullable String inEmulator) {
        return arguments
                .value("azure-" + option)
                .or(() -> Network.variable(environment, "AZURE_" + variable))
                .or(() -> Optional.ofNullable(usesEmulator() ? inEmulator : null));
    }

    private boolean usesEmulator() {
        return arguments.isOn("azure-development-storage");
    }

    private StorageSettings.@Nullable Credentials credentials(String service) {
        Optional<String> access = setting(service, "access-key", "ACCESS_KEY_ID", true);
        Optional<String> secret = setting(service, "secret-key", "SECRET_ACCESS_KEY", true);
        if (access.isEmpty() && secret.isEmpty() && service.equals("s3")) {
            return null;
        }
        if (access.isEmpty() || secret.isEmpty()) {
            throw Failure.usage(
                    "An access key and a secret key are both needed.",
                    "Give --%1$s-access-key and --%1$s-secret-key.".formatted(service));
        }
        Optional<String> token = setting(service, "session-token", "SESSION_TOKEN", service.equals("google"));
        return new StorageSettings.Credentials(
                access.get(), new Secret(secret.get()), token.map(Secret::new).orElse(null));
    }

    private @Nullable Boolean pathStyle() {
        return switch (arguments.value("s3-bucket-lookup").orElse("auto").toLowerCase(Locale.ROOT)) {
            case "auto" -> null;
            case "path" -> Boolean.TRUE;
            case "dns" -> Boolean.FALSE;
            default -> throw Failure.usage("--s3-bucket-lookup has an unknown value.", "Use auto, dns or path.");
        };
    }

    private TransferSettings transfer() {
        return TransferSettings.DEFAULTS
                .withParallel(Math.min(
                        arguments.number("parallel").orElse(TransferSettings.AUTOMATIC), TransferSettings.MAX_PARALLEL))
                .withRetries(Math.max(1, arguments.number("max-retries").orElse(TransferSettings.DEFAULTS.retries())))
                .withMaxBackoff(
                        Duration.ofMillis(arguments.number("max-backoff").orElse(DEFAULT_MAX_BACKOFF_MILLIS)));
    }

    /** The option, else for S3 the variable with {@code S3_} or {@code AWS_} before it, else if allowed the bare one. */
    private Optional<String> setting(String service, String option, String variable, boolean bare) {
        return arguments
                .value(service + "-" + option)
                .or(() -> service.equals("s3")
                        ? Network.variable(environment, "S3_" + variable, "AWS_" + variable)
                        : Optional.empty())
                .or(() -> bare ? Network.variable(environment, variable) : Optional.empty());
    }
}
