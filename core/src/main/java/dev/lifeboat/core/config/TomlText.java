package dev.lifeboat.core.config;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.tomlj.Toml;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;

/** Edits {@code [group.name]} tables line by line, since a parsed document has lost its comments and layout. */
final class TomlText {
    private final Path file;
    private final String lineEnding;
    private final List<String> lines;
    private final TomlTable document;

    TomlText(String text, Path file) {
        this.file = file;
        this.lineEnding = text.contains("\r\n") ? "\r\n" : "\n";
        this.lines = text.lines().toList();
        this.document = Config.toml(text, file);
    }

    String text() {
        return join(lines);
    }

    TomlText withTable(String group, String name) {
        if (document.contains(List.of(group, name))) {
            return this;
        }
        String heading = "[" + Toml.joinKeyPath(List.of(group, name)) + "]";
        boolean spaced = lines.isEmpty() || lines.get(lines.size() - 1).isBlank();
        return splice(lines.size(), lines.size(), spaced ? List.of(heading) : List.of("", heading));
    }

    TomlText withoutTable(String group, String name) {
        return splice(headingOf(group, name), endOfTable(group, name), List.of());
    }

    TomlText withValue(String group, String name, String key, Object value) {
        int end = endOfTable(group, name);
        String assignment = key + " = " + literal(value);
        if (!document.contains(List.of(group, name, key))) {
            return splice(end, end, List.of(assignment));
        }
        int start = lineOf(List.of(group, name, key));
        String old = lines.get(start);
        String indent = old.substring(0, old.length() - old.stripLeading().length());
        return splice(start, endOfValue(start), List.of(indent + assignment + comment(old)));
    }

    TomlText withoutKey(String group, String name, String key) {
        headingOf(group, name);
        int start = lineOf(List.of(group, name, key));
        return splice(start, endOfValue(start), List.of());
    }

    Failure cannotEdit() {
        return Failure.refused(
                Subject.INPUT,
                "%s is laid out in a way that cannot be edited safely.".formatted(file),
                "Edit it by hand, or give each entry a heading of its own, such as [servers.NAME].");
    }

    private int headingOf(String group, String name) {
        int line = lineOf(List.of(group, name));
        if (!lines.get(line).stripLeading().startsWith("[")) {
            throw cannotEdit();
        }
        return line;
    }

    /** After the last value. Comments that follow it may belong to the next table. */
    private int endOfTable(String group, String name) {
        int heading = headingOf(group, name);
        return document.getTableOrEmpty(List.of(group, name)).keySet().stream()
                .mapToInt(key -> endOfValue(lineOf(List.of(group, name, key))))
                .max()
                .orElse(heading + 1);
    }

    /** A value ends with the first line up to which it parses. */
    private int endOfValue(int start) {
        int end = start + 1;
        while (end < lines.size() && !parses(join(lines.subList(start, end)))) {
            end++;
        }
        return end;
    }

    /** The comment at the end of a line, with the space before it: from the first # that is not inside a value. */
    private static String comment(String line) {
        for (int at = line.indexOf('#'); at >= 0; at = line.indexOf('#', at + 1)) {
            String before = line.substring(0, at).stripTrailing();
            if (parses(before)) {
                return line.substring(before.length());
            }
        }
        return "";
    }

    private static boolean parses(String text) {
        return !Toml.parse(text).hasErrors();
    }

    private int lineOf(List<String> path) {
        TomlPosition position = document.inputPositionOf(path);
        return Objects.requireNonNull(position).line() - 1;
    }

    private TomlText splice(int start, int end, List<String> replacement) {
        List<String> edited = new ArrayList<>(lines.subList(0, start));
        edited.addAll(replacement);
        edited.addAll(lines.subList(end, lines.size()));
        String text = join(edited);
        if (!parses(text)) {
            throw cannotEdit();
        }
        return new TomlText(text, file);
    }

    private String join(List<String> some) {
        return some.stream().map(line -> line + lineEnding).collect(Collectors.joining());
    }

    private static String literal(Object value) {
        if (value instanceof List<?> items) {
            return items.stream().map(TomlText::literal).collect(Collectors.joining(", ", "[", "]"));
        }
        return value instanceof String text
                ? '"' + Toml.tomlEscape(text).toString().replace("\\'", "'") + '"'
                : value.toString();
    }
}
