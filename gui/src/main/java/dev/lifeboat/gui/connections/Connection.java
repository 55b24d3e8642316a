package dev.lifeboat.gui.connections;

import dev.lifeboat.core.config.Config;
import dev.lifeboat.core.config.Environment;
import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.SecretSource;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.ListBackups;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Provider;
import dev.lifeboat.core.storage.ProviderOption;
import dev.lifeboat.core.storage.s3.S3Provider;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A repository or a server of the configuration file. The methods that take a job belong off the UI thread. */
public record Connection(Group group, String name, Settings settings, Path file, Map<String, String> environment) {
    /** Someone is watching, and would rather hear of a fault than wait minutes for retries. */
    private static final int RETRIES_WHILE_BROWSING = 2;

    public String address() {
        if (group == Group.REPOSITORIES) {
            return settings.get(Setting.LOCATION).map(Location::toString).orElse("");
        }
        String place = settings.get(Setting.SOCKET)
                .map(Path::toString)
                .orElse(settings.get(Setting.HOST).orElse("localhost")
                        + settings.get(Setting.PORT).map(port -> ":" + port).orElse(""));
        return settings.get(Setting.USER).map(user -> user + "@").orElse("") + place;
    }

    public Connection withIdentity(Optional<Path> identity) {
        return with(settings.with(Setting.IDENTITY, identity.map(List::of).orElse(null)));
    }

    public ServerSettings server(Job job) {
        return settings.server(environment, job);
    }

    public RepositorySettings repository(Job job) {
        if (settings.get(Setting.textOf(S3Provider.ACCESS_KEY)).isPresent()
                && settings.get(Setting.secretOf(S3Provider.SECRET_KEY)).isEmpty()
                && Environment.variable(environment, "AWS_SECRET_ACCESS_KEY").isEmpty()) {
            throw Failure.usage(
                    "The secret key of %s is needed: a typed one is never saved.".formatted(name),
                    "Enter it in the repository's settings.");
        }
        return settings.repository(environment, job).withIdentities(settings.identities());
    }

    public RepositorySettings repositoryForBrowsing(Job job) {
        RepositorySettings patient = repository(job);
        return patient.withTransfer(patient.transfer().withRetries(RETRIES_WHILE_BROWSING));
    }

    /** The options that name these connections on the command line. */
    public static List<String> arguments(Connection... connections) {
        List<String> words = new ArrayList<>();
        for (Connection connection : connections) {
            boolean server = connection.group == Group.SERVERS;
            words.addAll(server ? List.of("--server", connection.name) : List.of("-r", "@" + connection.name));
            if (server && !connection.typedSecrets().equals(Settings.NONE)) {
                words.add("-p");
            }
            connection
                    .settings
                    .list(Setting.IDENTITY)
                    .forEach(key -> words.addAll(List.of("--identity", key.toString())));
        }
        Path file = connections[0].file;
        if (!file.equals(Config.defaultFile(connections[0].environment))) {
            words.addAll(List.of("--config", file.toAbsolutePath().toString()));
        }
        return words;
    }

    @Override
    public String toString() {
        return name + "  (" + address() + ")";
    }

    String noun() {
        return group == Group.SERVERS ? "server" : "repository";
    }

    Optional<SecretSource> password() {
        return settings.get(Setting.PASSWORD).or(() -> settings.get(Setting.TOKEN));
    }

    Connection withPassword(SecretSource password) {
        return with(settings.with(Setting.PASSWORD, password));
    }

    /** The secrets that were typed, and so are in no file. */
    Settings typedSecrets() {
        Stream<Setting<SecretSource>> secrets = group == Group.SERVERS
                ? Stream.of(Setting.PASSWORD)
                : Provider.all().stream()
                        .flatMap(provider -> provider.options().stream())
                        .filter(option -> option.type() == ProviderOption.Type.SECRET)
                        .map(Setting::secretOf);
        return secrets.map(setting -> Settings.NONE.with(
                        setting,
                        settings.get(setting)
                                .filter(SecretSource.Given.class::isInstance)
                                .orElse(null)))
                .reduce(Settings.NONE, Settings::over);
    }

    Connection withSecrets(Settings secrets) {
        return with(secrets.over(settings));
    }

    /** Reaches it, and says what is there. */
    String test(Job job) {
        if (group == Group.REPOSITORIES) {
            ListBackups.Options all = new ListBackups.Options(repositoryForBrowsing(job), Optional.empty());
            return "It holds %s."
                    .formatted(Units.count(ListBackups.run(all, job).size(), "backup"));
        }
        try (Server server = Server.connect(server(job), job)) {
            return "%s answers at %s."
                    .formatted(server.version(), server.settings().address());
        }
    }

    private Connection with(Settings changed) {
        return new Connection(group, name, changed, file, environment);
    }
}
