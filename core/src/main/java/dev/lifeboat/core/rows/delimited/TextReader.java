package dev.lifeboat.core.rows.delimited;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.job.Units;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Reads the rows that SELECT INTO OUTFILE and its imitators write, given what each field holds. */
public final class TextReader {
    /** No server takes a longer value. */
    static final int MAX_FIELD_BYTES = 1 << 30;

    private static final int END = -1;
    private static final int NONE = -2;
    private static final byte[] NULL_WORD = "NULL".getBytes(US_ASCII);

    /** The text does not have the fields that it should. */
    public static final class Malformed extends IOException {
        private final boolean cut;

        Malformed(String problem, boolean cut) {
            super(problem);
            this.cut = cut;
        }

        /** Whether it merely ends too soon. */
        public boolean cut() {
            return cut;
        }
    }

    /**
     * Which of a field's bytes the server leaves unescaped, although they may look like separators or escapes.
     *
     * @param mayBeNull false where what looks like NULL is a value
     */
    public record Unescaped(int fixedBytes, int unitBytes, IntPredicate leadsPair, boolean mayBeNull) {
        public static final Unescaped NOTHING = new Unescaped(1, b -> false);

        private Unescaped(int unitBytes, IntPredicate leadsPair) {
            this(0, unitBytes, leadsPair, true);
        }

        /** A BIT value is written as it is, in a fixed number of bytes. */
        public static Unescaped bits(int count, boolean mayBeNull) {
            return new Unescaped((count + 7) / 8, 1, b -> false, mayBeNull);
        }

        /** The value of a BIT of this many that is written just as NULL is, if there is one. */
        public static OptionalLong bitsLikeNull(int count, TextFormat format) {
            byte[] spelt = format.escape().isEmpty() ? NULL_WORD : (format.escape() + "N").getBytes(UTF_8);
            BigInteger value = new BigInteger(1, spelt);
            return spelt.length == (count + 7) / 8 && value.bitLength() <= count
                    ? OptionalLong.of(value.longValue())
                    : OptionalLong.empty();
        }

        /** Characters of several bytes are written as they are. */
        public static Unescaped text(String characterSet) {
            return switch (characterSet) {
                case "sjis", "cp932" -> new Unescaped(1, b -> (b >= 0x81 && b <= 0x9F) || b >= 0xE0);
                case "gbk", "gb18030", "big5" -> new Unescaped(1, b -> b >= 0x81);
                case "ucs2", "utf16", "utf16le" -> new Unescaped(2, b -> false);
                case "utf32" -> new Unescaped(4, b -> false);
                default -> NOTHING;
            };
        }
    }

    private final InputStream in;
    private final List<Unescaped> fields;
    private final byte[] fieldEnd;
    private final byte[] lineStart;
    private final byte[] lineEnd;
    private final int quote;
    private final int escape;
    /** The bytes that can be copied without a second look. */
    private final boolean[] ordinary = new boolean[256];

    private final byte[] buffer = new byte[64 * Units.KIB];
    private int position;
    private int limit;
    private long consumed;
    private long rows;
    private byte[] value = new byte[256];
    private int length;

    public TextReader(InputStream in, TextFormat format, List<Unescaped> fields) {
        this.in = in;
        this.fields = fields;
        this.fieldEnd = format.fieldEnd().getBytes(UTF_8);
        this.lineStart = format.lineStart().getBytes(UTF_8);
        this.lineEnd = format.lineEnd().getBytes(UTF_8);
        this.quote = format.quote().isEmpty() ? NONE : format.quote().charAt(0);
        this.escape = format.escape().isEmpty() ? NONE : format.escape().charAt(0);
        for (int b = 0; b < ordinary.length; b++) {
            ordinary[b] = b != quote && b != escape && (byte) b != fieldEnd[0] && (byte) b != lineEnd[0];
        }
    }

    /** Where the next row starts. */
    public long offset() {
        return consumed + position;
    }

