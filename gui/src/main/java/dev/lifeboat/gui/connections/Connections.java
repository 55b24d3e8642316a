package dev.lifeboat.gui.connections;

import dev.lifeboat.core.config.Config;
import dev.lifeboat.core.config.ConfigEditor;
import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.gui.common.Background;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;

/** The repositories and servers of the configuration file, with the secrets that were typed since the app started. */
public final class Connections {
    private record Key(Group group, String name) {}

    private final Path file;
    private final Map<String, String> environment;
    private final Background background;
    private final ConfigEditor editor;
    private final ObservableList<Connection> repositories = FXCollections.observableArrayList();
    private final ObservableList<Connection> servers = FXCollections.observableArrayList();
    private final Map<Key, Settings> typed = new HashMap<>();
    private List<Settings> profiles = List.of();

    public Connections(Path file, Map<String, String> environment, Background background) {
        this.file = file;
        this.environment = environment;
        this.background = background;
        this.editor = new ConfigEditor(file, environment);
    }

    public Path file() {
        return file;
    }

    public ObservableList<Connection> all(Group group) {
        return group == Group.SERVERS ? servers : repositories;
    }

    public Optional<Connection> find(Group group, String name) {
        return all(group).stream().filter(saved -> saved.name().equals(name)).findFirst();
    }

    public void load(Runnable done, Consumer<Failure> failed) {
        update(() -> Config.loadIfPresent(file, environment), done, failed);
    }

    /** Keeps a typed secret until the app closes. It is never written anywhere. */
    public void remember(Connection connection) {
        typed.put(new Key(connection.group(), connection.name()), connection.typedSecrets());
    }

    /** The connection with the secret that was typed for it, if one was. */
    public Connection withTyped(Connection connection) {
        return connection.withSecrets(
                typed.getOrDefault(new Key(connection.group(), connection.name()), Settings.NONE));
    }

    /** A list setting, such as the recipients, gathered from the profiles that use this repository. */
    public <T> List<T> inProfilesOf(Connection repository, Setting<List<T>> setting) {
        return profiles.stream()
                .filter(profile -> profile.get(Setting.REPOSITORY).equals(Optional.of(repository.name())))
                .flatMap(profile -> profile.list(setting).stream())
                .distinct()
                .toList();
    }

    Connection describe(Group group, String name, Settings settings) {
        return new Connection(group, name, settings, file, environment);
    }

    void save(Connection connection, Runnable done, Consumer<Failure> failed) {
        remember(connection);
        update(
                () -> connection.group() == Group.SERVERS
                        ? editor.saveServer(connection.name(), connection.settings())
                        : editor.saveRepository(connection.name(), connection.settings()),
                done,
                failed);
    }

    void remove(Connection connection, Runnable done, Consumer<Failure> failed) {
        typed.remove(new Key(connection.group(), connection.name()));
        update(() -> editor.remove(connection.group(), connection.name()), done, failed);
    }

    private void update(Supplier<Config> change, Runnable done, Consumer<Failure> failed) {
        background.start(
                job -> change.get(),
                config -> {
                    profiles = List.copyOf(config.entries(Group.PROFILES).values());
                    for (Group group : List.of(Group.REPOSITORIES, Group.SERVERS)) {
                        all(group)
                                .setAll(config.entries(group).entrySet().stream()
                                        .map(entry -> describe(group, entry.getKey(), entry.getValue()))
                                        .toList());
                    }
                    done.run();
                },
                failed);
    }
}
