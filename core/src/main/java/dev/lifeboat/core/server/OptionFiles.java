package dev.lifeboat.core.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.io.IoErrors;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Units;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * MySQL's option files, found and read as its own programs do it.
 *
 * @param system the files that apply to every user
 * @param only the value of {@code --defaults-file}
 * @param extra the value of {@code --defaults-extra-file}
 * @param none whether {@code --no-defaults} was given, which still leaves the login paths
 */
public record OptionFiles(
        List<Path> system, @Nullable Path only, @Nullable Path extra, boolean none, Map<String, String> environment) {
    public static final List<Path> SYSTEM = List.of(Path.of("/etc/my.cnf"), Path.of("/etc/mysql/my.cnf"));

    private static final int MAX_DEPTH = 10;
    private static final int MAX_BYTES = 4 * Units.MIB;
    private static final Pattern INCLUDE = Pattern.compile("!(include|includedir)\\s+(.+)");

    /**
     * One line of a file.
     *
     * @param name in lower case, with dashes for underscores and without {@code loose-}
     * @param value null where the line has no equals sign
     * @param file where the line stands
     * @param root the file that led there through {@code !include}, or else the same
     */
    public record Option(
            String group, String name, @Nullable String value, Path file, Path root) {
        /** Without the value, which may be a password. */
        @Override
        public String toString() {
            return "[" + group + "] " + name;
        }
    }

    /** The options of these groups in the order of reading, so that the last of a name counts. */
    public List<Option> read(Collection<String> groups) {
        List<Option> options = new ArrayList<>();
        if (only != null && !none) {
            readFile(only, true, List.of(), options);
        } else if (!none) {
            system.forEach(file -> readFile(file, false, List.of(), options));
            variable("MYSQL_HOME").ifPresent(home -> readFile(Path.of(home, "my.cnf"), false, List.of(), options));
            if (extra != null) {
                readFile(extra, true, List.of(), options);
            }
            home().ifPresent(home -> readFile(home.resolve(".my.cnf"), false, List.of(), options));
        }
        variable("MYSQL_TEST_LOGIN_FILE")
                .map(Path::of)
                .or(() -> home().map(home -> home.resolve(".mylogin.cnf")))
                .filter(Files::isRegularFile)
                .ifPresent(file -> readLoginFile(file, options));
        Set<String> wanted = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        wanted.addAll(groups);
        variable("MYSQL_GROUP_SUFFIX").ifPresent(suffix -> groups.forEach(group -> wanted.add(group + suffix)));
        return options.stream()
                .filter(option -> wanted.contains(option.group()))
                .toList();
    }

    /** Without the environment, which may hold passwords. */
    @Override
    public String toString() {
        return "option files";
    }

    /** A value as it must be written in a file. */
    public static String quote(String value) {
        String escaped = value.replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("\n", "\\n")
                .replace("\r", "\\r");
        return '"' + escaped + '"';
    }

    private Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
    }

    private Optional<Path> home() {
        return variable("HOME").map(Path::of);
    }

    private static void readLoginFile(Path file, List<Option> options) {
        try {
            if (!PosixFilePermissions.toString(Files.getPosixFilePermissions(file))
                    .endsWith("------")) {
                throw Failure.usage(
                        "The login file %s is not private to its owner.".formatted(file),
                        "Make it private with chmod 600.");
            }
            parse(LoginFile.decrypt(file, contents(file)), List.of(file), options);
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    /** The vendors' programs ignore a file that anyone may write, and with it the host and the TLS that it demands. */
    private static void readFile(Path file, boolean required, List<Path> includers, List<Option> options) {
        if (!required && !Files.isReadable(file)) {
            return;
        }
        try {
            if (Files.isRegularFile(file)
                    && Files.getPosixFilePermissions(file).contains(PosixFilePermission.OTHERS_WRITE)) {
                throw Failure.usage(
                        "Anyone may write to the option file %s.".formatted(file),
                        "Make it private with chmod 600."
                                + (required
                                        ? ""
                                        : " %s reads no such file."
                                                .formatted(dev.lifeboat.core.job.Option.NO_DEFAULTS)));
            }
            parse(
                    new String(contents(file), UTF_8),
                    Stream.concat(includers.stream(), Stream.of(file)).toList(),
                    options);
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    private static byte[] contents(Path file) throws IOException {
        try (InputStream in = new FileInputStream(file.toFile())) { // Also reads a pipe, as in <(...).
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            byte[] block = new byte[8 * Units.KIB];
            for (int count = in.read(block); count >= 0; count = in.read(block)) {
                bytes.write(block, 0, count);
                if (bytes.size() > MAX_BYTES) {
                    throw new IOException("it is larger than " + Units.size(MAX_BYTES));
                }
            }
            return bytes.toByteArray();
        }
    }

    /** {@code files} ends with the one that holds the text, after those that include it. */
    private static void parse(String text, List<Path> files, List<Option> options) throws IOException {
        Path file = files.get(files.size() - 1);
        String group = null;
        int number = 0;
        for (String raw : text.replaceFirst("^\uFEFF", "").lines().toList()) {
            number++;
            String line = raw.strip();
            if (line.isEmpty() || line.startsWith("#") || line.startsWith(";")) {
                continue;
            }
            if (line.startsWith("!")) {
                include(line, files, options);
            } else if (line.startsWith("[") && line.contains("]")) {
                group = line.substring(1, line.indexOf(']')).strip();
            } else if (group == null || line.startsWith("[")) {
                throw Failure.usage(
                        "Line %d of %s is neither a [group] nor an option inside one.".formatted(number, file),
                        "Put connection options under a line that reads [client].");
            } else {
                options.add(option(group, withoutComment(line), file, files.get(0)));
            }
        }
    }

    private static void include(String line, List<Path> files, List<Option> options) throws IOException {
        Matcher directive = INCLUDE.matcher(line);
        if (!directive.matches()) {
            return;
        }
        if (files.size() > MAX_DEPTH) {
            throw Failure.usage(
                    "Option files include each other in a circle, at %s.".formatted(files.get(files.size() - 1)),
                    "Remove that line.");
        }
        Path target = Path.of(directive.group(2));
        if (directive.group(1).equals("include")) {
            readFile(target, false, files, options);
        } else if (Files.isDirectory(target) && Files.isReadable(target)) {
            try (Stream<Path> entries = Files.list(target)) {
                entries.filter(entry -> entry.toString().endsWith(".cnf") && !Files.isDirectory(entry))
                        .sorted()
                        .forEach(entry -> readFile(entry, false, files, options));
            }
        }
    }

    private static String withoutComment(String line) {
        char quote = 0;
        boolean escaped = false;
        for (int i = 0; i < line.length(); i++) {
            char c = line.charAt(i);
            if ((c == '\'' || c == '"') && !escaped) {
                quote = quote == 0 ? c : quote == c ? 0 : quote;
            } else if (c == '#' && quote == 0) {
                return line.substring(0, i);
            }
            escaped = quote != 0 && c == '\\' && !escaped;
        }
        return line;
    }

    private static Option option(String group, String line, Path file, Path root) {
        int equals = line.indexOf('=');
        String name = (equals < 0 ? line : line.substring(0, equals))
                .strip()
                .toLowerCase(Locale.ROOT)
                .replace('_', '-');
        return new Option(
                group,
                name.replaceFirst("^loose-", ""),
                equals < 0 ? null : unquote(line.substring(equals + 1).strip()),
                file,
                root);
    }

    private static String unquote(String written) {
        boolean quoted = written.length() >= 2
                && "'\"".indexOf(written.charAt(0)) >= 0
                && written.endsWith(written.substring(0, 1));
        String text = quoted ? written.substring(1, written.length() - 1) : written;
        StringBuilder value = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            int escape =
                    text.charAt(i) == '\\' && i + 1 < text.length() ? "ntrbs\"'\\".indexOf(text.charAt(i + 1)) : -1;
            if (escape < 0) {
                value.append(text.charAt(i));
            } else {
                value.append("\n\t\r\b \"'\\".charAt(escape));
                i++;
            }
        }
        return value.toString();
    }

    private static Failure unreadable(Path file, IOException cause) {
        return Failure.usage(
                        "Could not read the option file %s: %s.".formatted(file, IoErrors.innermost(cause)),
                        "Check its path and permissions.")
                .because(cause);
    }
}
