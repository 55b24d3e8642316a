package dev.lifeboat.core.logical;

import dev.lifeboat.core.io.TextFiles;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Secret;
import dev.lifeboat.core.repository.Identity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The key with which the backing-up host reads the {@link ChunkHashes} of its encrypted backups. It opens nothing else,
 * and no restore needs it.
 *
 * @param file the user's; null for one in the state folder, which is made when it is first needed
 */
public record IncrementKey(@Nullable Path file, @Nullable Path stateFolder) {
    public static final IncrementKey NONE = new IncrementKey(null, null);

    private static final Logger LOG = LoggerFactory.getLogger(IncrementKey.class);

    /** Empty if none was given and this host has nowhere to keep one. */
    public List<Identity> obtain() {
        if (file != null) {
            return Identity.parse(new Secret(TextFiles.read(file)), file.toString());
        }
        if (stateFolder == null) {
            return List.of();
        }
        Path own = stateFolder.resolve("increment-key.txt");
        try {
            return Identity.read(own);
        } catch (Failure absentOrDamaged) {
            return create(stateFolder, own);
        }
    }

    private static List<Identity> create(Path folder, Path own) {
        try {
            Identity key = Identity.generate();
            Files.createDirectories(folder);
            TextFiles.replace(
                    own,
                    "# Lets this host take increments of encrypted backups. It opens no rows.\n"
                            + key.key().reveal() + "\n",
                    "rw-------");
            return List.of(key);
        } catch (IOException | Failure e) {
            LOG.debug("Could not keep a key in {}", own, e);
            return List.of();
        }
    }
}
