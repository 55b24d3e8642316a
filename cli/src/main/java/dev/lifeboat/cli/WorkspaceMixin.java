package dev.lifeboat.cli;

import dev.lifeboat.core.config.Environment;
import dev.lifeboat.core.config.Setting;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.recovery.PrivateServerOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where and how a command opens a backup on a private server, along with {@link ServerBinMixin} and {@link ServerOptionsMixin}. */
final class WorkspaceMixin extends SharedOptions {
    @Option(
            names = "--work-dir",
            paramLabel = "DIR",
            order = 352,
            description = "Where a private server's files go meanwhile. Default: TMPDIR, or /tmp.")
    @Nullable
    Path folder;

    @Option(
            names = "--prepare-option",
            paramLabel = "OPTION",
            parameterConsumer = PassedOn.class,
            order = 353,
            description = "Physical: pass this on to xtrabackup or mariabackup --prepare.")
    List<String> prepareOptions = new ArrayList<>();

    PrivateServerOptions workspace() {
        Settings given = settings();
        return new PrivateServerOptions(
                Environment.workFolder(given, environment()),
                given.get(Setting.SERVER_BIN),
                given.list(Setting.SERVER_OPTIONS),
                prepareOptions);
    }

    @Override
    Settings over(Settings lower) {
        return folder == null ? lower : lower.with(Setting.WORK_DIR, folder);
    }
}
