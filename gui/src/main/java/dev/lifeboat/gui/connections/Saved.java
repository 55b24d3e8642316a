package dev.lifeboat.gui.connections;

import dev.lifeboat.core.config.Config;
import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import java.nio.file.Files;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The configuration file as the app uses it: a repository takes its keys and its private server from its profiles. */
record Saved(Map<String, Settings> servers, Map<String, Settings> repositories, Map<String, Settings> profiles) {
    static final Saved NOTHING = new Saved(Map.of(), Map.of(), Map.of());

    static Saved of(Config config) {
        Map<String, Settings> profiles = new LinkedHashMap<>();
        config.entries(Group.PROFILES).keySet().forEach(name -> profiles.putAll(config.eachHostOf(name)));
        Map<String, Settings> repositories = new LinkedHashMap<>(config.entries(Group.REPOSITORIES));
        repositories.replaceAll(
                (name, settings) -> withProfiles(settings, using(name, profiles).values()));
        return new Saved(config.entries(Group.SERVERS), repositories, profiles);
    }

    Map<String, Settings> entries(Group group) {
        return group == Group.SERVERS ? servers : repositories;
    }

    Map<String, Settings> profilesOf(String repository) {
        return using(repository, profiles);
    }

    private static Map<String, Settings> using(String repository, Map<String, Settings> profiles) {
        Map<String, Settings> found = new LinkedHashMap<>(profiles);
        found.values().removeIf(profile -> !profile.get(Setting.REPOSITORY).equals(Optional.of(repository)));
        return found;
    }

    /** A host that only writes backups shares the profile, and lacks its identity file. */
    private static Settings withProfiles(Settings repository, Collection<Settings> profiles) {
        Settings first = profiles.stream().reduce(Settings.NONE, Settings::over);
        return repository
                .with(Setting.RECIPIENTS, all(profiles, Setting.RECIPIENTS))
                .with(
                        Setting.IDENTITY,
                        all(profiles, Setting.IDENTITY).stream()
                                .filter(Files::isReadable)
                                .toList())
                .with(Setting.SERVER_BIN, first.get(Setting.SERVER_BIN).orElse(null))
                .with(Setting.WORK_DIR, first.get(Setting.WORK_DIR).orElse(null))
                .with(Setting.SERVER_OPTIONS, first.list(Setting.SERVER_OPTIONS));
    }

    private static <T> List<T> all(Collection<Settings> profiles, Setting<List<T>> setting) {
        return profiles.stream()
                .flatMap(profile -> profile.list(setting).stream())
                .distinct()
                .toList();
    }
}
