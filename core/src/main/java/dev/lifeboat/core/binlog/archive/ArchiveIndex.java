package dev.lifeboat.core.binlog.archive;

import dev.lifeboat.core.repository.Layout;
import dev.lifeboat.core.repository.Repository;
import dev.lifeboat.core.repository.Sealer;
import dev.lifeboat.core.repository.StoredJson;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.transfer.Transfer;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The small objects that describe one history of archived logs. Archives of release 1.0.0 have none. */
public final class ArchiveIndex {
    private static final String FILTERS = "filters/";

    private final Repository repository;
    private final String folder;

    /** {@code history} is a {@link History#id()}. */
    public ArchiveIndex(Repository repository, String history) {
        this.repository = repository;
        this.folder = Layout.BINLOG_INDEX + history + "/";
    }

    /** The filters that were in force while these files were archived. Reading them needs the key of the logs. */
    public Set<LogFilter> filters(long firstFile, long lastFile) {
        return repository.transfer().list(folder + FILTERS).stream()
                .map(ObjectInfo::key)
                .filter(key -> fileOf(key) >= firstFile && fileOf(key) <= lastFile)
                .map(key -> StoredJson.read(
                        repository.unsealer().unseal(key, repository.transfer().get(key), Transfer.SMALL_OBJECT),
                        LogFilter.class,
                        key))
                .collect(Collectors.toSet());
    }

    /** It names schemas, so it is encrypted like the logs. */
    void putFilter(long file, LogFilter filter) {
        Sealer sealer = repository.sealer();
        String key = key(FILTERS, file) + sealer.suffix();
        if (repository.transfer().find(key).isEmpty()) {
            repository.transfer().put(key, sealer.seal(StoredJson.write(filter)));
        }
    }

    private String key(String kind, long file) {
        return String.format(Locale.ROOT, "%s%s%06d.json", folder, kind, file);
    }

    /** -1 for an object that is not about one file. */
    private static long fileOf(String key) {
        Matcher number = Pattern.compile(".*/(\\d{6,10})\\.json[.a-z]*").matcher(key);
        return number.matches() ? Long.parseLong(number.group(1)) : -1;
    }
}
