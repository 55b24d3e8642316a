package dev.lifeboat.core.config;

import static dev.lifeboat.core.config.Group.PROFILES;
import static dev.lifeboat.core.config.Group.REPOSITORIES;
import static dev.lifeboat.core.config.Group.SERVERS;

import dev.lifeboat.core.catalog.RowFilter;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.physical.PhysicalMethod;
import dev.lifeboat.core.repository.Compression;
import dev.lifeboat.core.repository.Recipient;
import dev.lifeboat.core.server.Tls;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Provider;
import dev.lifeboat.core.storage.ProviderOption;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.transfer.TransferSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** One key of the configuration file, and the type of its value. Where a flag does the same, they share a name. */
public final class Setting<T> {
    public static final int MAX_THREADS = 256;

    private static final List<Setting<?>> ALL = new ArrayList<>();
    private static final TransferSettings LIMITS = TransferSettings.DEFAULTS;

    public static final Setting<String> HOST = text(SERVERS, "host");
    public static final Setting<Integer> PORT = number(SERVERS, "port", 1, 65_535);
    public static final Setting<Path> SOCKET = path(SERVERS, "socket");
    public static final Setting<String> USER = text(SERVERS, "user");
    public static final Setting<SecretSource> PASSWORD = define(SERVERS, "password", Secrets::readIndirect);
    public static final Setting<SecretSource> TOKEN = define(SERVERS, "token", Secrets::readIndirect);
    public static final Setting<Tls.Mode> SSL_MODE = parsed(SERVERS, "ssl-mode", Tls.Mode::parse);
    public static final Setting<Path> SSL_CA = path(SERVERS, "ssl-ca");
    public static final Setting<Path> SSL_CERT = path(SERVERS, "ssl-cert");
    public static final Setting<Path> SSL_KEY = path(SERVERS, "ssl-key");
    public static final Setting<Boolean> GET_SERVER_PUBLIC_KEY = flag(SERVERS, "get-server-public-key");
    public static final Setting<Path> SERVER_PUBLIC_KEY_PATH = path(SERVERS, "server-public-key-path");
    public static final Setting<Path> DEFAULTS_FILE = path(SERVERS, "defaults-file");
    public static final Setting<Path> DEFAULTS_EXTRA_FILE = path(SERVERS, "defaults-extra-file");
    public static final Setting<Boolean> NO_DEFAULTS = flag(SERVERS, "no-defaults");
    public static final Setting<String> PROTOCOL = text(SERVERS, "protocol");
    public static final Setting<Boolean> PROTOCOL_COMPRESSION = flag(SERVERS, "protocol-compression");
    public static final Setting<String> LOGIN_PATH = text(SERVERS, "login-path");

    public static final Setting<Location> LOCATION = define(REPOSITORIES, "location", Setting::location);
    public static final Setting<Boolean> S3_PATH_STYLE = flag(REPOSITORIES, "s3-path-style");
    public static final Setting<String> STORAGE_CLASS = text(REPOSITORIES, "storage-class");
    public static final Setting<String> SSE = text(REPOSITORIES, "sse");
    public static final Setting<String> KMS_KEY = text(REPOSITORIES, "kms-key");
    public static final Setting<Path> STORAGE_CA = path(REPOSITORIES, "storage-ca");
    public static final Setting<SecretSource> PROXY = url(REPOSITORIES, "proxy");
    public static final Setting<Duration> CONNECT_TIMEOUT = duration(REPOSITORIES, "connect-timeout");
    public static final Setting<Duration> STALL_TIMEOUT = duration(REPOSITORIES, "stall-timeout");

    private static final Map<ProviderOption, Setting<String>> PROVIDER_TEXTS = new HashMap<>();
    private static final Map<ProviderOption, Setting<SecretSource>> PROVIDER_SECRETS = new HashMap<>();

    static {
        Provider.all().forEach(provider -> provider.options().forEach(Setting::defineFor));
    }

    public static final Setting<String> SERVER = text(PROFILES, "server");
    public static final Setting<List<ListedHost>> HOSTS = define(PROFILES, "hosts", ListedHost::read);

    /** No key of the file. Once a host of {@link #HOSTS} is chosen, its backups lie in this folder of any location. */
    public static final Setting<String> HOST_FOLDER =
            define(PROFILES, "host-folder", (section, key) -> Optional.empty());

