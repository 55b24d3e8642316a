package dev.lifeboat.core.storage;

import dev.lifeboat.core.job.Failure;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where objects live: a folder, or a prefix in a bucket. {@code toString} gives the spelling that {@link #parse} reads. */
public sealed interface Location {
    /** Reads a folder, or a {@link Provider}'s URL such as {@code s3://bucket/prefix}. Trailing slashes mean nothing. */
    static Location parse(String text) {
        String remedy = "Give a folder or one of " + Provider.spellings() + ".";
        if (text.isBlank()) {
            throw Failure.usage("The repository location is empty.", remedy);
        }
        if (text.equals("-")) {
            throw Failure.usage(
                    "A repository cannot be standard input or output.", remedy + " For a folder named -, write ./-.");
        }
        // One slash counts too: a mistyped bucket must not quietly become a local folder named "s3:".
        Matcher url = Pattern.compile("(?s)([A-Za-z][A-Za-z0-9+.-]+):/(/?)([^/]*)/?(.*?)/*")
                .matcher(text);
        if (!url.matches()) {
            try {
                return new Folder(Path.of(text));
            } catch (InvalidPathException e) {
                throw Failure.usage("'%s' is not a valid path.".formatted(text), remedy);
            }
        }
        String scheme = url.group(1).toLowerCase(Locale.ROOT);
        if (url.group(2).isEmpty()) {
            throw Failure.usage("The location needs two slashes after '%s:'.".formatted(scheme), remedy);
        }
        Provider provider = Provider.of(text)
                .orElseThrow(() ->
                        Failure.usage("Locations that start with %s:// are not supported.".formatted(scheme), remedy));
        return new Bucket(provider, url.group(3), url.group(4));
    }

    /** Empty for a folder. */
    default Optional<Provider> cloud() {
        return this instanceof Bucket bucket ? Optional.of(bucket.provider()) : Optional.empty();
    }

    /** The full name of a key, for messages. */
    default String describe(String key) {
        return key.isEmpty() ? toString() : this + "/" + key;
    }

    /** The location of a folder in this one; this one itself for an empty name. */
    default Location below(String folder) {
        return parse(describe(folder));
    }

    record Folder(Path path) implements Location {
        public Folder {
            path = path.toAbsolutePath();
        }

        @Override
        public String toString() {
            return path.toString();
        }
    }

    /** {@code prefix} is empty or a key, with no slash at either end. */
    record Bucket(Provider provider, String name, String prefix) implements Location {
        public Bucket {
            if (!name.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,254}")) {
                // The name is not echoed: people put user:password@ there.
                throw Failure.usage(
                        "The location has no valid %s name.".formatted(provider.bucketNoun()),
                        "The name is letters, digits, '.', '_' and '-'. An endpoint has an option of its own.");
            }
            if (!prefix.isEmpty() && !Keys.isValid(prefix)) {
                throw Failure.usage(
                        "'%s' is not a valid prefix.".formatted(prefix),
                        "Leave no empty, '.' or '..' part between its slashes.");
            }
        }

        /** The name in the bucket of a key or key prefix of this location. */
        public String absolute(String key) {
            return prefix.isEmpty() ? key : prefix + "/" + key;
        }

        /** The reverse of {@link #absolute}. */
        public String relative(String objectName) {
            return prefix.isEmpty() ? objectName : objectName.substring(prefix.length() + 1);
        }

        @Override
        public String toString() {
            return provider.scheme() + "://" + name + (prefix.isEmpty() ? "" : "/" + prefix);
        }
    }
}
