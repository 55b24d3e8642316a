package dev.lifeboat.core.config;

import dev.lifeboat.core.io.TextFiles;
import dev.lifeboat.core.job.Failure;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.tomlj.Toml;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlPosition;

/** The configuration file, checked as a whole: a slip in tonight's profile shows in this afternoon's command. */
public final class Config {
    private static final Path SYSTEM_FILE = Path.of("/etc/lifeboat/lifeboat.toml");

    private final Map<String, Settings> servers;
    private final Map<String, Settings> repositories;
    private final Map<String, Settings> profiles;

    private Config(Section top) {
        // First, because under a misspelled heading every reference to its entries would seem wrong too.
        for (Group group : Group.values()) {
            top.value(group.key());
        }
        top.rejectUnknownKeys();
        servers = top.entries(Group.SERVERS.key(), section -> read(Group.SERVERS, section));
        repositories = top.entries(Group.REPOSITORIES.key(), Config::readRepository);
        profiles = top.entries(Group.PROFILES.key(), this::readProfile);
    }

    /** {@code LIFEBOAT_CONFIG}, else the user's file, else the system's. If neither exists, the user's. */
    public static Path defaultFile(Map<String, String> environment) {
        Path own = ownFile(environment);
        return variable(environment, "LIFEBOAT_CONFIG")
                .orElseGet(() -> !Files.exists(own) && Files.exists(SYSTEM_FILE) ? SYSTEM_FILE : own);
    }

    public static Path ownFile(Map<String, String> environment) {
        return variable(environment, "XDG_CONFIG_HOME")
                .orElseGet(() -> home(environment).resolve(".config"))
                .resolve("lifeboat/lifeboat.toml");
    }

    public static Config load(Path file, Map<String, String> environment) {
        return parse(TextFiles.read(file), file, environment);
    }

    public static Config loadIfPresent(Path file, Map<String, String> environment) {
        return Files.notExists(file) ? parse("", file, environment) : load(file, environment);
    }

    /** In the order of the file. A profile includes the settings of the server and repository that it names. */
    public Map<String, Settings> entries(Group group) {
        return Collections.unmodifiableMap(
                switch (group) {
                    case SERVERS -> servers;
                    case REPOSITORIES -> repositories;
                    case PROFILES -> profiles;
                });
    }

    public Settings entry(Group group, String name) {
        Map<String, Settings> entries = entries(group);
        Settings entry = entries.get(name);
        if (entry == null) {
            throw Failure.usage(
                    "The configuration has no %s named '%s'.".formatted(group.noun(), name),
                    Section.nearest(name, entries.keySet())
                            .map(nearest -> "The nearest is '%s'. All of them: %s."
                                    .formatted(nearest, String.join(", ", entries.keySet())))
                            .orElse("Add a [%s] table to it.".formatted(Toml.joinKeyPath(List.of(group.key(), name)))));
        }
        return entry;
    }

    /** A profile or, as {@code PROFILE/HOST} or {@code PROFILE/NUMBER} from 0, one of the hosts that a profile lists. */
    public Settings profile(String name) {
        int slash = name.lastIndexOf('/');
        if (slash < 0 || profiles.containsKey(name)) {
            return entry(Group.PROFILES, name);
        }
        Settings profile = entry(Group.PROFILES, name.substring(0, slash));
        String wanted = name.substring(slash + 1);
        List<ListedHost> hosts = profile.list(Setting.HOSTS);
        return IntStream.range(0, hosts.size())
                .filter(i -> wanted.equals(hosts.get(i).toString()) || wanted.equals(Integer.toString(i)))
                .mapToObj(i -> hosts.get(i).within(profile))
                .findFirst()
                .orElseThrow(() -> Failure.usage(
                        "The profile '%s' has no host '%s'.".formatted(name.substring(0, slash), wanted),
                        hosts.isEmpty()
                                ? "It lists no hosts. Give its name alone."
                                : "Give a host as it is listed, such as %s, or a number from 0 to %d."
                                        .formatted(hosts.get(0), hosts.size() - 1)));
    }

    /** By their names: the profile itself or, if it lists hosts, what it is for each of them. */
    public Map<String, Settings> eachHostOf(String name) {
        Settings profile = profile(name);
        Map<String, Settings> each = new LinkedHashMap<>();
        profile.list(Setting.HOSTS).forEach(host -> each.put(name + "/" + host, host.within(profile)));
        return each.isEmpty() ? Map.of(name, profile) : each;
    }

    static Config parse(String text, Path file, Map<String, String> environment) {
        return new Config(new Section(file, environment, List.of(), 1, toml(text, file)));
    }

    static TomlParseResult toml(String text, Path file) {
        TomlParseResult toml;
        try {
            toml = Toml.parse(text.replaceAll("\r\n?", "\n"));
        } catch (StackOverflowError e) {
            throw Failure.usage("%s nests its values too deeply.".formatted(file), "Check its brackets.");
        }
        if (toml.hasErrors()) {
            TomlParseError error = toml.errors().get(0);
            // The parser quotes the text that it stumbled on, which may be a password that lacks its quotes.
            String reason =
                    String.valueOf(error.getMessage()).replaceFirst("(?s)^Unexpected '.*', expected", "Expected");
            throw Failure.usage(
                    "%s, line %d, column %d: %s."
                            .formatted(
                                    file,
                                    error.position().line(),
                                    error.position().column(),
                                    reason),
                    lookalike(text, error.position())
                            + "The file is TOML: text goes in straight quotes, as in host = \"db1\", and each key appears once.");
        }
        return toml;
    }

    /** Text pasted from a document brings curly quotes and no-break spaces, which look like the real thing. */
    private static String lookalike(String text, TomlPosition position) {
        return text.lines()
                .skip(position.line() - 1L)
                .limit(1)
                .flatMap(line ->
                        line.codePoints().skip(position.column() - 1L).limit(1).boxed())
                .filter(character -> character > '~')
                .map(character -> "The character there is a %s. ".formatted(Character.getName(character)))
                .findFirst()
                .orElse("");
    }

    static Path home(Map<String, String> environment) {
        return variable(environment, "HOME").orElseGet(() -> Path.of(System.getProperty("user.home")));
    }

    private static Optional<Path> variable(Map<String, String> environment, String name) {
        return Environment.variable(environment, name).map(Path::of);
    }

    private static Settings read(Group group, Section section) {
        Settings settings = Settings.NONE;
        for (Setting<?> setting : Setting.of(group)) {
            settings = setting.readInto(settings, section);
        }
        section.rejectUnknownKeys();
        return settings;
    }

    private static Settings readRepository(Section section) {
        Settings repository = read(Group.REPOSITORIES, section);
        if (repository.get(Setting.LOCATION).isEmpty()) {
            throw section.error(
                    "location",
                    section.heading() + " has no location.",
                    "Add one, such as location = \"s3://bucket/prefix\".");
        }
        return repository;
    }

    private Settings readProfile(Section section) {
        Settings profile = read(Group.PROFILES, section);
        section.parsed(Setting.COPY_TO.key(), name -> entry(Group.REPOSITORIES, name));
        return profile.with(Setting.SERIES, profile.get(Setting.SERIES).orElse(section.name()))
                .over(section.parsed(Setting.SERVER.key(), name -> entry(Group.SERVERS, name))
                        .orElse(Settings.NONE))
                .over(section.parsed(Setting.REPOSITORY.key(), name -> entry(Group.REPOSITORIES, name))
                        .orElse(Settings.NONE));
    }
}
