package dev.lifeboat.core.config;

import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.server.ConnectionOptions;
import dev.lifeboat.core.server.ServerSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Turns settings into the way to a server. The option files of the {@code mysql} client fill what is left unset. */
public final class Connections {

    private Connections() {}

    /** Fetches the profile's password, unless another is given or the flags lead to another account. */
    public static ServerSettings resolve(
            Settings flags, Settings profile, Map<String, String> environment, Supplier<Secret> prompt, Job job) {
        return resolve(flags, profile, false, environment, prompt, job);
    }

    /** For a server that the user chose by name, which no variable may turn into another. */
    public static ServerSettings resolveNamed(
            Settings flags, Settings server, Map<String, String> environment, Supplier<Secret> prompt, Job job) {
        return resolve(flags, server, true, environment, prompt, job);
    }

    private static ServerSettings resolve(
            Settings flags,
            Settings server,
            boolean chosenByName,
            Map<String, String> environment,
            Supplier<Secret> prompt,
            Job job) {
        Map<String, String> given = options(flags);
        flags.secret(Setting.PASSWORD, environment, job)
                .ifPresent(password -> given.put("password", password.reveal()));
        Supplier<Secret> password = server.get(Setting.PASSWORD)
                .<Supplier<Secret>>map(source -> () -> source.fetch(environment, job))
                .orElse(null);
        return ConnectionOptions.resolve(
                given, new ConnectionOptions.Saved(options(server), password, chosenByName), environment, prompt, job);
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
