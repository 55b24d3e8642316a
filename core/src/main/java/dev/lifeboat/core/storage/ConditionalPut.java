package dev.lifeboat.core.storage;

import java.util.Optional;

/**
 * A put for a service that may let an object be created but not replaced, as under a retention policy or a write-only
 * role. Repeating a put whose answer was lost would be refused there, so it first asks only to create the object.
 */
public interface ConditionalPut {
    /** With {@code onlyIfAbsent}, fails with {@code EXISTS} if the key is taken. */
    void send(boolean onlyIfAbsent) throws StorageException;

    /** The stored object's MD5 in Base64; empty if it is gone or has none. */
    Optional<String> storedMd5() throws StorageException;

    default void run(Md5 digest) throws StorageException {
        try {
            send(true);
        } catch (StorageException e) {
            if (e.kind() != StorageException.Kind.EXISTS) {
                throw e;
            }
            if (!storedMd5().equals(Optional.of(digest.base64()))) {
                send(false);
            }
        }
    }
}
