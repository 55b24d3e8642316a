package dev.lifeboat.core.config;

import dev.lifeboat.core.job.Failure;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;

/**
 * One table of the file, read with errors that give the line. The keys that were asked for are the known ones, so
 * {@link #rejectUnknownKeys()} needs no second list of them.
 */
final class Section {
    private final Path file;
    private final Map<String, String> environment;
    private final List<String> path;
    private final int line;
    private final TomlTable table;
    private final Set<String> known = new LinkedHashSet<>();

    Section(Path file, Map<String, String> environment, List<String> path, int line, TomlTable table) {
        this.file = file;
        this.environment = environment;
        this.path = path;
        this.line = line;
        this.table = table;
    }

    String name() {
        return path.get(path.size() - 1);
    }

    /** Reads each table under {@code key}, such as every {@code [servers.NAME]}. */
    <T> Map<String, T> entries(String key, Function<Section, T> reader) {
        Map<String, T> entries = new LinkedHashMap<>();
        if (value(key).isPresent()) {
            Section group = child(key, "Start each entry with a line such as [%s.NAME].".formatted(key));
            for (String name : group.keysInOrder()) {
                entries.put(
                        name, reader.apply(group.child(name, "Put it under a line such as [%s.NAME].".formatted(key))));
            }
        }
        return entries;
    }

    Optional<Object> value(String key) {
        known.add(key);
        return Optional.ofNullable(table.get(List.of(key)));
    }

    Optional<String> text(String key) {
        return typed(key, String.class, "text in quotes");
    }

    Optional<Boolean> flag(String key) {
        return typed(key, Boolean.class, "true or false, without quotes");
    }

    Optional<Integer> number(String key, int least, int most) {
        // Templates tend to quote everything.
        Optional<Long> quoted = value(key)
                .map(String::valueOf)
                .filter(text -> text.matches("\\d{1,18}"))
                .map(Long::valueOf);
        return quoted.or(() -> typed(key, Long.class, "a whole number")).map(number -> {
            if (number < least || number > most) {
                throw error(key, "%s cannot be %d.".formatted(key, number), "Use %d to %d.".formatted(least, most));
            }
            return number.intValue();
        });
    }

    /** Text, or a number, in the spelling of the flag with the same name. */
    <T> Optional<T> parsed(String key, Function<String, T> parser) {
        Optional<String> spelling =
                value(key).filter(Long.class::isInstance).map(String::valueOf).or(() -> text(key));
        return spelling.map(text -> parse(key, text, parser));
    }

    /** An array of texts, or a single one. */
    <T> Optional<List<T>> list(String key, Function<String, T> parser) {
        if (value(key).isEmpty()) {
            return Optional.empty();
        }
        List<?> items = value(key)
                .<List<?>>map(value -> value instanceof TomlArray array ? array.toList() : List.of(value))
                .orElseThrow();
        List<T> parsed = new ArrayList<>();
        for (Object item : items) {
            if (!(item instanceof String text)) {
                throw error(
                        key, key + " must be a list of texts.", "Write it like %s = [\"a\", \"b\"].".formatted(key));
            }
            parsed.add(parse(key, text, parser));
        }
        return Optional.of(List.copyOf(parsed));
    }

    Optional<Path> path(String key) {
        return parsed(key, this::resolve);
    }

    /** Relative to the file and not to the working directory, which under cron is somewhere else. */
    Path resolve(String text) {
        if (text.isBlank()) {
            throw Failure.usage("The path is empty.", "Name a path, or remove the line.");
        }
        if (text.startsWith("~/")) {
            return Config.home(environment).resolve(text.substring(2));
        }
        return file.toAbsolutePath().resolveSibling(text);
    }

    boolean has(String key) {
        return table.contains(List.of(key));
    }

    void rejectUnknownKeys() {
        for (String key : keysInOrder()) {
            if (!known.contains(key)) {
                Optional<Group> home = Arrays.stream(Group.values())
                        .filter(group -> Setting.of(group).stream()
                                .anyMatch(setting -> setting.key().equals(key)))
                        .findFirst();
                String hint = home.filter(group -> !(table.get(List.of(key)) instanceof TomlTable))
                        .map(group -> "It belongs under [%s.NAME]. ".formatted(group.key()))
                        .orElse("");
                String place = path.isEmpty() ? "at the top level" : "in " + heading();
                throw error(
                        key,
                        "Unknown key '%s' %s.".formatted(key, place),
                        hint
                                + "The nearest known key is '%s'. All that may stand here: %s."
                                        .formatted(nearest(key, known).orElseThrow(), String.join(", ", known)));
            }
        }
    }

    String heading() {
        return "[" + Toml.joinKeyPath(path) + "]";
    }

    /** At the key's line or, where the key is absent, at the table's. */
    Failure error(String key, String problem, String remedy) {
        return Failure.usage("%s, line %d: %s".formatted(file, lineOf(key), problem), remedy);
    }

    static Optional<String> nearest(String word, Collection<String> candidates) {
        String spelling = word.toLowerCase(Locale.ROOT).replace('_', '-');
        return candidates.stream()
                .min(Comparator.comparing((String candidate) -> !candidate.startsWith(spelling))
                        .thenComparing(candidate ->
                                LevenshteinDistance.getDefaultInstance().apply(spelling, candidate)));
    }

    private <T> T parse(String key, String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (Failure failure) {
            throw error(key, key + ": " + failure.problem(), failure.remedy()).because(failure);
        } catch (InvalidPathException e) {
            throw error(key, key + " is not a path.", e.getReason() + ".").because(e);
        }
    }

    private <T> Optional<T> typed(String key, Class<T> type, String description) {
        return value(key).map(value -> {
            if (!type.isInstance(value)) {
                throw error(key, key + " has the wrong type.", "Give it " + description + ".");
            }
            return type.cast(value);
        });
    }

    private Section child(String key, String remedy) {
        if (!(table.get(List.of(key)) instanceof TomlTable child)) {
            throw error(key, "'%s' is not a table.".formatted(key), remedy);
        }
        List<String> childPath = new ArrayList<>(path);
        childPath.add(key);
        return new Section(file, environment, childPath, lineOf(key), child);
    }

    private List<String> keysInOrder() {
        return table.keySet().stream()
                .sorted(Comparator.comparingInt(this::lineOf))
                .toList();
    }

    private int lineOf(String key) {
        TomlPosition position = table.inputPositionOf(List.of(key));
        return position == null ? line : position.line();
    }
}