    /** The next row's fields, with null for NULL; or null after the last row. */
    public @Nullable List<byte @Nullable []> next() throws IOException {
        if (peek(0) == END) {
            return null;
        }
        rows++;
        if (!skip(lineStart)) {
            throw malformed("does not start as a row should");
        }
        List<byte @Nullable []> row = new ArrayList<>(fields.size());
        for (Unescaped field : fields) {
            byte[] end = row.size() == fields.size() - 1 ? lineEnd : fieldEnd;
            row.add(field(field, end));
            if (!skip(end)) {
                throw malformed("does not have " + Units.count(fields.size(), "field"));
            }
        }
        return row;
    }

    private byte @Nullable [] field(Unescaped kind, byte[] end) throws IOException {
        if (kind.mayBeNull() && peek(0) == escape && peek(1) == 'N' && at(2, end)) {
            position += 2;
            return null;
        }
        boolean spellsNull = escape == NONE || (quote != NONE && kind.fixedBytes() == 0);
        if (kind.mayBeNull() && spellsNull && at(0, NULL_WORD) && at(NULL_WORD.length, end)) {
            position += NULL_WORD.length;
            return null;
        }
        length = 0;
        boolean quoted = peek(0) == quote
                && (kind.fixedBytes() == 0 || !at(kind.fixedBytes(), end) || peek(kind.fixedBytes() + 1) == quote);
        position += quoted ? 1 : 0;
        copy(kind.fixedBytes());
        boolean simple = kind.equals(Unescaped.NOTHING);
        while (true) {
            if (simple) {
                copyOrdinary();
            }
            int b = peek(0);
            if (b == END) {
                throw malformed("is incomplete");
            }
            if (quoted
                    ? b == quote && at(1, end)
                    : at(0, end) || (kind.unitBytes() == 1 && (at(0, fieldEnd) || at(0, lineEnd)))) {
                position += quoted ? 1 : 0;
                return Arrays.copyOf(value, length);
            }
            if (kind.fixedBytes() > 0) {
                throw malformed("has a BIT value of the wrong length");
            }
            character(kind, b, quoted);
        }
    }

    private void character(Unescaped kind, int first, boolean quoted) throws IOException {
        if (kind.unitBytes() > 1 || kind.leadsPair().test(first)) {
            copy(Math.max(kind.unitBytes(), 2));
        } else if ((first == escape && escape != quote) || (quoted && first == quote && peek(1) == quote)) {
            position++;
            copy(1);
            value[length - 1] = (byte) TextFormat.unescape(value[length - 1] & 0xFF);
        } else {
            copy(1);
        }
    }

    private void copyOrdinary() throws Malformed {
        int end = position;
        while (end < limit && ordinary[buffer[end] & 0xFF]) {
            end++;
        }
        append(end - position);
    }

    private void copy(int count) throws IOException {
        if (count > 0 && peek(count - 1) == END) {
            position = limit;
            throw malformed("is incomplete");
        }
        append(count);
    }

    private void append(int count) throws Malformed {
        if (length + count > value.length) {
            if (length + count > MAX_FIELD_BYTES) {
                throw malformed("has a value of more than " + Units.size(MAX_FIELD_BYTES));
            }
            value = Arrays.copyOf(value, (int) Math.min(2L * (length + count), MAX_FIELD_BYTES));
        }
        System.arraycopy(buffer, position, value, length, count);
        position += count;
        length += count;
    }

    private boolean skip(byte[] text) throws IOException {
        boolean there = at(0, text);
        position += there ? text.length : 0;
        return there;
    }

    private boolean at(int ahead, byte[] text) throws IOException {
        for (int i = 0; i < text.length; i++) {
            if (peek(ahead + i) != (text[i] & 0xFF)) {
                return false;
            }
        }
        return true;
    }

    private int peek(int ahead) throws IOException {
        if (position + ahead >= limit) {
            System.arraycopy(buffer, position, buffer, 0, limit - position);
            consumed += position;
            limit -= position;
            position = 0;
            limit += in.readNBytes(buffer, limit, buffer.length - limit);
            if (ahead >= limit) {
                return END;
            }
        }
        return buffer[position + ahead] & 0xFF;
    }

    private Malformed malformed(String problem) {
        return new Malformed("row " + rows + " " + problem, position >= limit);
    }
}
