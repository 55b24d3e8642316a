package dev.lifeboat.core.logical;

import dev.lifeboat.core.catalog.Selection;
import dev.lifeboat.core.dump.KeyCuts;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.repository.BackupReader;
import dev.lifeboat.core.repository.Identity;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Manifest;
import dev.lifeboat.core.repository.Recipient;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.RepositorySettings;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The chunks of a backup that a new increment may refer to. */
public final class ParentChunks {
    /** Why a backup cannot be built on, as a sentence. */
    public static final class Unusable extends Exception {
        Unusable(Manifest parent, String reason) {
            super("Backup %s %s.".formatted(parent.name(), reason));
        }
    }

    private final BackupReader reader;
    private final ChunkHashes hashes;

    private ParentChunks(BackupReader reader, ChunkHashes hashes) {
        this.reader = reader;
        this.hashes = hashes;
    }

    /** An encrypted parent takes the {@link IncrementKey} as {@code keys}. */
    public static ParentChunks read(Repository repository, Manifest parent, Selection selection, List<Identity> keys)
            throws Unusable {
        RepositorySettings settings = repository.settings();
        if (!Set.copyOf(parent.recipients())
                .equals(settings.recipients().stream().map(Recipient::key).collect(Collectors.toSet()))) {
            throw new Unusable(parent, "has other recipients");
        }
        if (!parent.compression()
                .equals(settings.compression().of(parent.kind()).toString())) {
            throw new Unusable(parent, "is compressed in another way");
        }
        if (parent.encrypted() && keys.isEmpty()) {
            throw new Unusable(
                    parent,
                    "is encrypted, and this host has no home folder to keep a key for its hashes in. Give "
                            + Option.INCREMENT_KEY);
        }
        BackupReader reader;
        Optional<ChunkHashes> hashes;
        try {
            reader = repository.readStored(parent);
            hashes = reader.readHashes(keys, ChunkHashes.class);
        } catch (Failure failure) {
            if (failure.kind() != Failure.Kind.DAMAGED && failure.kind() != Failure.Kind.REFUSED) {
                throw failure;
            }
            throw new Unusable(
                    parent,
                    failure.subject() == Subject.INPUT
                            ? "has its hashes encrypted for a key that this host does not have. If hosts take turns or keep no files, give them one "
                                    + Option.INCREMENT_KEY
                            : "has hashes that cannot be read: "
                                    + failure.problem().replaceFirst("\\.$", ""));
        }
        if (hashes.isEmpty()) {
            throw new Unusable(parent, "has no hashes of its chunks");
        }
        // A lifecycle rule has moved old chunks away, and tonight's backup must not need a thaw because of that.
        if (reader.isPartlyArchived() && !isArchiveClass(settings.storage().storageClass())) {
            throw new Unusable(parent, "has chunks in an archive tier");
        }
        // Copying an increment copies its parents, which must not hold what it was meant to leave out.
        if (!hashes.get().selection().equals(selection.toString())) {
            throw new Unusable(parent, "is of other tables or rows");
        }
        return new ParentChunks(reader, hashes.get());
    }

    private static boolean isArchiveClass(@Nullable String storageClass) {
        return storageClass != null && storageClass.matches("(?i)GLACIER|(DEEP_)?ARCHIVE");
    }

    BackupReader reader() {
        return reader;
    }

    /** With the paths by which the increment refers to them. */
    List<ChunkHashes.Entry> chunks() {
        return hashes.chunks().stream()
                .map(chunk ->
                        new ChunkHashes.Entry(Layout.inherited(reader.manifest().name(), chunk.path()), chunk.sha256()))
                .toList();
    }

    List<KeyCuts> cuts() {
        return hashes.cuts();
    }
}
