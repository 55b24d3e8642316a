package dev.lifeboat.core.storage;

import java.util.List;

/**
 * What lies under a prefix, in the order of the keys' UTF-8 bytes.
 *
 * @param folders in a shallow listing, the prefixes that hold further keys; each ends with a slash
 */
public record Listing(List<ObjectInfo> objects, List<String> folders) {
    public Listing {
        objects = List.copyOf(objects);
        folders = List.copyOf(folders);
    }
}
