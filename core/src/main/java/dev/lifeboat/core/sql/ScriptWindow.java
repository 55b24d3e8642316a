package dev.lifeboat.core.sql;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Units;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;

/** The part of a script that has been read but not yet used. Offsets count from its first byte. */
final class ScriptWindow {
    private static final int FIRST_BYTES = 16 * Units.KIB;
    /** A window that has grown past this for one statement shrinks again. */
    private static final int KEPT_BYTES = 8 * Units.MIB;
    /** Room to look beyond the end of a statement of the greatest length. */
    private static final int SLACK = 64;

    private final InputStream source;
    private final int maxBytes;
    private byte[] bytes = new byte[FIRST_BYTES];
    private int start;
    private int end;
    private long line;
    private boolean exhausted;

    ScriptWindow(InputStream source, long line, int maxBytes) {
        this.source = source;
        this.line = line;
        this.maxBytes = maxBytes;
    }

    /** The line of the first byte. */
    long line() {
        return line;
    }

    /** Reads until it holds {@code count} bytes, and says whether the script has that many. */
    boolean has(int count) {
        while (end - start < count && !exhausted) {
            fill();
        }
        return end - start >= count;
    }

    /** -1 past the end of the script. */
    int at(int offset) {
        return has(offset + 1) ? bytes[start + offset] & 0xFF : -1;
    }

    boolean matches(int offset, byte[] text) {
        for (int i = 0; i < text.length; i++) {
            if (at(offset + i) != (text[i] & 0xFF)) {
                return false;
            }
        }
        return true;
    }

    /** The offset of the next byte that is marked in {@code stops}, or of the end of the script. */
    int skipUntil(boolean[] stops, int offset) {
        int position = offset;
        while (has(position + 1)) {
            byte[] held = bytes;
            for (int i = start + position, limit = end; i < limit; i++) {
                if (stops[held[i] & 0xFF]) {
                    return i - start;
                }
            }
            position = end - start;
        }
        return position;
    }

    /** A lexer over what is held. Its positions are good for {@link #offsetOf} until more is read. */
    Lexer lexer(int offset, boolean inVersionedComment, Dialect dialect) {
        Lexer lexer = new Lexer(bytes, start + offset, end, dialect);
        lexer.seek(start + offset, inVersionedComment);
        return lexer;
    }

    int offsetOf(int lexerPosition) {
        return lexerPosition - start;
    }

    boolean isNearEnd(int offset) {
        return start + offset >= end - 1;
    }

    /** Tries to read {@code count} further bytes, and says whether there were any. */
    boolean readMore(int count) {
        int held = end - start;
        has((int) Math.max(held + 1L, Math.min((long) held + count, maxBytes)));
        return end - start > held;
    }

    byte[] copy(int from, int to) {
        return Arrays.copyOfRange(bytes, start + from, start + to);
    }

    /** Uses up {@code count} bytes and returns them, with LF for each CRLF. */
    byte[] take(int count) {
        if (count > maxBytes) {
            throw tooLong();
        }
        byte[] taken = copy(0, count);
        return drop(count) ? withoutReturns(taken) : taken;
    }

    /** Uses up {@code count} bytes, and says whether a CRLF was among them. */
    boolean drop(int count) {
        boolean crlf = false;
        int limit = start + count;
        for (int i = start; (i = ByteSearch.find(bytes, i, limit, '\n')) < limit; i++) {
            line++;
            crlf |= i > start && bytes[i - 1] == '\r';
        }
        start += count;
        if (bytes.length > KEPT_BYTES && end - start <= KEPT_BYTES / 2) {
            moveTo(new byte[KEPT_BYTES]);
        }
        return crlf;
    }

    InputStream rest() {
        return new SequenceInputStream(new ByteArrayInputStream(bytes, start, end - start), source);
    }

    private void fill() {
        if (end == bytes.length) {
            int held = end - start;
            if (held >= maxBytes + SLACK) {
                throw tooLong();
            }
            moveTo(held <= bytes.length / 2 ? bytes : new byte[(int) Math.min(2L * held, (long) maxBytes + SLACK)]);
        }
        try {
            int count = source.read(bytes, end, Math.min(bytes.length - end, Units.MIB));
            exhausted = count < 0;
            end += Math.max(count, 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void moveTo(byte[] other) {
        System.arraycopy(bytes, start, other, 0, end - start);
        bytes = other;
        end -= start;
        start = 0;
    }

    private Failure tooLong() {
        return Failure.damaged(
                Subject.INPUT,
                "The statement that starts on line %d is longer than %s.".formatted(line, Units.size(maxBytes)),
                "Look there for a quote that is never closed, or make the dump with shorter statements.");
    }

    private static byte[] withoutReturns(byte[] text) {
        int kept = 0;
        for (int i = 0; i < text.length; i++) {
            if (text[i] != '\r' || i + 1 == text.length || text[i + 1] != '\n') {
                text[kept++] = text[i];
            }
        }
        return Arrays.copyOf(text, kept);
    }
}
