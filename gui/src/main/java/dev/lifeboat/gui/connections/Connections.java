package dev.lifeboat.gui.connections;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.config.Config;
import dev.lifeboat.core.config.ConfigEditor;
import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.storage.ProviderOption;
import dev.lifeboat.gui.common.Background;
import dev.lifeboat.gui.state.Preferences;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The repositories and servers of the configuration file, with what was typed for them since the app started. Any thread
 * may look one up. {@code REPOSITORY/FOLDER} names a repository below a saved one, as a fleet's hosts have.
 */
public final class Connections {
    private record Key(Group group, String name) {}

    private final Path file;
    private final Map<String, String> environment;
    private final Background background;
    private final Preferences preferences;
    private final ConfigEditor editor;
    private final Map<Key, Settings> typed = new ConcurrentHashMap<>();
    private final Map<Group, String> chosen = new EnumMap<>(Group.class);
    private final Set<String> nested = new TreeSet<>();
    private volatile Saved saved = Saved.NOTHING;

    public Connections(Path file, Map<String, String> environment, Background background, Preferences preferences) {
        this.file = file;
        this.environment = environment;
        this.background = background;
        this.preferences = preferences;
        this.editor = new ConfigEditor(file, environment);
    }

    public void load(Runnable done, Consumer<Failure> failed) {
        update(() -> Config.loadIfPresent(file, environment), done, failed);
    }

    /** Those of the file, in its order. */
    public List<String> names(Group group) {
        return List.copyOf(saved.entries(group).keySet());
    }

    public Connection repository(String name) {
        return require(Group.REPOSITORIES, name);
    }

    public Connection server(String name) {
        return require(Group.SERVERS, name);
    }

    /** The profiles that back up to a saved repository, with its typed secrets. One that lists hosts comes once for each. */
    public Map<String, Settings> profilesOf(String repository) {
        Map<String, Settings> profiles = new LinkedHashMap<>(saved.profilesOf(repository));
        Settings secrets = repository(repository).typedSecrets();
        profiles.replaceAll((name, profile) -> secrets.over(profile));
        return profiles;
    }

    /** What the profiles of that series want a drill to check. */
    public List<String> assertionsOf(String repository, String series) {
        return saved.profilesOf(savedName(Group.REPOSITORIES, repository).orElse(repository)).values().stream()
                .filter(profile -> profile.get(Setting.SERIES).equals(Optional.of(series)))
                .flatMap(profile -> profile.list(Setting.ASSERTIONS).stream())
                .distinct()
                .toList();
    }

    /** The name for a location at or below a saved repository, which can be chosen from now on. */
    public String nameOf(String repository, String location) {
        String own = repository(repository).address();
        String folder =
                location.startsWith(own) ? location.substring(own.length()).replaceAll("^/+|/+$", "") : "";
        if (folder.isEmpty()) {
            return repository;
        }
        nested.add(repository + "/" + folder);
        return repository + "/" + folder;
    }

    /** Makes it the one that pages start with, until the app closes. */
    public void choose(Group group, String name) {
        chosen.put(group, name);
    }

    /** Among several servers it never guesses, which could send a restore to the wrong one. */
    Optional<String> chosen(Group group) {
        List<String> all = choices(group);
        return Optional.ofNullable(chosen.get(group))
                .filter(all::contains)
                .or(() -> all.stream().findFirst().filter(first -> group == Group.REPOSITORIES || all.size() == 1));
    }

    List<String> choices(Group group) {
        return Stream.concat(names(group).stream(), group == Group.REPOSITORIES ? nested.stream() : Stream.empty())
                .distinct()
                .filter(name -> find(group, name).isPresent())
                .toList();
    }

    Path file() {
        return file;
    }

    Optional<Connection> find(Group group, String name) {
        return savedName(group, name).map(owner -> {
            Settings settings = typed.getOrDefault(new Key(group, owner), Settings.NONE)
                    .over(requireNonNull(saved.entries(group).get(owner)))
                    .with(Setting.HOST_FOLDER, owner.equals(name) ? null : name.substring(owner.length() + 1));
            List<ProviderOption> typedEarlier = describe(group, name, settings).secretOptions().stream()
                    .filter(secret -> preferences.isSet(typedKey(owner, secret)))
                    .toList();
            return new Connection(group, name, settings, typedEarlier, file, environment);
        });
    }

    /** The entry of the file that the name belongs to. */
    Optional<String> savedName(Group group, String name) {
        return saved.entries(group).keySet().stream()
                .filter(owner -> name.equals(owner) || (group == Group.REPOSITORIES && name.startsWith(owner + "/")))
                .max(Comparator.comparingInt(String::length));
    }

    /** Keeps an answer until the app closes. It is never written anywhere. */
    void supply(Connection connection, Settings answer) {
        savedName(connection.group(), connection.name())
                .ifPresent(owner ->
                        typed.merge(new Key(connection.group(), owner), answer, (old, fresh) -> fresh.over(old)));
    }

    Connection describe(Group group, String name, Settings settings) {
        return new Connection(group, name, settings, List.of(), file, environment);
    }

    void save(Connection connection, Runnable done, Consumer<Failure> failed) {
        update(
                () -> connection.group() == Group.SERVERS
                        ? editor.saveServer(connection.name(), connection.settings())
                        : editor.saveRepository(connection.name(), connection.settings()),
                () -> {
                    Settings secrets = connection.typedSecrets();
                    typed.put(new Key(connection.group(), connection.name()), secrets);
                    for (ProviderOption secret : connection.secretOptions()) {
                        preferences.set(
                                typedKey(connection.name(), secret),
                                secrets.get(Setting.secretOf(secret)).isPresent());
                    }
                    done.run();
                },
                failed);
    }

    void remove(Connection connection, Runnable done, Consumer<Failure> failed) {
        typed.remove(new Key(connection.group(), connection.name()));
        update(() -> editor.remove(connection.group(), connection.name()), done, failed);
    }

    private Connection require(Group group, String name) {
        return find(group, name)
                .orElseThrow(() -> Failure.usage(
                        "There is no longer a connection named %s.".formatted(name), "Add it again under that name."));
    }

    private void update(Supplier<Config> change, Runnable done, Consumer<Failure> failed) {
        background.start(
                job -> Saved.of(change.get()),
                read -> {
                    saved = read;
                    done.run();
                },
                failed);
    }

    private static String typedKey(String repository, ProviderOption secret) {
        return "typed." + repository + "." + secret.key();
    }
}
