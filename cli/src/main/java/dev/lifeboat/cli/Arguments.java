package dev.lifeboat.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What must be known about the arguments before picocli parses them. */
record Arguments(List<String> words) {
    private static final Set<String> LEADING_FLAGS = Set.of("--json", "--quiet", "-q", "--verbose", "-v");
    private static final Set<String> LEADING_OPTIONS = Set.of("--config", "--profile", "--repo", "-r");

    /** Whether the flag is given to this program, and not to a command after {@code --}. */
    boolean has(String flag) {
        int end = words.indexOf("--");
        return (end < 0 ? words : words.subList(0, end)).contains(flag);
    }

    /** The word in the place of a command. */
    Optional<String> command() {
        int index = commandIndex();
        return index < words.size() ? Optional.of(words.get(index)) : Optional.empty();
    }

    /** Turns {@code --json list} into {@code list --json}, for a command whose name is {@code length} words long. */
    List<String> withCommandFirst(int length) {
        int start = commandIndex();
        int end = Math.min(start + length, words.size());
        List<String> ordered = new ArrayList<>(words.subList(start, end));
        ordered.addAll(words.subList(0, start));
        ordered.addAll(words.subList(end, words.size()));
        return ordered;
    }

    /** As with the mysql client, a password is attached to its option. The option alone asks for one. */
    Arguments withPasswordsSpelledOut() {
        List<String> spelled = new ArrayList<>(words);
        for (int i = 0; i < words.size() && !words.get(i).equals("--"); i++) {
            String word = words.get(i);
            if (word.equals("-p") || word.equals("--password")) {
                spelled.set(i, ServerMixin.ASK_PASSWORD);
            } else if (word.startsWith("-p")) {
                spelled.set(i, "--password=" + word.substring(2));
            }
        }
        return new Arguments(spelled);
    }

    private int commandIndex() {
        int index = 0;
        while (index < words.size()) {
            String word = words.get(index);
            if (LEADING_OPTIONS.contains(word)) {
                index += 2;
            } else if (LEADING_FLAGS.contains(word) || LEADING_OPTIONS.contains(word.split("=", 2)[0])) {
                index++;
            } else {
                return index;
            }
        }
        return words.size();
    }
}
