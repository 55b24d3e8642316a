package dev.lifeboat.core.operations.init;

import dev.lifeboat.core.config.Config;
import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.io.ShellWords;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.recovery.DataDirectory;
import dev.lifeboat.core.repository.Recipient;
import dev.lifeboat.core.server.ServerVersion;
import dev.lifeboat.core.server.environment.ServerEnvironment;
import dev.lifeboat.core.server.environment.ServerOptionFile;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Provider;
import dev.lifeboat.core.storage.ProviderOption;
import dev.lifeboat.core.storage.s3.S3Provider;
import dev.lifeboat.core.vendor.VendorPrograms;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** One page that takes a stranger from a bare machine to a running server. It holds no secret. */
final class RecoverySheet {
    static final String FILE = "recovery.md";

    private RecoverySheet() {}

    /** {@code recipients} are the keys that are kept off the host. */
    static String of(
            Config config, ServerEnvironment source, List<Recipient> recipients, boolean archives, Instant now) {
        Settings profile = config.entry(Group.PROFILES, Profile.NAME);
        ServerVersion version = ServerVersion.parse(source.version());
        String zone = source.systemZone() == null ? "UTC" : source.systemZone().name();
        String repository = flags(profile) + " " + Option.SERIES + " " + Profile.NAME;
        String restore = "lifeboat restore latest " + repository
                + (recipients.isEmpty() ? "" : " %s \"$KEY\"".formatted(Option.IDENTITY))
                + " %s \"$DATADIR\"".formatted(Option.DATADIR)
                + keyOptions(source)
                + (archives ? " %s end".formatted(Option.UNTIL) : "");
        String start = "TZ=%s %s \"%s=$DATADIR/%s\" \"%s=$(id -un)\""
                .formatted(
                        zone,
                        VendorPrograms.name(version.flavour(), "mysqld"),
                        "--defaults-file",
                        ServerOptionFile.NAME,
                        "--user");
        return """
                # Recovery sheet

                Written on %s. Keep a copy away from the database host.

                | | |
                |---|---|
                | Backups | `%s`, series `%s` |
                | Second copy | %s |
                | Key | %s |
                | Server | %s, with the system's time zone %s |

                ## 1. Prepare a machine

                Install Lifeboat, and the server and client programs of %s %s%s.
                Put them on the `PATH`, and stop the server if its package has started it.%s

                Set these, in a shell of the user who is to run the server:

                ```text
                DATADIR=/var/lib/mysql-recovered    # a new or empty folder with room for the database
                %s```

                ## 2. Restore

                ```sh
                lifeboat list %s
                %s
                ```

                %sAfter exit 3, read what was named, and go on. After exit 4, put an earlier name from the list in the place of `latest`.

                ## 3. Start the server

                ```sh
                %s
                ```

                It has the source's settings, accounts and events, so the application logs in as before. The old host's paths, ports
                and identity are comments in `%s`: uncomment those that you need. To run it as a service, copy that
                file among the server's option files, and set the machine's time zone to %s.%s

                Then run `lifeboat init` again, with a new place for the backups.
                """.formatted(
                now.atOffset(ZoneOffset.UTC).toLocalDate(),
                profile.get(Setting.LOCATION).orElseThrow(),
                Profile.NAME,
                profile.get(Setting.COPY_TO)
                        .map(name -> "Use `%s` in the commands below"
                                .formatted(flags(config.entry(Group.REPOSITORIES, name))))
                        .orElse("None"),
                recipients.isEmpty()
                        ? "None: the backups are not encrypted"
                        : "The identity file, `%s` when it was made, whose public key is %s. It is kept at: ________"
                                .formatted(
                                        Init.IDENTITY,
                                        recipients.stream()
                                                .map(key -> "`" + key + "`")
                                                .collect(Collectors.joining(" or "))),
                version,
                zone,
                version.flavour().title(),
                version.series(),
                profile.get(Setting.PHYSICAL).orElse(false)
                        ? ", with its backup program unless CLONE took the backups"
                        : "",
                profile.get(Setting.STORAGE_CA).isPresent() ? " Make the machine trust the storage's certificate." : "",
                variables(profile, recipients, source),
                repository,
                restore,
                archives
                        ? "To stop before an accident, give a time such as `2026-03-01T09:00:00Z` in the place of `end`. If it refuses\nbecause the binary logs do not follow the backup, leave out `%s end`.\n"
                                .formatted(Option.UNTIL)
                        : "",
                start,
                ServerOptionFile.NAME,
                zone,
                profile.get(Setting.PHYSICAL).orElse(false)
                        ? ""
                        : "\nroot@localhost has a new password, in `$DATADIR/%s`."
                                .formatted(DataDirectory.PASSWORD_FILE));
    }

