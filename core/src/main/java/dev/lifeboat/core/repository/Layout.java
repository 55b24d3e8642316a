package dev.lifeboat.core.repository;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Failure;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The names of backups and series, and the keys that they lead to. */
public final class Layout {
    public static final String LATEST = "latest";

    /** The series of streams that were given none. */
    public static final String NO_SERIES = "stream";

    public static final String STARTED = "started.json";
    public static final String EVENTS = "_events/";
    public static final String BINLOGS = "_binlogs/";

    /** What is known about archived binary logs beyond the keys of their segments. */
    public static final String BINLOG_INDEX = "_binlog_index/";

    public static final String MANIFEST_SUFFIX = ".manifest.json";
    static final String SIDECAR_SUFFIX = ".md5";
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,199}");

    private static final Pattern PATH = Pattern.compile(
            "(tables/\\d{6,}/\\d{6,}\\.tsv|stream/\\d{8,}|contents/(\\d{6,}|hashes)\\.json|schema/(\\d{6,}|accounts)\\.sql)(\\.zst)?(\\.age)?");

    private static final String BESIDE = "../";

    private Layout() {}

    /** Whether a backup's data or index can have this path. Anything else in its folder is somebody else's. */
    static boolean isPath(String path) {
        return PATH.matcher(path).matches();
    }

    public static boolean isName(String name) {
        return NAME.matcher(name).matches()
                && !name.equals(LATEST)
                && !name.endsWith(MANIFEST_SUFFIX)
                && !name.endsWith(SIDECAR_SUFFIX);
    }

    public static String checkName(String name) {
        if (!isName(name)) {
            throw Failure.usage(
                    "'%s' cannot be the name of a backup.".formatted(name),
                    "Use up to 200 letters, digits, '.', '_' and '-', starting with a letter or digit. It may not be"
                            + " 'latest', or end in .md5 or .manifest.json.");
        }
        return name;
    }

    static void checkSeries(String series) {
        if (series.isBlank() || series.length() > 300 || series.chars().anyMatch(Character::isISOControl)) {
            throw Failure.usage(
                    "'%s' cannot be the name of a series.".formatted(series), "Use 1 to 300 printable characters.");
        }
    }

    /**
     * The series of a backup whose user named none.
     *
     * @param server what tells this server from others, such as its host name and port
     * @param selection any stable spelling of what was selected, or empty for everything. It is hashed, because a
     *     manifest names no table.
     */
    public static String defaultSeries(Manifest.Kind kind, String server, String selection) {
        String series = kind + "-" + server.replaceAll("[^A-Za-z0-9._-]+", "-");
        return selection.isEmpty()
                ? series
                : series + "-" + sha256(selection.getBytes(UTF_8)).substring(0, 8);
    }

    public static String manifest(String name) {
        return name + MANIFEST_SUFFIX;
    }

    public static String sidecar(String name) {
        return name + SIDECAR_SUFFIX;
    }

    public static String started(String name) {
        return object(name, STARTED);
    }

    public static String object(String name, String path) {
        return isInherited(path) ? path.substring(BESIDE.length()) : name + "/" + path;
    }

    /** The path by which an increment refers to what its parent has at {@code path}. */
    public static String inherited(String parent, String path) {
        return BESIDE + object(parent, path);
    }

    /** Whether the path leads into the folder of another backup. */
    public static boolean isInherited(String path) {
        return path.startsWith(BESIDE);
    }

    /** The folders in which a backup's objects lie: its own, and those of any ancestors. */
    static Set<String> folders(String name, Collection<String> paths) {
        return Stream.concat(Stream.of(started(name)), paths.stream().map(path -> object(name, path)))
                .map(key -> key.substring(0, key.indexOf('/') + 1))
                .collect(Collectors.toSet());
    }

    public static String events(String name) {
        return EVENTS + name + "/";
    }

    public static String sha256(byte[] bytes) {
        return HexFormat.of().formatHex(newSha256().digest(bytes));
    }

    static MessageDigest newSha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java runtime has SHA-256", e);
        }
    }
}
