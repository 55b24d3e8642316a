package dev.lifeboat.core.server.environment;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.repository.BackupReader;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.server.Session;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a server is besides its data and its accounts. It comes from a backup, so nothing in it is trusted: see {@link
 * KnownSettings} for what may reach a server.
 *
 * @param settings those that differ from the defaults, without secrets
 * @param values what each of the {@link KnownSettings} stood at, whether or not that is its default
 * @param secrets the names of the changed settings whose values are secret
 * @param plugins the active ones that are not always there, each with its library; empty for one that is built in
 * @param components the URNs of MySQL's components
 * @param keys whether it has a source of keys for encrypted tables
 * @param systemZone null if it is unknown
 * @param namedZones null if they are unknown
 * @param unread the parts that are unknown, in words
 */
public record ServerEnvironment(
        String version,
        List<ChangedSetting> settings,
        Map<String, String> values,
        List<String> secrets,
        Map<String, String> plugins,
        List<String> components,
        boolean keys,
        @Nullable SystemZone systemZone,
        @Nullable NamedZones namedZones,
        List<String> unread) {

    /** For a backup of release 1.0.0, or one that came through a pipe. */
    public static final ServerEnvironment UNKNOWN = new ServerEnvironment(
            "",
            List.of(),
            Map.of(),
            List.of(),
            Map.of(),
            List.of(),
            false,
            null,
            null,
            List.of("settings", "plugins", "time zones"));

    /** {@code setAtRunTime} means that no option set it, so that there may be no option of this name. */
    public record ChangedSetting(String name, String value, boolean setAtRunTime) {}

    /** What the last piece of any backup's index has. */
    private record LastPiece(@Nullable ServerEnvironment environment) {}

    public ServerEnvironment {
        requireNonNull(version);
        settings = List.copyOf(settings);
        values = Collections.unmodifiableMap(new TreeMap<>(values));
        secrets = List.copyOf(secrets);
        plugins = Collections.unmodifiableMap(new TreeMap<>(plugins));
        components = List.copyOf(components);
        unread = List.copyOf(unread);
    }

    /** Reads as much as the account may. */
    public static ServerEnvironment read(Session session) {
        return new EnvironmentReader(session).read();
    }

    public static ServerEnvironment of(Repository repository, Manifest backup) {
        if (backup.inXbcloudLayout() || backup.index().isEmpty()) {
            return UNKNOWN;
        }
        BackupReader reader = repository.read(backup);
        return Objects.requireNonNullElse(
                reader.readIndexPiece(reader.indexPieces(), LastPiece.class).environment(), UNKNOWN);
    }

    /** Whether the backup recorded it at all. */
    public boolean recorded() {
        return !version.isEmpty();
    }

    public Optional<String> value(String name) {
        return Optional.ofNullable(values.get(name));
    }

    public boolean changed(String name) {
        return settings.stream().anyMatch(setting -> setting.name().equals(name));
    }

    /** The known settings with this effect whose values are of a form that is safe to give to a server. */
    public Map<String, String> usable(KnownSettings.Effect... effects) {
        Map<String, String> usable = new TreeMap<>(values);
        usable.entrySet().removeIf(setting -> !KnownSettings.isUsable(setting.getKey(), setting.getValue(), effects));
        return usable;
    }
}
