package dev.lifeboat.core.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.sql.Lexer.Kind;
import dev.lifeboat.core.sql.ScriptStatement.Ending;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a script into statements where the {@code mysql} client would. It follows DELIMITER by itself, and only reports
 * the client's other commands. Like the client, it reads CRLF as LF, even inside a string.
 */
public final class ScriptSplitter {
    /** No server takes a longer statement. */
    public static final int MAX_STATEMENT_BYTES = 1 << 30;

    private static final int MAX_DELIMITER_BYTES = 15;
    private static final int MAX_COMMAND_BYTES = 64 * Units.KIB;
    private static final int REMARK_BYTES = 400;
    /** Enough to tell any delimiter, and the start of any comment. */
    private static final int LOOK_AHEAD = 16;

    private static final Pattern FIRST_ARGUMENT = Pattern.compile("'([^']+)'|\"([^\"]+)\"|`([^`]+)`|([^ \\t]+)");
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};
    /** MariaDB's first line, in both of its spellings. It means nothing to a server. */
    private static final byte[][] SANDBOX = {ascii("/*M!999999\\-"), ascii("/*!999999\\-")};

    private final ScriptWindow window;
    private final Consumer<String> remarks;
    private final boolean[] notable = new boolean[256];
    private Dialect dialect = Dialect.DEFAULT;
    private byte[] delimiter = {';'};

    public ScriptSplitter(InputStream script) {
        this(script, remark -> {});
    }

    /** {@code remarks} gets the beginning of each comment that stands between statements. */
    public ScriptSplitter(InputStream script, Consumer<String> remarks) {
        this(new ScriptWindow(script, 1, MAX_STATEMENT_BYTES), remarks);
    }

    ScriptSplitter(ScriptWindow window, Consumer<String> remarks) {
        this.window = window;
        this.remarks = remarks;
        findNotableBytes();
    }

    /** Applies from the next statement on. */
    public void setDialect(Dialect dialect) {
        if (!dialect.equals(this.dialect)) {
            this.dialect = dialect;
            findNotableBytes();
        }
    }

    /** False under another delimiter, where one statement may hold several. */
    public boolean endsAtSemicolon() {
        return delimiter.length == 1 && delimiter[0] == ';';
    }

    /** What has not been split yet. This splitter is then of no further use, but for {@link #continuing}. */
    public InputStream rest() {
        return window.rest();
    }

    /** A splitter for a copy of the {@link #rest()}, with the same delimiter, dialect and line. */
    public ScriptSplitter continuing(InputStream rest, Consumer<String> remarks) {
        ScriptSplitter next = new ScriptSplitter(new ScriptWindow(rest, window.line(), MAX_STATEMENT_BYTES), remarks);
        next.dialect = dialect;
        next.delimiter = delimiter;
        next.findNotableBytes();
        return next;
    }

    /** Null at the end of the script. */
    public @Nullable ScriptStatement next() {
        while (window.has(1)) {
            int first = window.at(0);
            if (first <= ' ' && (first == ' ' || first == 0x1A || (first >= '\t' && first <= '\r'))) {
                window.drop(1); // Windows' `copy` ends a file with 0x1A.
            } else if (window.matches(0, delimiter)) {
                window.drop(delimiter.length);
            } else if (window.matches(0, BYTE_ORDER_MARK)) {
                window.drop(BYTE_ORDER_MARK.length);
            } else if (startsComment()) {
                ScriptStatement cut = comment();
                if (cut != null) {
                    return cut;
                }
            } else {
                String command = commandAhead();
                ScriptStatement found = command.isEmpty() ? statement() : command(command);
                if (found != null) {
                    return found;
                }
            }
        }
        return null;
    }

    /** At the start of a statement the client takes two dashes for a comment, with or without a space. */
    private boolean startsComment() {
        int first = window.at(0);
        if (first == '/' && window.at(1) == '*') {
            boolean versioned = window.at(2) == '!' || (window.at(2) == 'M' && window.at(3) == '!');
            return !versioned || window.matches(0, SANDBOX[0]) || window.matches(0, SANDBOX[1]);
        }
        return first == '#' || (first == '-' && window.at(1) == '-');
    }

    /** Passes over a comment of any length. Returns something only if the script ends inside it. */
    private @Nullable ScriptStatement comment() {
        long line = window.line();
        boolean block = window.at(0) == '/';
        byte[] close = ascii(block ? "*/" : "\n");
        int length = block ? 2 : 1;
        while (length < REMARK_BYTES && window.has(length + 1) && !window.matches(length, close)) {
            length++;
        }
        remarks.accept(new String(window.copy(0, length), UTF_8).strip());
        window.drop(length);
        while (!window.matches(0, close)) {
            if (!window.has(1)) {
                return block ? new ScriptStatement(new byte[0], line, "", Ending.CUT) : null;
            }
            window.drop(1);
        }
        window.drop(close.length);
        return null;
    }

    private String commandAhead() {
        if (window.at(0) == '\\') {
            return ClientCommands.ofLetter(window.at(1));
        }
        int length = wordLength();
        String command = ClientCommands.ofWord(new String(window.copy(0, length), ISO_8859_1).toLowerCase(Locale.ROOT));
        if (command.isEmpty()) {
            return command;
        }
        int after = length;
        while (after < MAX_COMMAND_BYTES && (window.at(after) == ' ' || window.at(after) == '\t')) {
            after++;
        }
        boolean lineEnds = window.at(after) < 0 || window.at(after) == '\n' || window.at(after) == '\r';
        if (command.equals("use") && (lineEnds || nameSpansLines(after))) {
            return ""; // The client leaves this to the server.
        }
        boolean bare = lineEnds || window.matches(after, delimiter);
        return bare || (after > length && ClientCommands.takesArgument(command)) ? command : "";
    }

    private boolean nameSpansLines(int from) {
        boolean quoted = false;
        for (int i = from; i < MAX_COMMAND_BYTES && window.at(i) >= 0; i++) {
            if (window.at(i) == '\n') {
                return quoted;
            }
            quoted ^= window.at(i) == '`';
            if (!quoted && window.at(i) != '`') {
                return false;
            }
        }
        return false;
    }

    private int wordLength() {
        int length = 0;
        while (length <= ClientCommands.LONGEST_NAME
                && (window.at(length) | 0x20) >= 'a'
                && (window.at(length) | 0x20) <= 'z') {
            length++;
        }
        return length;
    }

    /** A command ends with its line or, unless it sets the delimiter or is for a shell, at a delimiter. */
    private @Nullable ScriptStatement command(String command) {
        long line = window.line();
        window.drop(window.at(0) == '\\' ? 2 : wordLength());
        boolean wholeLine = command.equals("delimiter") || command.equals("system");
        int length = 0;
        boolean quoted = false;
        while (ClientCommands.takesArgument(command)
                && window.has(length + 1)
                && window.at(length) != '\n'
                && (wholeLine || quoted || !window.matches(length, delimiter))) {
            quoted ^= window.at(length) == '`';
            if (++length > MAX_COMMAND_BYTES) {
                throw unusable(line, "The %s command is longer than %s".formatted(command, Units.size(length - 1L)));
            }
        }
        Ending ending = window.has(length + 1) ? Ending.DELIMITER : Ending.END_OF_INPUT;
        String argument = new String(window.copy(0, length), ISO_8859_1).trim();
        window.drop(length);
        if (!command.equals("delimiter")) {
            return new ScriptStatement(argument.getBytes(ISO_8859_1), line, command, ending);
        }
        Matcher first = FIRST_ARGUMENT.matcher(argument);
        String chosen = "";
        for (int group = first.lookingAt() ? first.groupCount() : 0; group > 0; group--) {
            chosen = first.group(group) == null ? chosen : first.group(group);
        }
        if (chosen.isEmpty() && ending == Ending.END_OF_INPUT) {
            return new ScriptStatement(new byte[0], line, "", Ending.CUT);
        }
        if (chosen.isEmpty() || chosen.contains("\\") || chosen.length() > MAX_DELIMITER_BYTES) {
            throw unusable(line, "DELIMITER needs 1 to %d characters, none a backslash".formatted(MAX_DELIMITER_BYTES));
        }
        delimiter = chosen.getBytes(ISO_8859_1);
        findNotableBytes();
        return null;
    }

    /** Null if there is nothing to run. */
    private @Nullable ScriptStatement statement() {
        boolean versioned = false;
        int position = 0;
        while (true) {
            position = window.skipUntil(notable, position);
            window.has(position + LOOK_AHEAD);
            int current = window.at(position);
            if (current < 0) {
                return take(position, 0, versioned ? Ending.CUT : Ending.END_OF_INPUT);
            }
            if (window.matches(position, delimiter)) {
                return take(position, delimiter.length, Ending.DELIMITER);
            }
            if (current == '\\') {
                int letter = window.at(position + 1);
                if (letter == 'g' || letter == 'G' || letter == 'c') {
                    ScriptStatement ended = take(position, 2, Ending.DELIMITER);
                    return letter == 'c' ? null : ended;
                }
                position++;
                continue;
            }
            Lexer lexer = window.lexer(position, versioned, dialect);
            Kind kind = lexer.next();
            int end = window.offsetOf(lexer.end());
            // A token that reaches the end of what has been read may go on. Doubling keeps the rereading linear.
            if (window.isNearEnd(end) && window.readMore(end - position)) {
                continue;
            }
            if (lexer.unterminated()) {
                return take(end, 0, Ending.CUT);
            }
            versioned = lexer.inVersionedComment();
            position = kind == Kind.WORD ? endOfWord(position, end) : end;
        }
    }

    /** A delimiter such as {@code $$} may stand in the middle of what the server would take for a word. */
    private int endOfWord(int start, int end) {
        for (int i = start + 1; i < end; i++) {
            if (window.matches(i, delimiter)) {
                return i;
            }
        }
        return end;
    }

    private @Nullable ScriptStatement take(int length, int following, Ending ending) {
        int end = length;
        while (end > 0 && (window.at(end - 1) == ' ' || (window.at(end - 1) >= '\t' && window.at(end - 1) <= '\r'))) {
            end--;
        }
        long line = window.line();
        byte[] bytes = window.take(end);
        window.drop(length - end + following);
        return end == 0 ? null : new ScriptStatement(bytes, line, "", ending);
    }

    /** The bytes that can end a statement, or start a token in which a delimiter does not count. */
    private void findNotableBytes() {
        Arrays.fill(notable, false);
        "'\"`#-/*\\".chars().forEach(c -> notable[c] = true);
        notable[delimiter[0] & 0xFF] = true;
        // In some character sets, the second byte of a character can look like a backslash or a backtick.
        Arrays.fill(notable, 0x80, 0x100, true);
    }

    private static Failure unusable(long line, String problem) {
        return Failure.failed(Subject.INPUT, "Line %d: %s.".formatted(line, problem), "Correct the script.");
    }

    private static byte[] ascii(String text) {
        return text.getBytes(ISO_8859_1);
    }
}
