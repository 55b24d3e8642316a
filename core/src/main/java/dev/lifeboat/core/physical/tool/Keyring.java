package dev.lifeboat.core.physical.tool;

import dev.lifeboat.core.io.TextFiles;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.server.environment.KnownSettings;
import dev.lifeboat.core.server.environment.ServerOptionFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Tablespaces that the server encrypted cannot be prepared without its keys, which no backup holds. */
public final class Keyring {
    private Keyring() {}

    /** Goes by what the backup program wrote into {@code backup-my.cnf}. */
    public static void require(String backup, Map<String, String> serverOptions, List<String> prepareOptions) {
        if (KnownSettings.givesKeys(prepareOptions)) {
            return;
        }
        if (!serverOptions.getOrDefault("master_key_id", "0").equals("0")) {
            throw Failure.refused(
                    Subject.INPUT,
                    "Backup %s is of a server that encrypts tablespaces, and preparing it needs that server's keyring."
                            .formatted(backup),
                    "Name it as xtrabackup takes it, such as %s=--component-keyring-config=FILE or %s=--keyring-file-data=FILE."
                            .formatted(Option.PREPARE_OPTION, Option.PREPARE_OPTION));
        }
        String keys = serverOptions.getOrDefault("file_key_management_filename", "");
        String password = serverOptions.getOrDefault("file_key_management_filekey", "");
        for (String file : List.of(keys, password.startsWith("FILE:") ? password.substring("FILE:".length()) : "")) {
            if (!file.isEmpty() && !Files.isReadable(Path.of(file))) {
                throw Failure.refused(
                        Subject.INPUT,
                        "Backup %s is of a server that encrypts tablespaces, and its key file %s cannot be read here."
                                .formatted(backup, file),
                        "Put the file there, or give %s=--file-key-management-filename=FILE."
                                .formatted(Option.SERVER_OPTION));
            }
        }
    }

    /** Whether it is an option of MariaDB's plugin that reads keys from a file. */
    public static boolean namesKeyFile(String option) {
        return option.matches("(?s)--file.key.management[\\w-]+=.*");
    }

    /** Closing it puts the files back, since an option may be a password. */
    interface Moved extends AutoCloseable {
        @Override
        void close();
    }

    /** mariabackup takes the plugin's options only from each folder's {@code backup-my.cnf}, so they are added there. */
    static Moved pointAt(List<String> options, List<Path> folders) {
        String lines = options.stream()
                .filter(Keyring::namesKeyFile)
                .map(ServerOptionFile::line)
                .collect(Collectors.joining("\n"));
        Map<Path, String> originals = new HashMap<>();
        for (Path folder : lines.isEmpty() ? List.<Path>of() : folders) {
            Path file = folder.resolve("backup-my.cnf");
            String original = TextFiles.read(file);
            originals.put(file, original);
            TextFiles.replace(file, original + "\n" + lines + "\n", "rw-------");
        }
        return () -> originals.forEach((file, text) -> TextFiles.replace(file, text, "rw-------"));
    }
}
