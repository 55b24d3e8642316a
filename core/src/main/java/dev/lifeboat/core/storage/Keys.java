package dev.lifeboat.core.storage;

import java.util.Comparator;

/** A key is names joined by slashes. No name is empty, {@code .} or {@code ..}, so none can lead out of its location. */
public final class Keys {
    /** The order in which every store lists. */
    public static final Comparator<String> ORDER = Keys::compareCodePoints;

    private Keys() {}

    public static boolean isValid(String key) {
        for (String name : key.split("/", -1)) {
            if (name.isEmpty() || name.equals(".") || name.equals("..") || name.indexOf('\0') >= 0) {
                return false;
            }
        }
        return true;
    }

    public static String check(String key) throws StorageException {
        if (!isValid(key)) {
            throw notAKey(key);
        }
        return key;
    }

    /** A prefix is the start of some valid key. */
    public static String checkPrefix(String prefix) throws StorageException {
        if (!isValid(prefix + "x")) {
            throw notAKey(prefix);
        }
        return prefix;
    }

    private static StorageException notAKey(String key) {
        return new StorageException(
                StorageException.Kind.REJECTED,
                "'%s' is not a valid object name".formatted(key),
                "Use a name with no empty, '.' or '..' part between its slashes.",
                null);
    }

    private static int compareCodePoints(String left, String right) {
        int shared = Math.min(left.length(), right.length());
        for (int i = 0; i < shared; i++) {
            if (left.charAt(i) != right.charAt(i)) {
                return Integer.compare(left.codePointAt(i), right.codePointAt(i));
            }
        }
        return Integer.compare(left.length(), right.length());
    }
}
