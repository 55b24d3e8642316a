package dev.lifeboat.core.transfer;

import dev.lifeboat.core.storage.Listing;
import dev.lifeboat.core.storage.Location;
import dev.lifeboat.core.storage.Md5;
import dev.lifeboat.core.storage.ObjectInfo;
import dev.lifeboat.core.storage.ObjectStore;
import dev.lifeboat.core.storage.Payload;
import dev.lifeboat.core.storage.StorageException;
import dev.lifeboat.core.storage.Tier;
import java.io.OutputStream;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads one folder of another store as a store of its own, so that a report on many repositories needs one client. */
final class FolderView implements ObjectStore {
    private final ObjectStore store;
    private final String prefix;
    private final Location location;

    /** By page token. Several parts of a report each ask what lies at the top. */
    private final Map<Optional<String>, Page> topLevel = new ConcurrentHashMap<>();

    /** @param prefix empty, or ending with a slash */
    FolderView(ObjectStore store, String prefix) {
        this.store = store;
        this.prefix = prefix;
        this.location = store.location().below(prefix);
    }

    @Override
    public void get(String key, OutputStream sink) throws StorageException {
        store.get(prefix + key, sink);
    }

    @Override
    public void getRange(String key, long offset, long length, OutputStream sink) throws StorageException {
        store.getRange(prefix + key, offset, length, sink);
    }

    @Override
    public Page list(String start, boolean shallow, @Nullable String pageToken) throws StorageException {
        boolean top = shallow && start.isEmpty();
        Page page = top ? topLevel.get(Optional.ofNullable(pageToken)) : null;
        if (page == null) {
            page = relative(store.list(prefix + start, shallow, pageToken));
            if (top) {
                topLevel.put(Optional.ofNullable(pageToken), page);
            }
        }
        return page;
    }

    private Page relative(Page page) {
        return new Page(
                new Listing(
                        page.listing().objects().stream()
                                .map(object -> new ObjectInfo(
                                        object.key().substring(prefix.length()),
                                        object.size(),
                                        object.modified(),
                                        object.archived()))
                                .toList(),
                        page.listing().folders().stream()
                                .map(folder -> folder.substring(prefix.length()))
                                .toList()),
                page.nextToken());
    }

    @Override
    public Location location() {
        return location;
    }

    @Override
    public void put(String key, Payload bytes, Md5 digest, Tier tier) {
        throw readOnly();
    }

    @Override
    public void putIfAbsent(String key, Payload bytes, Md5 digest) {
        throw readOnly();
    }

    @Override
    public void delete(String key) {
        throw readOnly();
    }

    @Override
    public void createContainer() {
        throw readOnly();
    }

    @Override
    public void close() {}

    private UnsupportedOperationException readOnly() {
        return new UnsupportedOperationException("The view of " + location() + " is only for reading");
    }
}
