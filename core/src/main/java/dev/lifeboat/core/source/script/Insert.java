package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.source.InsertHead;
import dev.lifeboat.core.sql.Lexer;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An INSERT or REPLACE with a list of rows, taken apart without copying it. */
final class Insert {
    /** Words that stand for a constant, or are part of one. */
    private static final String[] CONSTANTS = {
        "NULL", "TRUE", "FALSE", "DEFAULT", "X", "B", "N", "E", "DATE", "TIME", "TIMESTAMP"
    };
    /** What dump programs wrap values in. Each depends on its arguments alone. */
    private static final String[] DECODERS = {
        "UNHEX",
        "FROM_BASE64",
        "CONV",
        "CONVERT",
        "CAST",
        "AS",
        "JSON",
        "BINARY",
        "CHAR",
        "CONCAT",
        "POINT",
        "ST_GEOMFROMTEXT",
        "GEOMFROMTEXT",
        "ST_GEOMFROMWKB",
        "GEOMFROMWKB"
    };

    private static final int NULL_BYTES = "NULL".length();
    private static final byte[] DUPLICATE = "DUPLICATE".getBytes(US_ASCII);
    /** How far from a statement's end its ON DUPLICATE KEY UPDATE is looked for before its rows are read. */
    private static final int TAIL_BYTES = 64 * Units.KIB;

    /** One value of a row, without the spaces and comments around it. {@code text} has its bytes as Latin-1. */
    record Value(int start, int end, String text) {
        boolean isPlaceholder() {
            return text.equalsIgnoreCase("NULL") || text.equalsIgnoreCase("DEFAULT") || text.equals("\\N");
        }
    }

    private final Statement statement;
    private final byte[] sql;
    private final InsertHead head;
    /** The start and the end of each row, parentheses included. */
    private int[] bounds = new int[2];

    private int rows;
    private int tailStart;
    private boolean constant = true;
    private boolean keyed = true;

    private Insert(Statement statement, InsertHead head) {
        this.statement = statement;
        this.sql = statement.sql();
        this.head = head;
    }

    /** Empty for any other statement, such as one with SELECT or SET. {@code counter} is the AUTO_INCREMENT column. */
    static Optional<Insert> parse(Statement statement, TableTraits.@Nullable Counter counter) {
        return InsertHead.parse(statement.words())
                .map(head -> new Insert(statement, head))
                .filter(insert -> insert.scan(counter));
    }

    /** A quick look that is false for nearly every INSERT without ON DUPLICATE KEY UPDATE. */
    static boolean mayHaveTail(byte[] sql) {
        for (int i = Math.max(0, sql.length - TAIL_BYTES); i + DUPLICATE.length <= sql.length; i++) {
            int matched = 0;
            while (matched < DUPLICATE.length && (sql[i + matched] & ~0x20) == DUPLICATE[matched]) {
                matched++;
            }
            if (matched == DUPLICATE.length) {
                return true;
            }
        }
        return false;
    }

    Statement statement() {
        return statement;
    }

    /** Null where it lists none. */
    @Nullable
    List<String> columns() {
        return head.columns();
    }

    int rows() {
        return rows;
    }

    int rowStart(int row) {
        return bounds[2 * row];
    }

    int rowEnd(int row) {
        return bounds[2 * row + 1];
    }

    List<Value> values(int row) {
        Lexer lexer = new Lexer(
                sql, rowStart(row) + 1, rowEnd(row), statement.settings().dialect());
        List<Value> values = new ArrayList<>();
        while (lexer.nextCode() != Lexer.Kind.END) {
            int start = lexer.start();
            int end = start;
            for (int depth = 0;
                    lexer.start() < rowEnd(row) && (depth > 0 || !(lexer.is(",") || lexer.is(")")));
                    lexer.nextCode()) {
                depth += lexer.is("(") ? 1 : lexer.is(")") ? -1 : 0;
                end = lexer.end();
            }
            values.add(new Value(start, end, new String(sql, start, end - start, ISO_8859_1)));
        }
        return values;
    }

    /** Whether one of its values names nothing. */
    boolean isConstant(Value value) {
        return constant
                || value.isPlaceholder()
                || parse(statement.with(("INSERT t VALUES (" + value.text() + ")").getBytes(ISO_8859_1)), null)
                        .filter(Insert::isConstant)
                        .isPresent();
    }

    boolean ignoresErrors() {
        return head.ignore();
    }

    /** Whether its rows name nothing, so that only its table's name could need renaming. */
    boolean isConstant() {
        return constant && tailStart == sql.length;
    }

    /** Whether its rows are the same whenever, and on whichever connection, it runs. */
    boolean isOrderFree() {
        return isConstant() && keyed && !head.modified();
    }

    boolean hasSameColumnsAs(Insert other) {
        return Objects.equals(columns(), other.columns());
    }

    /** Writes all that comes before the first row, for this table. */
    void writeHead(byte[] table, ByteArrayOutputStream out) {
        head.write(sql, table, out);
    }

    /** Writes all that follows the last row. */
    void writeTail(ByteArrayOutputStream out) {
        out.write(' ');
        out.write(sql, tailStart, sql.length - tailStart);
    }

    /** The size of its head and tail. */
    int overhead() {
        return head.rowsStart() + sql.length - tailStart + 1;
    }

