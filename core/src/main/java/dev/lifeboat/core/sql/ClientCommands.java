package dev.lifeboat.core.sql;

import java.util.Map;
import java.util.Set;

/** The commands that the {@code mysql} client keeps to itself. */
final class ClientCommands {
    static final int LONGEST_NAME = "resetconnection".length();

    private static final Map<Character, String> LETTERS = Map.ofEntries(
            Map.entry('.', "source"),
            Map.entry('!', "system"),
            Map.entry('u', "use"),
            Map.entry('d', "delimiter"),
            Map.entry('C', "charset"),
            Map.entry('r', "connect"),
            Map.entry('x', "resetconnection"),
            Map.entry('q', "quit"),
            Map.entry('T', "tee"),
            Map.entry('t', "notee"),
            Map.entry('P', "pager"),
            Map.entry('n', "nopager"),
            Map.entry('R', "prompt"),
            Map.entry('W', "warnings"),
            Map.entry('w', "nowarning"),
            Map.entry('#', "rehash"),
            Map.entry('s', "status"),
            Map.entry('p', "print"),
            Map.entry('e', "edit"),
            Map.entry('-', "sandbox"));
    private static final Set<String> WITH_ARGUMENT =
            Set.of("source", "system", "use", "delimiter", "charset", "connect", "tee", "pager", "prompt");

    private ClientCommands() {}

    /** The command that a backslash and this letter stand for, or the empty string. */
    static String ofLetter(int letter) {
        return LETTERS.getOrDefault((char) letter, "");
    }

    /** The command that a word in lower case names, or the empty string. */
    static String ofWord(String word) {
        return word.equals("exit") ? "quit" : LETTERS.containsValue(word) ? word : "";
    }

    static boolean takesArgument(String command) {
        return WITH_ARGUMENT.contains(command);
    }
}
