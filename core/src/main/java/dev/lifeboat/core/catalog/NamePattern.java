package dev.lifeboat.core.catalog;

import dev.lifeboat.core.job.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A name as a user types it: {@code *} stands for any text, and whatever is in backticks is taken literally. */
final class NamePattern {
    /** The literal texts between the wildcards. */
    private final List<String> pieces;

    private NamePattern(List<String> pieces) {
        this.pieces = pieces;
    }

    static NamePattern parse(String text) {
        List<String> pieces = new ArrayList<>();
        StringBuilder piece = new StringBuilder();
        boolean quoted = false;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '`' && quoted && text.startsWith("``", i)) {
                piece.append(text.charAt(++i));
            } else if (c == '`') {
                quoted = !quoted;
            } else if (c == '*' && !quoted) {
                pieces.add(piece.toString());
                piece.setLength(0);
            } else {
                piece.append(c);
            }
        }
        pieces.add(piece.toString());
        if (quoted || pieces.equals(List.of(""))) {
            throw Failure.usage(
                    "'%s' is not a name.".formatted(text),
                    "Put an unusual name in backticks, and double any backtick inside it: `a.b`.`tick``tock`.");
        }
        return new NamePattern(pieces);
    }

    /** The positions of the dots outside backticks that have text on both sides. */
    static List<Integer> separators(String text) {
        List<Integer> dots = new ArrayList<>();
        boolean quoted = false;
        for (int i = 0; i < text.length() - 1; i++) {
            quoted ^= text.charAt(i) == '`';
            if (text.charAt(i) == '.' && !quoted && i > 0) {
                dots.add(i);
            }
        }
        return dots;
    }

    boolean hasWildcard() {
        return pieces.size() > 1;
    }

    /** The one name that it matches, if it has no wildcard. */
    Optional<String> literal() {
        return hasWildcard() ? Optional.empty() : Optional.of(pieces.get(0));
    }

    boolean matchesEverything() {
        return pieces.stream().allMatch(String::isEmpty);
    }

    boolean matches(String name) {
        String first = pieces.get(0);
        if (!hasWildcard()) {
            return name.equals(first);
        }
        if (!name.startsWith(first)) {
            return false;
        }
        int position = first.length();
        for (String piece : pieces.subList(1, pieces.size() - 1)) {
            int found = name.indexOf(piece, position);
            if (found < 0) {
                return false;
            }
            position = found + piece.length();
        }
        String last = pieces.get(pieces.size() - 1);
        return name.length() - last.length() >= position && name.endsWith(last);
    }
}