    public static final Setting<String> REPOSITORY = text(PROFILES, "repository");
    public static final Setting<String> SERIES = checked(PROFILES, "series", series -> {
        if (series.isBlank()) {
            throw Failure.usage("The name is empty.", "Name the series, or remove the line to use the profile's name.");
        }
    });
    public static final Setting<List<String>> DATABASES =
            texts("databases", name -> Selection.of(List.of(name), List.of(), List.of()));
    public static final Setting<List<String>> TABLES =
            texts("tables", name -> Selection.of(List.of(), List.of(name), List.of()));
    public static final Setting<List<String>> EXCLUDE =
            texts("exclude", name -> Selection.of(List.of(), List.of(), List.of(name)));
    public static final Setting<Boolean> SCHEMA_ONLY = flag(PROFILES, "schema-only");
    public static final Setting<List<String>> NO_ROWS =
            texts("no-rows", name -> RowFilter.of(false, List.of(name), List.of()));
    public static final Setting<List<String>> WHERE =
            texts("where", where -> RowFilter.of(false, List.of(), List.of(where)));
    public static final Setting<Boolean> INCREMENTAL = flag(PROFILES, "incremental");
    public static final Setting<Duration> FULL_EVERY = duration(PROFILES, "full-every");
    public static final Setting<Path> INCREMENT_KEY = path(PROFILES, "increment-key");
    public static final Setting<String> BEFORE = text(PROFILES, "before");
    public static final Setting<String> AFTER = text(PROFILES, "after");
    public static final Setting<Boolean> USERS = flag(PROFILES, "users");
    public static final Setting<Duration> MAX_DURATION = duration(PROFILES, "max-duration");
    public static final Setting<Duration> MAX_LAG = duration(PROFILES, "max-lag");
    public static final Setting<Duration> LOCK_WAIT = duration(PROFILES, "lock-wait");
    public static final Setting<Boolean> PHYSICAL = flag(PROFILES, "physical");
    public static final Setting<PhysicalMethod.Choice> METHOD =
            parsed(PROFILES, "method", PhysicalMethod.Choice::parse);
    public static final Setting<Path> SERVER_BIN = path(PROFILES, "server-bin");
    public static final Setting<Compression> COMPRESS = parsed(PROFILES, "compress", Compression::parse);
    public static final Setting<List<Recipient>> RECIPIENTS =
            define(PROFILES, "recipients", (section, key) -> section.list(key, Recipient::new));
    public static final Setting<Boolean> NO_ENCRYPT = flag(PROFILES, "no-encrypt");
    public static final Setting<List<Path>> IDENTITY =
            define(PROFILES, "identity", (section, key) -> section.list(key, section::resolve));
    public static final Setting<Integer> THREADS = number(PROFILES, "threads", 1, MAX_THREADS);
    public static final Setting<Integer> PARALLEL = number(PROFILES, "parallel", 1, TransferSettings.MAX_PARALLEL);
    public static final Setting<Long> CHUNK_SIZE = size("chunk-size", LIMITS::withChunkSize);
    public static final Setting<Long> MEMORY = size("memory", LIMITS::withMemory);
    public static final Setting<Long> LIMIT_RATE = size("limit-rate", LIMITS::withLimitRate);
    public static final Setting<Integer> RETRIES = count("retries");
    public static final Setting<Integer> KEEP_LAST = count("keep-last");
    public static final Setting<Integer> KEEP_DAILY = count("keep-daily");
    public static final Setting<Integer> KEEP_WEEKLY = count("keep-weekly");
    public static final Setting<Integer> KEEP_MONTHLY = count("keep-monthly");
    public static final Setting<Integer> KEEP_YEARLY = count("keep-yearly");
    public static final Setting<Duration> KEEP_BINLOGS = duration(PROFILES, "keep-binlogs");
    public static final Setting<String> COPY_TO = text(PROFILES, "copy-to");
    public static final Setting<List<String>> ASSERTIONS = texts("assert", sql -> {});
    public static final Setting<Path> WORK_DIR = path(PROFILES, "work-dir");
    public static final Setting<List<String>> SERVER_OPTIONS = texts("server-options", option -> {});
    public static final Setting<Duration> MAX_AGE = duration(PROFILES, "max-age");
    public static final Setting<Duration> MAX_DRILL_AGE = duration(PROFILES, "max-drill-age");
    public static final Setting<Duration> MAX_BINLOG_AGE = duration(PROFILES, "max-binlog-age");
    public static final Setting<Path> METRICS_FILE = path(PROFILES, "metrics-file");
    public static final Setting<SecretSource> WEBHOOK = url(PROFILES, "webhook");
    public static final Setting<WebhookOn> WEBHOOK_ON = parsed(PROFILES, "webhook-on", WebhookOn::parse);