    private boolean scan(TableTraits.@Nullable Counter counter) {
        int keyPosition = counter == null ? -1 : counter.positionAmong(columns());
        keyed = counter == null || keyPosition >= 0;
        Lexer lexer = new Lexer(
                sql, head.rowsStart(), sql.length, statement.settings().dialect());
        do {
            if (nextCode(lexer) != Lexer.Kind.SYMBOL || sql[lexer.start()] != '(') {
                return false;
            }
            if (!scanPlainRow(lexer, keyPosition) && !scanRow(lexer, keyPosition)) {
                return false;
            }
        } while (nextCode(lexer) == Lexer.Kind.SYMBOL && sql[lexer.start()] == ',');
        // Whatever follows the rows may start with the opening of a versioned comment.
        tailStart = lexer.start() == sql.length ? sql.length : rowEnd(rows - 1);
        return true;
    }

    /**
     * Does what {@link #scanRow} does, several times as fast, for a row of nothing but numbers, NULL and strings. For
     * any other it says no, and leaves the lexer after the opening parenthesis.
     */
    private boolean scanPlainRow(Lexer lexer, int keyPosition) {
        boolean versioned = lexer.inVersionedComment();
        int start = lexer.start();
        int valueStart = start + 1;
        int position = 0;
        boolean hasKey = keyPosition < 0;
        for (int i = valueStart; i < sql.length; ) {
            byte next = sql[i];
            if ((next >= '0' && next <= '9') || next == '.' || next == '-') {
                i++;
            } else if (next == ',' || next == ')') {
                hasKey |= position++ == keyPosition && isKey(valueStart, i);
                valueStart = ++i;
                if (next == ')') {
                    keyed &= hasKey;
                    addRow(start, i);
                    lexer.seek(i, versioned);
                    return true;
                }
            } else if (next == '\'') {
                lexer.seek(i, versioned);
                lexer.next();
                i = lexer.end();
            } else if (i == valueStart && isNull(i)) {
                i += NULL_BYTES;
            } else {
                break;
            }
        }
        lexer.seek(start + 1, versioned);
        return false;
    }

    /** Whether the whole of a value is NULL, as dump programs spell it. */
    private boolean isNull(int from) {
        return from + NULL_BYTES < sql.length
                && sql[from] == 'N'
                && sql[from + 1] == 'U'
                && sql[from + 2] == 'L'
                && sql[from + 3] == 'L'
                && (sql[from + NULL_BYTES] == ',' || sql[from + NULL_BYTES] == ')');
    }

    /** The lexer is directly after the opening parenthesis, and is left on the closing one. */
    private boolean scanRow(Lexer lexer, int keyPosition) {
        int valueStart = lexer.end();
        int start = valueStart - 1;
        int position = 0;
        int depth = 1;
        while (depth > 0) {
            Lexer.Kind kind = nextCode(lexer);
            if (kind == Lexer.Kind.SYMBOL) {
                byte symbol = sql[lexer.start()];
                if (depth == 1 && (symbol == ',' || symbol == ')')) {
                    keyed &= position++ != keyPosition || isKey(valueStart, lexer.start());
                    valueStart = lexer.end();
                }
                depth += symbol == '(' ? 1 : symbol == ')' ? -1 : 0;
                constant &= symbol >= '(' && symbol <= '.' && symbol != '*';
            } else if (kind == Lexer.Kind.WORD) {
                constant &= isConstantWord(lexer);
            } else if (kind == Lexer.Kind.END) {
                return false;
            } else {
                constant &= kind == Lexer.Kind.STRING;
            }
        }
        keyed &= position > keyPosition;
        addRow(start, lexer.end());
        return true;
    }

    private void addRow(int start, int end) {
        if (2 * rows == bounds.length) {
            bounds = Arrays.copyOf(bounds, 2 * bounds.length);
        }
        bounds[2 * rows] = start;
        bounds[2 * rows++ + 1] = end;
    }

    private Lexer.Kind nextCode(Lexer lexer) {
        Lexer.Kind kind = lexer.next();
        while (!kind.isCode() && kind != Lexer.Kind.END) {
            constant &= kind != Lexer.Kind.VERSION_OPEN;
            kind = lexer.next();
        }
        return kind;
    }

    /** Any other word in front of a parenthesis, or after a dot, could be a stored function. */
    private boolean isConstantWord(Lexer lexer) {
        byte first = sql[lexer.start()];
        boolean call = nextByte(lexer.end()) == '(';
        // A number, or a character set in front of a string.
        if ((first >= '0' && first <= '9') || first == '_' || lexer.is("NULL")) {
            return !call;
        }
        if (lexer.is("USING")) {
            return lexer.nextCode() == Lexer.Kind.WORD;
        }
        boolean known = Arrays.stream(DECODERS).anyMatch(lexer::is)
                || (!call && Arrays.stream(CONSTANTS).anyMatch(lexer::is));
        return known && sql[lexer.start() - 1] != '.';
    }

    private int nextByte(int from) {
        int i = from;
        while (i < sql.length && sql[i] >= 0 && sql[i] <= ' ') {
            i++;
        }
        return i < sql.length ? sql[i] : -1;
    }

    /** Whether the value is a whole number, perhaps in quotes, that the server will not replace with one of its own. */
    private boolean isKey(int from, int to) {
        int start = from;
        int end = to;
        while (start < end && sql[start] <= ' ') {
            start++;
        }
        while (start < end && sql[end - 1] <= ' ') {
            end--;
        }
        if (end - start > 2 && (sql[start] == '\'' || sql[start] == '"') && sql[end - 1] == sql[start]) {
            start++;
            end--;
        }
        start += start < end && sql[start] == '-' ? 1 : 0;
        boolean zero = true;
        for (int i = start; i < end; i++) {
            if (sql[i] < '0' || sql[i] > '9') {
                return false;
            }
            zero &= sql[i] == '0';
        }
        return start < end && (!zero || statement.settings().hasMode("NO_AUTO_VALUE_ON_ZERO"));
    }
}
