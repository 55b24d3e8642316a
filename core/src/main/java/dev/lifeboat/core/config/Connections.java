package dev.lifeboat.core.config;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.server.ConnectionOptions;
import dev.lifeboat.core.server.ServerSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Turns settings into the way to a server. The option files of the {@code mysql} client fill what is left unset. */
public final class Connections {
    private static final String PASSWORD_VARIABLE = "MYSQL_PWD";

    private Connections() {}

    /** Fetches the profile's password, unless a flag or the environment gives one. */
    public static ServerSettings resolve(
            Settings flags, Settings profile, Map<String, String> environment, Supplier<Secret> prompt, Job job) {
        Map<String, String> given = options(flags);
        Map<String, String> saved = options(profile);
        flags.secret(Setting.PASSWORD, environment, job)
                .or(() -> profile.get(Setting.PASSWORD)
                        .map(source -> Environment.variable(environment, PASSWORD_VARIABLE)
                                .map(Secret::new)
                                .orElseGet(() -> source.fetch(environment, job))))
                .ifPresent(password -> given.put("password", password.reveal()));
        return ConnectionOptions.resolve(given, saved, environment, prompt, job);
    }

    /** For a server that the user chose by name, which no variable may turn into another. */
    public static ServerSettings resolveNamed(
            Settings flags, Settings server, Map<String, String> environment, Supplier<Secret> prompt, Job job) {
        Map<String, String> rest = new HashMap<>(environment);
        List.of("MYSQL_HOST", "MYSQL_TCP_PORT", "MYSQL_UNIX_PORT").forEach(rest::remove);
        return resolve(
                flags.with(
                        Setting.PASSWORD,
                        flags.over(server).get(Setting.PASSWORD).orElse(null)),
                server,
                rest,
                prompt,
                job);
    }

    private static Map<String, String> options(Settings settings) {
        Map<String, String> options = new HashMap<>();
        for (Setting<?> setting : Setting.of(Group.SERVERS)) {
            if (!setting.equals(Setting.PASSWORD)) {
                String name = setting.equals(Setting.PROTOCOL_COMPRESSION) ? "compress" : setting.key();
                settings.get(setting).ifPresent(value -> options.put(name, value.toString()));
            }
        }
        return options;
    }
}
