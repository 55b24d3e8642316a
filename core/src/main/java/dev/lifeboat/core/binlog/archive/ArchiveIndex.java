package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.binlog.event.Position;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.Sealer;
import dev.lifeboat.core.repository.StoredJson;
import dev.lifeboat.core.server.GtidSet;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.transfer.Download;
import dev.lifeboat.core.transfer.Fetch;
import dev.lifeboat.core.transfer.Fetched;
import dev.lifeboat.core.transfer.Transfer;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The small objects that describe one history of archived logs. Archives of release 1.0.0 have none. */
public final class ArchiveIndex {
    private static final String FILTERS = "filters/";
    private static final String STARTS = "starts/";
    private static final String LOST = "lost/";
    private static final String LISTED = "listed/";
    private static final String CHECKPOINTS = "checkpoints/";
    private static final Pattern FILE =
            Pattern.compile(".*/(?:filters|starts|lost)/(\\d{6,10})(?:-\\d+)?\\.json[.a-z]*");

    /** Keys count down from here, so that a listing begins with the newest. */
    private static final long LAST_MILLISECOND = 999_999_999_999_999L;

    private static final int READ_ATTEMPTS = 5;

    /** What the server had executed when it began a file. */
    private record Start(GtidSet gtids) {}

    private final Repository repository;
    private final String folder;

    /** {@code history} is a {@link History#id()}. */
    public ArchiveIndex(Repository repository, String history) {
        this.repository = repository;
        this.folder = Layout.BINLOG_INDEX + history + "/";
    }

    /** The filters that were in force while these files were archived. Reading them needs the key of the logs. */
    public Set<LogFilter> filters(long firstFile, long lastFile) {
        List<ObjectInfo> objects = repository.transfer().list(folder + FILTERS).stream()
                .filter(object -> fileOf(object.key()) >= firstFile && fileOf(object.key()) <= lastFile)
                .toList();
        Set<LogFilter> filters = new HashSet<>();
        try (Download<ObjectInfo> download =
                repository.transfer().download(objects, object -> new Fetch(object.key(), object.size(), null))) {
            for (Fetched<ObjectInfo> next = download.next(); next != null; next = download.next()) {
                try (Fetched<ObjectInfo> fetched = next) {
                    String key = fetched.item().key();
                    byte[] json =
                            repository.unsealer().unseal(key, fetched.bytes().toByteArray(), Transfer.SMALL_OBJECT);
                    filters.add(StoredJson.read(json, LogFilter.class, key));
                }
            }
        }
        return filters;
    }

    /**
     * It names schemas, so it is encrypted like the logs, and an archiver cannot compare it with the last run's. A
     * replica's filters can change within a file, so they are stored by where the run saw them.
     */
    void putFilter(Position from, LogFilter filter) {
        Sealer sealer = repository.sealer();
        String part = filter.replication() == null ? "" : "-" + from.offset();
        String key = key(FILTERS, from.file(), part) + sealer.suffix();
        if (repository.transfer().find(key).isEmpty()) {
            repository.transfer().put(key, sealer.seal(StoredJson.write(filter)));
        }
    }

    Optional<GtidSet> start(long file) {
        String key = key(STARTS, file);
        return repository
                .transfer()
                .getIfPresent(key)
                .map(json -> StoredJson.read(json, Start.class, key).gtids());
    }

    void putStart(long file, GtidSet gtids) {
        if (repository.transfer().find(key(STARTS, file)).isEmpty()) {
            repository.transfer().put(key(STARTS, file), StoredJson.write(new Start(gtids)));
        }
    }

    /** The files that were found to hold less than a checkpoint said. */
    Set<Long> filesWithLosses() {
        return repository.transfer().list(folder + LOST).stream()
                .map(object -> fileOf(object.key()))
                .collect(Collectors.toSet());
    }

    void putLoss(long file) {
        repository.transfer().put(key(LOST, file), StoredJson.write(Map.of()));
    }

