package dev.lifeboat.core.config;

import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Provider;
import dev.lifeboat.core.storage.s3.S3Provider;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The environment's precedence over the file. */
public final class Environment {
    /** The storage clients read these variables themselves, so the file's value only has to make way. */
    private static final Map<Setting<?>, List<String>> READ_ELSEWHERE = readElsewhere();

    private Environment() {}

    /** The file's settings, less those that the environment overrides. */
    public static Settings over(Settings file, Map<String, String> environment) {
        boolean onS3 = file.get(Setting.LOCATION).flatMap(Location::cloud).equals(Optional.of(S3Provider.INSTANCE));
        Settings settings =
                onS3 && variable(environment, "AWS_CA_BUNDLE").isPresent() ? file.with(Setting.STORAGE_CA, null) : file;
        for (Map.Entry<Setting<?>, List<String>> entry : READ_ELSEWHERE.entrySet()) {
            if (entry.getValue().stream()
                    .anyMatch(name -> variable(environment, name).isPresent())) {
                settings = settings.with(entry.getKey(), null);
            }
        }
        return settings;
    }

    /** Where Lifeboat keeps what must outlast a run, if the environment names a place. */
    public static Optional<Path> stateFolder(Map<String, String> environment) {
        return variable(environment, "XDG_STATE_HOME")
                .or(() -> variable(environment, "HOME").map(home -> home + "/.local/state"))
                .map(state -> Path.of(state, "lifeboat"));
    }

    /** Where a private server's files go for the time being. */
    public static Path workFolder(Settings settings, Map<String, String> environment) {
        return settings.get(Setting.WORK_DIR)
                .orElseGet(() -> Path.of(variable(environment, "TMPDIR").orElse(System.getProperty("java.io.tmpdir"))));
    }

    /** An empty variable counts as unset. */
    public static Optional<String> variable(Map<String, String> environment, String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
    }

    private static Map<Setting<?>, List<String>> readElsewhere() {
        Map<Setting<?>, List<String>> variables = new HashMap<>();
        variables.put(Setting.PROXY, List.of("HTTPS_PROXY", "https_proxy"));
        for (Provider provider : Provider.all()) {
            provider.options().forEach(option -> variables.put(Setting.of(option), option.overriddenBy()));
        }
        return variables;
    }
}