    private final Group group;
    private final String key;
    private final BiFunction<Section, String, Optional<T>> reader;

    private Setting(Group group, String key, BiFunction<Section, String, Optional<T>> reader) {
        this.group = group;
        this.key = key;
        this.reader = reader;
    }

    /** The setting of a provider's option that is not a secret. */
    public static Setting<String> textOf(ProviderOption option) {
        return Objects.requireNonNull(PROVIDER_TEXTS.get(option));
    }

    public static Setting<SecretSource> secretOf(ProviderOption option) {
        return Objects.requireNonNull(PROVIDER_SECRETS.get(option));
    }

    public static Setting<?> of(ProviderOption option) {
        return option.type() == ProviderOption.Type.SECRET ? secretOf(option) : textOf(option);
    }

    public String key() {
        return key;
    }

    @Override
    public String toString() {
        return key;
    }

    static List<Setting<?>> of(Group group) {
        return ALL.stream().filter(setting -> setting.group == group).toList();
    }

    Settings readInto(Settings settings, Section section) {
        return settings.with(this, reader.apply(section, key).orElse(null));
    }

    /** Adds the TOML value that reads back as this setting's value, if it has one. */
    void write(Settings settings, Map<String, Object> values) {
        settings.get(this).ifPresent(value -> {
            if (value instanceof SecretSource source) {
                Secrets.write(key, source, values);
            } else {
                values.put(
                        key,
                        value instanceof List<?> items
                                ? items.stream().map(Setting::toml).toList()
                                : toml(value));
            }
        });
    }

    private static Object toml(Object value) {
        if (value instanceof Path path) {
            return path.toAbsolutePath().toString();
        }
        if (value instanceof Duration time) {
            boolean hours = !time.isZero() && time.equals(Duration.ofHours(time.toHours()));
            return hours
                    ? time.toHours() + "h"
                    : time.toMillisPart() == 0 ? time.toSeconds() + "s" : time.toMillis() + "ms";
        }
        return value instanceof Number || value instanceof Boolean ? value : value.toString();
    }

    private static <T> Setting<T> define(Group group, String key, BiFunction<Section, String, Optional<T>> reader) {
        Setting<T> setting = new Setting<>(group, key, reader);
        ALL.add(setting);
        return setting;
    }

    private static void defineFor(ProviderOption option) {
        String key = option.key();
        switch (option.type()) {
            case ENDPOINT -> PROVIDER_TEXTS.put(option, checked(REPOSITORIES, key, StorageSettings::parseEndpoint));
            case TEXT -> PROVIDER_TEXTS.put(option, text(REPOSITORIES, key));
            case SECRET -> PROVIDER_SECRETS.put(option, define(REPOSITORIES, key, Secrets::readIndirect));
        }
    }

    private static Setting<String> text(Group group, String key) {
        return define(group, key, Section::text);
    }

    private static Setting<Boolean> flag(Group group, String key) {
        return define(group, key, Section::flag);
    }

    private static Setting<Path> path(Group group, String key) {
        return define(group, key, Section::path);
    }

    private static Setting<Integer> number(Group group, String key, int least, int most) {
        return define(group, key, (section, name) -> section.number(name, least, most));
    }

    private static Setting<Integer> count(String key) {
        return number(PROFILES, key, 0, 1_000_000);
    }

    private static <T> Setting<T> parsed(Group group, String key, Function<String, T> parser) {
        return define(group, key, (section, name) -> section.parsed(name, parser));
    }

    private static Setting<Duration> duration(Group group, String key) {
        return parsed(group, key, Units::parseDuration);
    }

    private static Setting<Long> size(String key, Consumer<Long> check) {
        return parsed(PROFILES, key, text -> after(check, Units.parseSize(text)));
    }

    private static Setting<String> checked(Group group, String key, Consumer<String> check) {
        return parsed(group, key, text -> after(check, text));
    }

    private static Setting<List<String>> texts(String key, Consumer<String> check) {
        return define(PROFILES, key, (section, name) -> section.list(name, text -> after(check, text)));
    }

    /** A URL may stand in the file, or be kept elsewhere if it holds a token. */
    private static Setting<SecretSource> url(Group group, String key) {
        return define(group, key, Secrets::readAnywhere);
    }

    private static Optional<Location> location(Section section, String key) {
        return section.parsed(
                key,
                text -> Location.parse(text) instanceof Location.Bucket bucket
                        ? bucket
                        : new Location.Folder(section.resolve(text)));
    }

    private static <T> T after(Consumer<T> check, T value) {
        check.accept(value);
        return value;
    }
}