    private static String variables(Settings profile, List<Recipient> recipients, ServerEnvironment source) {
        String credentials = switch (profile.get(Setting.LOCATION)
                .flatMap(Location::cloud)
                .map(Provider::scheme)
                .orElse("")) {
            case "s3" ->
                "export AWS_ACCESS_KEY_ID=... AWS_SECRET_ACCESS_KEY=...    # unless the machine has a role; reading is enough\n";
            case "gs" ->
                "export GOOGLE_APPLICATION_CREDENTIALS=...    # unless the machine has a service account; reading is enough\n";
            case "az" ->
                "export AZURE_STORAGE_CONNECTION_STRING=...    # or a key, a SAS token or a managed identity; reading is enough\n";
            default -> "# Mount the folder of the backups where it was.\n";
        };
        return (recipients.isEmpty() ? "" : "KEY=/media/key/identity.txt         # the identity file\n")
                + keyVariables(source)
                + credentials;
    }

    private static String keyOptions(ServerEnvironment source) {
        String file = " %s=--file-key-management-filename=\"$TABLE_KEYS\"".formatted(Option.SERVER_OPTION);
        String password =
                " %s=--file-key-management-filekey=\"FILE:$TABLE_KEYS_PASSWORD\"".formatted(Option.SERVER_OPTION);
        return (hasKeyFile(source) ? file : "") + (hasKeyPassword(source) ? password : "");
    }

    private static String keyVariables(ServerEnvironment source) {
        if (!hasKeyFile(source)) {
            return source.keys()
                    ? "# The server has a keyring, which no backup holds. If tables are encrypted, name it to the restore with %s.\n"
                            .formatted(Option.SERVER_OPTION)
                    : "";
        }
        return "TABLE_KEYS=/media/key/keyfile       # the server's own keys, which no backup holds\n"
                + (hasKeyPassword(source)
                        ? "TABLE_KEYS_PASSWORD=/media/key/password    # a file with the password of those keys\n"
                        : "");
    }

    /** Only MariaDB's plugin for a file of keys knows these options. Any other server would not start with them. */
    private static boolean hasKeyFile(ServerEnvironment source) {
        return source.changed("file_key_management_filename");
    }

    private static boolean hasKeyPassword(ServerEnvironment source) {
        String name = "file_key_management_filekey";
        return hasKeyFile(source) && (source.changed(name) || source.secrets().contains(name));
    }

    /** The options that lead to a repository without the configuration file. */
    static String flags(Settings repository) {
        Location location = repository.get(Setting.LOCATION).orElseThrow();
        List<String> words = new ArrayList<>(List.of("-r", location.toString()));
        location.cloud().stream()
                .flatMap(provider -> provider.options().stream())
                .filter(option -> option.type() != ProviderOption.Type.SECRET && !option.equals(S3Provider.ACCESS_KEY))
                .forEach(option -> repository
                        .get(Setting.textOf(option))
                        .ifPresent(value -> words.addAll(List.of("--" + option.key(), value))));
        repository.get(Setting.S3_PATH_STYLE).ifPresent(on -> words.add(on ? "--s3-path-style" : "--no-s3-path-style"));
        return ShellWords.join(words);
    }
}
