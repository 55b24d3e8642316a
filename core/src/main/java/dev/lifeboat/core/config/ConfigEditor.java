package dev.lifeboat.core.config;

import dev.lifeboat.core.io.TextFiles;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Adds, changes and removes entries. The rest of the file stays as its author wrote it, and nothing is written unless
 * the result reads back as intended.
 */
public final class ConfigEditor {
    private final Path file;
    private final Map<String, String> environment;

    public ConfigEditor(Path file, Map<String, String> environment) {
        this.file = file;
        this.environment = environment;
    }

    /** Makes the entry equal to {@code settings}, less any {@link SecretSource.Given} secret, which is never saved. */
    public synchronized Config saveServer(String name, Settings settings) {
        return save(Group.SERVERS, name, settings);
    }

    /** As {@link #saveServer}. */
    public synchronized Config saveRepository(String name, Settings settings) {
        return save(Group.REPOSITORIES, name, settings);
    }

    /** As {@link #saveServer}. It has to name its series. */
    public synchronized Config saveProfile(String name, Settings settings) {
        return save(Group.PROFILES, name, settings);
    }

    /** Refuses to remove a server or repository that a profile names. */
    public synchronized Config remove(Group group, String name) {
        String text = read();
        Config before = parse(text);
        before.entry(group, name);
        if (group != Group.PROFILES) {
            List<Setting<String>> references =
                    group == Group.SERVERS ? List.of(Setting.SERVER) : List.of(Setting.REPOSITORY, Setting.COPY_TO);
            before.entries(Group.PROFILES).forEach((profile, settings) -> {
                if (references.stream()
                        .anyMatch(reference -> settings.get(reference).equals(Optional.of(name)))) {
                    throw Failure.refused(
                            Subject.INPUT,
                            "The profile '%s' uses the %s '%s'.".formatted(profile, group.noun(), name),
                            "Change that profile in %s first.".formatted(file));
                }
            });
        }
        Map<String, Map<String, Object>> expected = values(group, before);
        expected.remove(name);
        return write(new TomlText(text, file).withoutTable(group.key(), name), group, expected);
    }

    private Config save(Group group, String name, Settings settings) {
        if (name.isBlank()) {
            throw Failure.usage("The %s has no name.".formatted(group.noun()), "Give it one.");
        }
        String text = read();
        Map<String, Map<String, Object>> expected = values(group, parse(text));
        Map<String, Object> wanted = values(group, settings);
        Map<String, Object> old = Objects.requireNonNullElse(expected.put(name, wanted), Map.of());
        TomlText toml = new TomlText(text, file).withTable(group.key(), name);
        for (String key : old.keySet()) {
            if (!wanted.containsKey(key)) {
                toml = toml.withoutKey(group.key(), name, key);
            }
        }
        for (Map.Entry<String, Object> entry : wanted.entrySet()) {
            if (!entry.getValue().equals(old.get(entry.getKey()))) {
                toml = toml.withValue(group.key(), name, entry.getKey(), entry.getValue());
            }
        }
        return write(toml, group, expected);
    }

    private Config write(TomlText toml, Group group, Map<String, Map<String, Object>> expected) {
        Config after = parse(toml.text());
        if (!values(group, after).equals(expected)) {
            throw toml.cannotEdit();
        }
        try {
            Path folder = file.toAbsolutePath().resolveSibling("");
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder);
            }
        } catch (IOException e) {
            throw TextFiles.cannotWrite(file, e);
        }
        TextFiles.replace(file, toml.text(), "rw-------");
        return after;
    }

    private static Map<String, Map<String, Object>> values(Group group, Config config) {
        Map<String, Map<String, Object>> entries = new HashMap<>();
        config.entries(group).forEach((name, settings) -> entries.put(name, values(group, settings)));
        return entries;
    }

    private static Map<String, Object> values(Group group, Settings settings) {
        Map<String, Object> values = new LinkedHashMap<>();
        Setting.of(group).forEach(setting -> setting.write(settings, values));
        return values;
    }

    private String read() {
        return Files.notExists(file) ? "" : TextFiles.read(file);
    }

    private Config parse(String text) {
        return Config.parse(text, file, environment);
    }
}
