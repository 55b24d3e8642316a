package dev.lifeboat.core.source.csv;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.rows.delimited.TextFormat;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts text into rows and fields as RFC 4180 does, and also takes LF or CR as a line end, spaces around a quoted field,
 * and a quote inside an unquoted one. It reads bytes, in any encoding that keeps ASCII's bytes for ASCII.
 */
final class CsvReader {
    static final int MAX_ROW_BYTES = 128 * Units.MIB;
    /** As many as a spreadsheet has columns. */
    static final int MAX_FIELDS = 16_384;
    /** For a quote or an escape that is not in use. */
    static final int NONE = -2;

    private static final int END = -1;
    private static final int DOS_END_OF_FILE = 0x1A;

    /** The bytes that give a file its structure. */
    record Syntax(int delimiter, int quote, int escape) {}

    private final InputStream in;
    private final String file;
    private final int delimiter;
    private final int quote;
    private final int escape;
    private final int maxRowBytes;
    /** The bytes that are text wherever they stand in a field. */
    private final boolean[] ordinary = new boolean[256];

    private final byte[] buffer = new byte[64 * Units.KIB];
    private int position;
    private int limit;
    private long consumed;
    private long line = 1;
    private long rowLine;
    private int rowBytes;
    private byte[] field = new byte[256];
    private int length;

    CsvReader(InputStream in, String file, Syntax syntax) {
        this(in, file, syntax, MAX_ROW_BYTES);
    }

    CsvReader(InputStream in, String file, Syntax syntax, int maxRowBytes) {
        this.in = in;
        this.file = file;
        this.delimiter = syntax.delimiter();
        this.quote = syntax.quote();
        this.escape = syntax.escape();
        this.maxRowBytes = maxRowBytes;
        for (int b = 0; b < ordinary.length; b++) {
            ordinary[b] = b != delimiter && b != quote && b != escape && b != '\n' && b != '\r';
        }
    }

    /** How many bytes have been used. */
    long offset() {
        return consumed + position;
    }

    /** Passes over lines, whatever quotes they hold. */
    void skipLines(long count) throws IOException {
        long until = line + count;
        while (line < until && peek() != END) {
            endsLine(read());
        }
    }

    /** Null after the last row. */
    @Nullable
    CsvRow next() throws IOException {
        int first = peek();
        if (first == END) {
            return null;
        }
        rowLine = line;
        rowBytes = 0;
        List<Cell> cells = new ArrayList<>();
        int after;
        do {
            if (cells.size() == MAX_FIELDS) {
                throw damaged(
                        "has more than " + Units.count(MAX_FIELDS, "field"),
                        "Check that it is a CSV file, and its %s.".formatted(Option.DELIMITER));
            }
            after = readField(cells);
        } while (after == delimiter);
        if (first == DOS_END_OF_FILE && after == END && rowBytes == 1 && cells.size() == 1) {
            return null;
        }
        return new CsvRow(rowLine, cells, after != END);
    }

    /** Returns the byte that ends the field. */
    private int readField(List<Cell> cells) throws IOException {
        length = 0;
        int b = read();
        for (; b == ' ' && b != delimiter; b = read()) {
            append(b);
        }
        boolean quoted = b == quote;
        if (quoted) {
            length = 0;
            readQuoted();
            do {
                b = read();
            } while (b == ' ' && b != delimiter);
            if (b != delimiter && b != END && !endsLine(b)) {
                throw damaged(
                        "has text after the closing quote of field " + (cells.size() + 1),
                        "Double each quote inside a quoted field. If backslashes escape them, give %s '\\'; if quotes are plain text in this file, %s none."
                                .formatted(Option.ESCAPE, Option.QUOTE));
            }
        } else {
            for (; b != delimiter && b != END && !endsLine(b); b = read()) {
                appendUnescaped(b);
                appendOrdinary();
            }
        }
        cells.add(new Cell(Arrays.copyOf(field, length), quoted));
        return b;
    }

    private void readQuoted() throws IOException {
        while (true) {
            appendOrdinary();
            int b = read();
            if (b == END) {
                throw damaged(
                        "opens a quote that is never closed",
                        "The file may be cut short. If quotes are plain text in it, give %s none."
                                .formatted(Option.QUOTE));
            }
            if (b != quote) {
                countLine(b);
                appendUnescaped(b);
            } else if (peek() == quote) {
                append(read());
            } else {
                return;
            }
        }
    }

    private void appendUnescaped(int b) throws IOException {
        // \N stays as it is, for whoever knows what NULL looks like.
        if (b != escape || peek() == END || (length == 0 && peek() == 'N')) {
            append(b);
            return;
        }
        int escaped = read();
        countLine(escaped);
        append(TextFormat.unescape(escaped));
    }

    private void countLine(int b) throws IOException {
        if (b == '\n' || (b == '\r' && peek() != '\n')) {
            line++;
        }
    }

    /** Whether the byte starts a line end, whose rest it then consumes. */
    private boolean endsLine(int b) throws IOException {
        if (b != '\n' && b != '\r') {
            return false;
        }
        if (b == '\r' && peek() == '\n') {
            position++;
        }
        line++;
        return true;
    }

    /** Takes what follows in one go, as far as it needs no second look and is in the buffer. */
    private void appendOrdinary() {
        int end = position;
        while (end < limit && ordinary[buffer[end] & 0xFF]) {
            end++;
        }
        int count = end - position;
        reserve(count);
        System.arraycopy(buffer, position, field, length, count);
        position = end;
        length += count;
    }

    private void append(int b) {
        reserve(1);
        field[length++] = (byte) b;
    }

    private void reserve(int count) {
        rowBytes += count;
        if (rowBytes > maxRowBytes) {
            throw damaged(
                    "starts a row of more than " + Units.size(maxRowBytes),
                    "Look for a quote that is never closed. Load larger values from SQL.");
        }
        if (length + count > field.length) {
            field = Arrays.copyOf(field, Math.max(2 * field.length, length + count));
        }
    }

    private int read() throws IOException {
        int b = peek();
        position += b == END ? 0 : 1;
        return b;
    }

    private int peek() throws IOException {
        if (position == limit) {
            consumed += limit;
            position = 0;
            limit = Math.max(in.read(buffer), 0);
            if (limit == 0) {
                return END;
            }
        }
        return buffer[position] & 0xFF;
    }

    private Failure damaged(String problem, String remedy) {
        return Failure.damaged(Subject.INPUT, "Line %d of %s %s.".formatted(rowLine, file, problem), remedy);
    }
}
