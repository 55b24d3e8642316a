package dev.lifeboat.core.rows;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Units;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes stored rows apart into their fields. */
public final class RowDecoder {
    private final InputStream text;
    private final byte[] buffer = new byte[64 * Units.KIB];
    private byte[] field = new byte[256];
    private int position;
    private int limit;

    public RowDecoder(InputStream text) {
        this.text = text;
    }

    /** The next row's fields, with null for NULL; or null after the last row. */
    public @Nullable List<byte @Nullable []> next() throws IOException {
        int b = read();
        if (b < 0) {
            return null;
        }
        List<byte @Nullable []> fields = new ArrayList<>();
        int length = 0;
        boolean isNull = false;
        for (; b >= 0; b = read()) {
            if (b == '\t' || b == '\n') {
                fields.add(isNull ? null : Arrays.copyOf(field, length));
                if (b == '\n') {
                    return fields;
                }
                length = 0;
                isNull = false;
                continue;
            }
            if (b == '\\') {
                b = read();
                isNull = b == 'N';
                b = unescape(b);
            }
            if (length == field.length) {
                field = Arrays.copyOf(field, (int) Math.min(2L * length, Integer.MAX_VALUE - 8));
            }
            field[length++] = (byte) b;
        }
        throw Failure.damaged(
                Subject.STORAGE, "The stored rows end in the middle of a row.", "Run `lifeboat verify` on the backup.");
    }

    private static int unescape(int letter) {
        return switch (letter) {
            case 't' -> '\t';
            case 'n' -> '\n';
            case '0' -> 0;
            default -> letter;
        };
    }

    private int read() throws IOException {
        if (position == limit) {
            position = 0;
            limit = Math.max(text.read(buffer), 0);
            if (limit == 0) {
                return -1;
            }
        }
        return buffer[position++] & 0xFF;
    }
}
