package dev.lifeboat.core.config;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.server.ConnectionOptions;
import dev.lifeboat.core.server.ServerSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Turns settings into the way to a server. The option files of the {@code mysql} client fill what is left unset.
 * The result is for one job: all its connections reach one server. */
public final class Connections {

    private Connections() {}

    /** Fetches the profile's password, unless another is given or the flags lead to another account. */
    public static ServerSettings resolve(
            Settings flags, Settings profile, Map<String, String> environment, Supplier<Secret> prompt, Job job) {
        ListedHost.requireNotOverridden(flags, profile, environment);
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
        Optional<Secret> typed = credential(flags, environment, job).map(Supplier::get);
        typed.ifPresent(secret -> given.put("password", ""));
        Supplier<Secret> stored = credential(server, environment, job).orElse(null);
        ServerSettings resolved = ConnectionOptions.resolve(
                given, new ConnectionOptions.Saved(options(server), stored, chosenByName), environment, prompt, job);
        return typed.map(resolved::withPassword).orElse(resolved).pinnedAnew();
    }

    private static Optional<Supplier<Secret>> credential(Settings settings, Map<String, String> environment, Job job) {
        Optional<SecretSource> password = settings.get(Setting.PASSWORD);
        Optional<SecretSource> token = settings.get(Setting.TOKEN);
        if (token.isEmpty()) {
            return password.map(source -> () -> source.fetch(environment, job));
        }
        if (password.isPresent()) {
            throw Failure.usage("The server is given both a password and a token.", "Keep one of them.");
        }
        // A job that is cancelled still needs connections, to clean up.
        return Optional.of(() -> renewed(token.get(), environment, job.uncancellable()));
    }

    /** A source that has given a token is set up rightly, so its later failures are an outage, and worth waiting for. */
    private static Secret renewed(SecretSource token, Map<String, String> environment, Job job) {
        AtomicBoolean hasWorked = new AtomicBoolean();
        return Secret.token(() -> {
            try {
                Secret fetched = token.fetch(environment, job);
                hasWorked.set(true);
                return fetched;
            } catch (Failure e) {
                if (!hasWorked.get() || e.kind() == Failure.Kind.CANCELLED) {
                    throw e;
                }
                throw new Failure(Failure.Subject.SERVER, Failure.Kind.UNREACHABLE, e.problem(), e.remedy(), e);
            }
        });
    }

    private static Map<String, String> options(Settings settings) {
        Map<String, String> options = new HashMap<>();
        for (Setting<?> setting : Setting.of(Group.SERVERS)) {
            if (!setting.equals(Setting.PASSWORD) && !setting.equals(Setting.TOKEN)) {
                String name = setting.equals(Setting.PROTOCOL_COMPRESSION) ? "compress" : setting.key();
                settings.get(setting).ifPresent(value -> options.put(name, value.toString()));
            }
        }
        return options;
    }
}
