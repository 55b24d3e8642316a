package dev.lifeboat.core.rows.delimited;

import dev.lifeboat.core.job.Units;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Gathers rows in the default text format of LOAD DATA: tabs, line feeds, backslash escapes and {@code \N}. */
public final class RowBuffer {
    private static final int FIRST_SIZE = 4 * Units.KIB;

    private byte[] text = new byte[FIRST_SIZE];
    private int length;
    private int rows;

    public void add(byte @Nullable [] field) {
        if (field == null) {
            reserve(3);
            text[length++] = '\\';
            text[length++] = 'N';
        } else {
            reserve(field.length + 1L + countEscapes(field));
            for (byte b : field) {
                if (needsEscape(b)) {
                    text[length++] = '\\';
                    text[length++] = (byte) (b == 0 ? '0' : b == '\t' ? 't' : b == '\n' ? 'n' : b);
                } else {
                    text[length++] = b;
                }
            }
        }
        text[length++] = '\t';
    }

    /** Ends a row of at least one field. */
    public void endRow() {
        text[length - 1] = '\n';
        rows++;
    }

    public int length() {
        return length;
    }

    public int rows() {
        return rows;
    }

    /** The rows so far. The buffer is then empty. */
    public byte[] take() {
        byte[] taken = Arrays.copyOf(text, length);
        length = 0;
        rows = 0;
        return taken;
    }

    private static boolean needsEscape(byte b) {
        return b == '\\' || b == '\t' || b == '\n' || b == 0;
    }

    private static int countEscapes(byte[] field) {
        int count = 0;
        for (byte b : field) {
            count += needsEscape(b) ? 1 : 0;
        }
        return count;
    }

    private void reserve(long more) {
        if (length + more > text.length) {
            text = Arrays.copyOf(text, Math.toIntExact(length + more + length / 2));
        }
    }
}
