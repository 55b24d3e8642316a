package dev.lifeboat.core.operations.init;

import dev.lifeboat.core.config.Config;
import dev.lifeboat.core.config.ConfigEditor;
import dev.lifeboat.core.config.Environment;
import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.SecretSource;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.ProviderOption;
import dev.lifeboat.core.storage.azure.AzureProvider;
import dev.lifeboat.core.storage.s3.S3Provider;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes the configuration file, so that a job needs nothing of the shell in which it was set up. */
final class Profile {
    static final String FILE = "lifeboat.toml";
    static final String NAME = "nightly";
    static final String SECOND_REPOSITORY = "offsite";

    /** What the storage's clients would take from the environment, and its place in the file. The first one counts. */
    private static final List<Map.Entry<String, ProviderOption>> VARIABLES = List.of(
            Map.entry("AWS_ENDPOINT_URL_S3", S3Provider.ENDPOINT),
            Map.entry("AWS_ENDPOINT_URL", S3Provider.ENDPOINT),
            Map.entry("AWS_REGION", S3Provider.REGION),
            Map.entry("AWS_DEFAULT_REGION", S3Provider.REGION),
            Map.entry("AWS_ACCESS_KEY_ID", S3Provider.ACCESS_KEY),
            Map.entry("AWS_SECRET_ACCESS_KEY", S3Provider.SECRET_KEY),
            Map.entry("AZURE_STORAGE_ACCOUNT", AzureProvider.ACCOUNT),
            Map.entry("AZURE_STORAGE_CONNECTION_STRING", AzureProvider.CONNECTION_STRING),
            Map.entry("AZURE_STORAGE_SAS_TOKEN", AzureProvider.SAS_TOKEN),
            Map.entry("AZURE_STORAGE_KEY", AzureProvider.KEY));

    private final NewFiles files;
    private final Map<String, String> environment;
    private final Job job;

    Profile(NewFiles files, Map<String, String> environment, Job job) {
        this.files = files;
        this.environment = environment;
        this.job = job;
    }

    /** The way to the server as it was resolved, since a job may not read the same option files. */
    static Settings server(ServerSettings resolved, Settings given) {
        boolean bySocket = resolved.socket() != null;
        Secret password = resolved.password();
        boolean fetched = given.get(Setting.TOKEN).isPresent()
                || given.get(Setting.PASSWORD)
                        .filter(source -> source instanceof SecretSource.Command)
                        .isPresent();
        return (fetched
                        ? given
                        : given.with(
                                Setting.PASSWORD,
                                password.reveal().isEmpty() ? null : new SecretSource.Given(password)))
                .with(Setting.NO_DEFAULTS, true)
                .with(Setting.DEFAULTS_FILE, null)
                .with(Setting.DEFAULTS_EXTRA_FILE, null)
                .with(Setting.LOGIN_PATH, null)
                .with(Setting.SOCKET, resolved.socket())
                .with(Setting.HOST, bySocket ? null : resolved.host())
                .with(Setting.PORT, bySocket ? null : resolved.port())
                .with(Setting.PROTOCOL, bySocket ? null : "TCP")
                .with(Setting.USER, resolved.user())
                .with(Setting.SSL_MODE, resolved.tls().mode())
                .with(Setting.SSL_CA, resolved.tls().ca())
                .with(Setting.SSL_CERT, resolved.tls().certificate())
                .with(Setting.SSL_KEY, resolved.tls().key())
                // Not where it is the default: the profile would carry that trust over to another host.
                .with(Setting.GET_SERVER_PUBLIC_KEY, resolved.asksForKeyByChoice() ? true : null)
                .with(Setting.SERVER_PUBLIC_KEY_PATH, resolved.publicKey().file());
    }

    /** {@code all} has the settings of the server, the first repository and the profile. */
    Config write(Settings all, Optional<Settings> second) {
        Path file = files.writeSecret(FILE, "# Written by lifeboat init. docs/configuration.md lists the keys.\n");
        ConfigEditor editor = new ConfigEditor(file, environment);
        editor.saveServer("main", withSecretFiles(all, Group.SERVERS, "main"));
        editor.saveRepository("primary", withSecretFiles(withVariables(all), Group.REPOSITORIES, "primary"));
        second.ifPresent(settings -> editor.saveRepository(
                SECOND_REPOSITORY, withSecretFiles(withVariables(settings), Group.REPOSITORIES, SECOND_REPOSITORY)));
        return editor.saveProfile(
                NAME,
                withSecretFiles(all, Group.PROFILES, NAME)
                        .with(Setting.SERVER, "main")
                        .with(Setting.REPOSITORY, "primary")
                        .with(Setting.SERIES, NAME)
                        .with(Setting.COPY_TO, second.isPresent() ? SECOND_REPOSITORY : null));
    }

    private Settings withVariables(Settings repository) {
        Location location = repository.get(Setting.LOCATION).orElseThrow();
        if (location.cloud().isEmpty()) {
            return repository;
        }
        List<ProviderOption> options = location.cloud().orElseThrow().options();
        if (options.contains(S3Provider.SECRET_KEY)
                && variable("AWS_SESSION_TOKEN").isPresent()
                && repository.get(Setting.secretOf(S3Provider.SECRET_KEY)).isEmpty()) {
            throw Failure.usage(
                    "The storage's credentials are temporary, so the jobs would soon fail with them.",
                    "Use a key that lasts, an AWS_PROFILE or the machine's role, without AWS_SESSION_TOKEN.");
        }
        Settings settings = repository;
        for (Map.Entry<String, ProviderOption> entry : VARIABLES) {
            ProviderOption option = entry.getValue();
            String value = variable(entry.getKey()).orElse(null);
            Settings soFar = settings;
            boolean hasSecret = options.stream()
                    .anyMatch(each -> each.type() == ProviderOption.Type.SECRET
                            && soFar.get(Setting.of(each)).isPresent());
            if (value != null
                    && options.contains(option)
                    && settings.get(Setting.of(option)).isEmpty()) {
                if (option.type() != ProviderOption.Type.SECRET) {
                    settings = settings.with(Setting.textOf(option), value);
                } else if (!hasSecret) {
                    settings = settings.with(Setting.secretOf(option), new SecretSource.Given(new Secret(value)));
                }
            }
        }
        return settings.over(Settings.NONE.with(
                Setting.PROXY,
                variable("HTTPS_PROXY")
                        .or(() -> variable("https_proxy"))
                        .map(url -> new SecretSource.Given(new Secret(url)))
                        .orElse(null)));
    }

    /** A secret that was typed, or is in this shell's environment, gets a file of its own. */
    private Settings withSecretFiles(Settings settings, Group group, String entry) {
        return settings.mapSecrets(
                group,
                (key, source) -> source instanceof SecretSource.Given || source instanceof SecretSource.Variable
                        ? new SecretSource.File(files.writeSecret(
                                entry + "." + key,
                                source.fetch(environment, job).reveal() + "\n"))
                        : source);
    }

    private Optional<String> variable(String name) {
        return Environment.variable(environment, name);
    }
}
