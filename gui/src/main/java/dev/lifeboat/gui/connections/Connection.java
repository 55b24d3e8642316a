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
import dev.lifeboat.core.operations.ListTables;
import dev.lifeboat.core.operations.Status;
import dev.lifeboat.core.recovery.PrivateServerOptions;
import dev.lifeboat.core.repository.RepositorySettings;
import dev.lifeboat.core.server.Server;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.ProviderOption;
import dev.lifeboat.core.storage.s3.S3Provider;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A repository or a server, with what was typed for it. The methods that take a job belong off the UI thread.
 *
 * @param typedEarlier the repository's secrets that have no source because they were typed, perhaps before a restart
 */
public record Connection(
        Group group,
        String name,
        Settings settings,
        List<ProviderOption> typedEarlier,
        Path file,
        Map<String, String> environment) {
    public String address() {
        if (group == Group.REPOSITORIES) {
            return settings.get(Setting.LOCATION).isPresent()
                    ? settings.location().toString()
                    : "";
        }
        String place = settings.get(Setting.SOCKET)
                .map(Path::toString)
                .orElse(settings.get(Setting.HOST).orElse("localhost")
                        + settings.get(Setting.PORT).map(port -> ":" + port).orElse(""));
        return settings.get(Setting.USER).map(user -> user + "@").orElse("") + place;
    }

    public ServerSettings server(Job job) {
        return settings.server(environment, job);
    }

    /** What the server holds now. */
    public ListTables.Result tables(Job job) {
        return ListTables.run(server(job), job);
    }

    /** For a job. */
    public RepositorySettings repository(Job job) {
        return storage(settings, job).withIdentities(settings.identities());
    }

    /** Someone is watching, and would rather hear of a fault than wait minutes for retries. */
    public RepositorySettings repositoryForBrowsing(Job job) {
        return repositoryForListing(job).withIdentities(settings.identities());
    }

    /** The same without any key. */
    public RepositorySettings repositoryForListing(Job job) {
        return storage(settings.with(Setting.RETRIES, Status.RETRIES), job);
    }

    /** For opening this repository's backups. */
    public PrivateServerOptions privateServer() {
        return new PrivateServerOptions(
                Environment.workFolder(settings, environment),
                settings.get(Setting.SERVER_BIN),
                settings.list(Setting.SERVER_OPTIONS),
                List.of());
    }

    /** The options that name these connections on the command line. */
    public static List<String> arguments(Connection... connections) {
        List<String> words = new ArrayList<>();
        Stream.of(connections).forEach(connection -> words.addAll(connection.ownArguments()));
        Path file = connections[0].file;
        if (!file.equals(Config.defaultFile(connections[0].environment))) {
            words.addAll(List.of("--config", file.toAbsolutePath().toString()));
        }
        return words;
    }

    /** Whether it is a folder below a saved repository. */
    boolean isNested() {
        return settings.get(Setting.HOST_FOLDER).isPresent();
    }

    String noun() {
        return group == Group.SERVERS ? "server" : "repository";
    }

    /** Whether the configuration says where the server's password is. */
    boolean hasPasswordSource() {
        return settings.get(Setting.PASSWORD)
                .or(() -> settings.get(Setting.TOKEN))
                .filter(source -> !(source instanceof SecretSource.Given))
                .isPresent();
    }

    /** A secret that the repository cannot be reached without, and that only the user has. */
    Optional<ProviderOption> missingSecret() {
        boolean halfAKey = settings.get(Setting.textOf(S3Provider.ACCESS_KEY)).isPresent()
                && Environment.variable(environment, "AWS_SECRET_ACCESS_KEY").isEmpty();
        return secretOptions().stream()
                .filter(option -> typedEarlier.contains(option) || (halfAKey && option.equals(S3Provider.SECRET_KEY)))
                .filter(option -> settings.get(Setting.secretOf(option)).isEmpty())
                .findFirst();
    }

    /** Those of the repository's provider. */
    List<ProviderOption> secretOptions() {
        return settings.get(Setting.LOCATION).flatMap(Location::cloud).stream()
                .flatMap(provider -> provider.options().stream())
                .filter(option -> option.type() == ProviderOption.Type.SECRET)
                .toList();
    }

    /** The secrets that were typed, and so are in no file. */
    Settings typedSecrets() {
        Stream<Setting<SecretSource>> secrets = group == Group.SERVERS
                ? Stream.of(Setting.PASSWORD)
                : secretOptions().stream().map(Setting::secretOf);
        return secrets.map(setting -> Settings.NONE.with(
                        setting,
                        settings.get(setting)
                                .filter(SecretSource.Given.class::isInstance)
                                .orElse(null)))
                .reduce(Settings.NONE, Settings::over);
    }

    /** Reaches it, and says what is there. */
    String test(Job job) {
        if (group == Group.REPOSITORIES) {
            ListBackups.Options all = new ListBackups.Options(repositoryForListing(job), Optional.empty());
            return "It holds %s."
                    .formatted(Units.count(ListBackups.run(all, job).size(), "backup"));
        }
        try (Server server = Server.connect(server(job), job)) {
            return "%s answers at %s."
                    .formatted(server.version(), server.settings().address());
        }
    }

    private RepositorySettings storage(Settings chosen, Job job) {
        missingSecret().ifPresent(secret -> {
            throw Failure.usage("“%s” is empty.".formatted(secret.label()), "Type it, or say where it is kept.");
        });
        return chosen.repository(environment, job);
    }

    private List<String> ownArguments() {
        if (group == Group.SERVERS) {
            return typedSecrets().equals(Settings.NONE) ? List.of("--server", name) : List.of("--server", name, "-p");
        }
        List<String> words = new ArrayList<>(List.of("-r", isNested() ? address() : "@" + name));
        settings.list(Setting.IDENTITY).forEach(key -> words.addAll(List.of("--identity", key.toString())));
        settings.get(Setting.SERVER_BIN).ifPresent(folder -> words.addAll(List.of("--server-bin", folder.toString())));
        settings.get(Setting.WORK_DIR).ifPresent(folder -> words.addAll(List.of("--work-dir", folder.toString())));
        settings.list(Setting.SERVER_OPTIONS).forEach(option -> words.add("--server-option=" + option));
        return words;
    }
}
