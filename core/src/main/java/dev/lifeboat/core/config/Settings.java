package dev.lifeboat.core.config;

import dev.lifeboat.core.catalog.RowFilter;
import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.repository.Compression;
import dev.lifeboat.core.repository.Identity;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Provider;
import dev.lifeboat.core.storage.ProviderOption;
import dev.lifeboat.core.storage.StorageSettings;
import dev.lifeboat.core.transfer.TransferSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Values for some {@link Setting}s: an entry of the file, or flags. Layers combine with {@link #over}. Immutable. */
public final class Settings {
    public static final Settings NONE = new Settings(Map.of());

    private final Map<Setting<?>, Object> values;

    private Settings(Map<Setting<?>, Object> values) {
        this.values = Map.copyOf(values);
    }

    @SuppressWarnings("unchecked") // with() lets in only a T.
    public <T> Optional<T> get(Setting<T> setting) {
        return Optional.ofNullable((T) values.get(setting));
    }

    public <T> List<T> list(Setting<List<T>> setting) {
        return get(setting).orElse(List.of());
    }

    /** Null unsets it. */
    public <T> Settings with(Setting<T> setting, @Nullable T value) {
        Map<Setting<?>, Object> changed = new HashMap<>(values);
        changed.compute(setting, (key, old) -> value);
        return new Settings(changed);
    }

    /** These values, and those of {@code lower} wherever these are unset. */
    public Settings over(Settings lower) {
        Map<Setting<?>, Object> merged = new HashMap<>(lower.values);
        merged.putAll(values);
        return new Settings(merged);
    }

    /** Without what an entry of the group would set. */
    public Settings without(Group group) {
        Map<Setting<?>, Object> rest = new HashMap<>(values);
        Setting.of(group).forEach(rest::remove);
        return new Settings(rest);
    }

    /** With each secret of the group replaced by what {@code change} makes of its key and its source. */
    public Settings mapSecrets(Group group, BiFunction<String, SecretSource, SecretSource> change) {
        Map<Setting<?>, Object> changed = new HashMap<>(values);
        for (Setting<?> setting : Setting.of(group)) {
            if (values.get(setting) instanceof SecretSource source) {
                changed.put(setting, change.apply(setting.key(), source));
            }
        }
        return new Settings(changed);
    }

    public Selection selection() {
        return Selection.of(list(Setting.DATABASES), list(Setting.TABLES), list(Setting.EXCLUDE))
                .with(rowFilter());
    }

    public RowFilter rowFilter() {
        return RowFilter.of(get(Setting.SCHEMA_ONLY).orElse(false), list(Setting.NO_ROWS), list(Setting.WHERE));
    }

    /** Refuses a profile that lists hosts, of which none was chosen. */
    public Settings ofOneHost() {
        List<ListedHost> hosts = list(Setting.HOSTS);
        if (!hosts.isEmpty()) {
            throw Failure.usage(
                    "The profile serves %s, and this command takes one.".formatted(Units.count(hosts.size(), "host")),
                    "Choose it with %1$s NAME/%2$s or %1$s NAME/0. `lifeboat status` watches them all."
                            .formatted(Option.PROFILE, hosts.get(0)));
        }
        return this;
    }

    /** The way to the storage alone, which the hosts of a profile have in common. */
    public Settings storageOnly() {
        return without(Group.SERVERS)
                .without(Group.PROFILES)
                .with(Setting.RETRIES, get(Setting.RETRIES).orElse(null));
    }

    /** The series for a backup of {@code chosen}. One of other tables than the profile's must not displace its backups. */
    public Optional<String> seriesFor(Selection chosen) {
        return get(Setting.SERIES).filter(series -> chosen.equals(selection()));
    }

    public Retention retention() {
        return new Retention(
                get(Setting.KEEP_LAST).orElse(0),
                get(Setting.KEEP_DAILY).orElse(0),
                get(Setting.KEEP_WEEKLY).orElse(0),
                get(Setting.KEEP_MONTHLY).orElse(0),
                get(Setting.KEEP_YEARLY).orElse(0));
    }

    public TransferSettings transfer() {
        TransferSettings defaults = TransferSettings.DEFAULTS;
        return get(Setting.RETRIES)
                .map(defaults::withRetries)
                .orElse(defaults)
                .withParallel(get(Setting.PARALLEL).orElse(defaults.parallel()))
                .withChunkSize(get(Setting.CHUNK_SIZE).orElse((long) defaults.chunkSize()))
                .withMemory(get(Setting.MEMORY).orElse(defaults.memory()))
                .withLimitRate(get(Setting.LIMIT_RATE).orElse(defaults.limitRate()));
    }

    /** Without identities: a host that only writes backups shares the profile but has no such file. */
    public RepositorySettings repository(Map<String, String> environment, Job job) {
        boolean inTheClear = get(Setting.NO_ENCRYPT).orElse(false)
                && list(Setting.RECIPIENTS).isEmpty();
        return new RepositorySettings(
                storage(environment, job),
                transfer(),
                get(Setting.COMPRESS).orElse(Compression.DEFAULT),
                list(Setting.RECIPIENTS),
                List.of(),
                inTheClear ? Set.of(RepositorySettings.Consent.NO_ENCRYPT) : Set.of());
    }

    /** The way to a saved server, for a caller that cannot ask for a password. */
    public ServerSettings server(Map<String, String> environment, Job job) {
        return Connections.resolveNamed(NONE, this, environment, () -> new Secret(""), job);
    }

    public List<Identity> identities() {
        return list(Setting.IDENTITY).stream()
                .flatMap(file -> Identity.read(file).stream())
                .toList();
    }

    /** Where the backups lie. */
    public Location location() {
        Location location = ofOneHost()
                .get(Setting.LOCATION)
                .orElseThrow(() -> Failure.usage(
                        "No repository was given.",
                        "Name a folder or one of %s with -r or LIFEBOAT_REPO, or use a %s that has one."
                                .formatted(Provider.spellings(), Option.PROFILE)));
        return get(Setting.HOST_FOLDER).map(location::below).orElse(location);
    }

    /** Fetches the secrets that the storage needs. */
    public StorageSettings storage(Map<String, String> environment, Job job) {
        Location location = location();
        StorageSettings.Builder storage = StorageSettings.builder(location);
        location.cloud().ifPresent(provider -> configure(storage, provider, environment, job));
        return storage.pathStyle(get(Setting.S3_PATH_STYLE).orElse(null))
                .storageClass(get(Setting.STORAGE_CLASS).orElse(null))
                .sse(get(Setting.SSE).orElse(null))
                .kmsKey(get(Setting.KMS_KEY).orElse(null))
                .caFile(get(Setting.STORAGE_CA).orElse(null))
                .proxy(secret(Setting.PROXY, environment, job)
                        .map(Secret::reveal)
                        .orElse(null))
                .connectTimeout(get(Setting.CONNECT_TIMEOUT).orElse(null))
                .stallTimeout(get(Setting.STALL_TIMEOUT).orElse(null))
                .build();
    }

    public Optional<Secret> secret(Setting<SecretSource> setting, Map<String, String> environment, Job job) {
        return get(setting).map(source -> source.fetch(environment, job));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Settings settings && values.equals(settings.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    @Override
    public String toString() {
        return values.toString();
    }

    private void configure(
            StorageSettings.Builder storage, Provider provider, Map<String, String> environment, Job job) {
        Map<ProviderOption, String> values = new HashMap<>();
        for (ProviderOption option : provider.options()) {
            switch (option.type()) {
                case ENDPOINT -> storage.endpoint(get(Setting.textOf(option)).orElse(null));
                case TEXT -> get(Setting.textOf(option)).ifPresent(text -> values.put(option, text));
                case SECRET ->
                    secret(Setting.secretOf(option), environment, job)
                            .ifPresent(secret -> values.put(option, secret.reveal()));
            }
        }
        provider.configure(storage, values, environment);
    }
}
