package dev.lifeboat.core.physical.tool;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Tablespaces that the server encrypted cannot be prepared without its keys, which no backup holds. */
public final class Keyring {
    private Keyring() {}

    /** Goes by what the backup program wrote into {@code backup-my.cnf}. */
    public static void require(String backup, Map<String, String> serverOptions, List<String> prepareOptions) {
        if (prepareOptions.stream()
                .anyMatch(option -> option.matches("(?s)--[^=]*(keyring|transition[-_]key|key[-_]management).*"))) {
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
                                .formatted(Option.PREPARE_OPTION));
            }
        }
    }
}
