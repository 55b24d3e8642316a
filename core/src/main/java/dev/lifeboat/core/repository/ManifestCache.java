package dev.lifeboat.core.repository;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.transfer.Transfer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies of a repository's manifests in one object, which spares a report one request for each backup. It decides nothing:
 * a copy counts only while the listing shows its manifest with the same size and time, and it may be missing, old or damaged.
 */
record ManifestCache(Transfer transfer) {
    /** Fewer manifests are read in two round trips. */
    static final int FEWEST_BACKUPS = 16;

    private static final Logger LOG = LoggerFactory.getLogger(ManifestCache.class);
    private static final Pattern KEY = Pattern.compile("_manifests-[0-9a-f-]{36}\\.json\\.zst");
    private static final long MOST_BYTES = 64L * Units.MIB;

    record Copy(ObjectInfo listed, Manifest manifest) {
        Copy {
            Stream.of(listed, manifest).forEach(Objects::requireNonNull);
        }
    }

    private record Content(List<Copy> copies) {
        Content {
            copies = List.copyOf(copies);
        }
    }

    /** @param top the objects at the top of the repository */
    Map<ObjectInfo, BackupEntry> read(List<ObjectInfo> top) {
        Map<ObjectInfo, BackupEntry> entries = new HashMap<>();
        newestFirst(top).findFirst().flatMap(this::content).stream()
                .flatMap(content -> content.copies().stream())
                .filter(copy -> copy.manifest().isUnderstood())
                .forEach(copy -> entries.put(
                        copy.listed(),
                        BackupEntry.complete(copy.manifest(), copy.listed().modified())));
        return entries;
    }

    /**
     * Of two writers at once, neither has listed the other's object, so one always stays. The account that backs up may
     * be unable to delete, and the one that prunes unable to store, so the latter then leaves the newest.
     */
    void replace(List<ObjectInfo> top, List<Copy> copies) {
        int toKeep = 1;
        try {
            if (copies.size() >= FEWEST_BACKUPS) {
                transfer.put(
                        "_manifests-%s.json.zst".formatted(UUID.randomUUID()),
                        new Sealer(Compression.DEFAULT, List.of()).seal(StoredJson.write(new Content(copies))));
            }
            toKeep = 0;
        } finally {
            transfer.deleteAll(
                    newestFirst(top).skip(toKeep).map(ObjectInfo::key).toList());
        }
    }

    private static Stream<ObjectInfo> newestFirst(List<ObjectInfo> top) {
        return top.stream()
                .filter(object -> KEY.matcher(object.key()).matches())
                .sorted(Comparator.comparing(ObjectInfo::modified).reversed());
    }

    private Optional<Content> content(ObjectInfo cache) {
        try {
            return transfer.getIfPresent(cache)
                    .map(stored -> new Unsealer(List.of()).unseal(cache.key(), stored, MOST_BYTES))
                    .map(json -> StoredJson.read(json, Content.class, cache.key()));
        } catch (Failure failure) {
            if (failure.kind() == Failure.Kind.CANCELLED || failure.kind() == Failure.Kind.UNREACHABLE) {
                throw failure;
            }
            LOG.debug("Reading every manifest instead of {}", cache.key(), failure);
            return Optional.empty();
        }
    }
}