    /** By the storage's clock, when every segment was last listed and all losses were recorded. */
    Optional<Instant> lastListed() {
        return repository.transfer().first(folder + LISTED).map(ObjectInfo::modified);
    }

    void putListed(Instant now) {
        repository.transfer().put(newestFirst(LISTED, now.toEpochMilli()), StoredJson.write(Map.of()));
    }

    /** The newest. One that is damaged counts as none, since the segments tell the same, only more slowly. */
    Optional<Checkpoint> checkpoint() {
        // An archiver may replace the one that was listed before it is read.
        for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
            Optional<ObjectInfo> newest = repository.transfer().first(folder + CHECKPOINTS);
            if (newest.isEmpty()) {
                break;
            }
            try {
                Optional<byte[]> json = repository.transfer().getIfPresent(newest.get());
                if (json.isPresent()) {
                    return Optional.of(StoredJson.read(
                            json.get(), Checkpoint.class, newest.get().key()));
                }
            } catch (Failure e) {
                if (e.kind() != Failure.Kind.DAMAGED) {
                    throw e;
                }
                break;
            }
        }
        return Optional.empty();
    }

    void put(Checkpoint checkpoint) {
        repository.transfer().put(key(checkpoint), StoredJson.write(checkpoint));
    }

    /** Returns false if the storage will not have it, as under an object lock. */
    boolean delete(Checkpoint replaced) {
        try {
            repository.transfer().withRetriesAtMost(1).delete(key(replaced));
            return true;
        } catch (Failure e) {
            if (e.kind() != Failure.Kind.FAILED) {
                throw e;
            }
            return false;
        }
    }

    /** Copies what concerns the files from {@code firstFile} on. */
    void copyTo(ArchiveIndex target, long firstFile) {
        Transfer to = target.repository.transfer();
        for (String kind : List.of(FILTERS, STARTS, LOST)) {
            Set<String> there =
                    to.list(folder + kind).stream().map(ObjectInfo::key).collect(Collectors.toSet());
            repository.transfer().list(folder + kind).stream()
                    .filter(object -> fileOf(object.key()) >= firstFile && !there.contains(object.key()))
                    .forEach(object ->
                            repository.transfer().getIfPresent(object).ifPresent(bytes -> to.put(object.key(), bytes)));
        }
    }

    void putIfNew(Checkpoint checkpoint) {
        if (repository.transfer().find(key(checkpoint)).isEmpty()) {
            put(checkpoint);
        }
    }

    /** The keys of what concerns the files before {@code firstKept}, and of the records that have been replaced. */
    List<String> obsolete(long firstKept) {
        List<String> keys =
                repository.transfer().list(folder).stream().map(ObjectInfo::key).toList();
        return Stream.concat(
                        keys.stream().filter(key -> fileOf(key) >= 0 && fileOf(key) < firstKept),
                        Stream.of(CHECKPOINTS, LISTED)
                                .flatMap(kind -> keys.stream()
                                        .filter(key -> key.startsWith(folder + kind))
                                        .skip(firstKept == Long.MAX_VALUE ? 0 : 1)))
                .toList();
    }

    private String key(Checkpoint checkpoint) {
        return newestFirst(CHECKPOINTS, checkpoint.written());
    }

    private String newestFirst(String kind, long millis) {
        return String.format(Locale.ROOT, "%s%s%015d.json", folder, kind, LAST_MILLISECOND - millis);
    }

    private String key(String kind, long file) {
        return key(kind, file, "");
    }

    private String key(String kind, long file, String part) {
        return String.format(Locale.ROOT, "%s%s%06d%s.json", folder, kind, file, part);
    }

    /** -1 for an object that is not about one file. */
    private static long fileOf(String key) {
        Matcher number = FILE.matcher(key);
        return number.matches() ? Long.parseLong(number.group(1)) : -1;
    }
}
