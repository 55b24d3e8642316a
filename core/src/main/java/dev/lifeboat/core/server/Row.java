package dev.lifeboat.core.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One row of a result. Columns count from 0, names ignore case, and text is read as UTF-8. */
public final class Row {
    private final List<String> columns;
    private final byte[][] values;

    Row(List<String> columns, byte[][] values) {
        this.columns = columns;
        this.values = values;
    }

    public List<String> columns() {
        return columns;
    }

    public boolean has(String column) {
        return columns.stream().anyMatch(column::equalsIgnoreCase);
    }

    public boolean isNull(int column) {
        return values[column] == null;
    }

    public byte @Nullable [] bytesOrNull(int column) {
        return values[column];
    }

    public byte[] bytes(int column) {
        return Objects.requireNonNull(values[column], () -> "The server sent NULL for " + columns.get(column));
    }

    public byte[] bytes(String column) {
        return bytes(indexOf(column));
    }

    public @Nullable String textOrNull(int column) {
        return isNull(column) ? null : text(column);
    }

    public @Nullable String textOrNull(String column) {
        return textOrNull(indexOf(column));
    }

    /** The empty string for NULL. */
    public String text(int column) {
        return isNull(column) ? "" : new String(bytes(column), UTF_8);
    }

    /** Every value, as {@link #text(int)} gives it. */
    public List<String> texts() {
        return IntStream.range(0, values.length).mapToObj(this::text).toList();
    }

    public String text(String column) {
        return text(indexOf(column));
    }

    /** 0 for NULL. An unsigned value past the range of {@code long} gives the largest {@code long}. */
    public long number(int column) {
        if (isNull(column)) {
            return 0;
        }
        String digits = text(column);
        return digits.length() < 19
                ? Long.parseLong(digits)
                : new BigInteger(digits).min(BigInteger.valueOf(Long.MAX_VALUE)).longValueExact();
    }

    public long number(String column) {
        return number(indexOf(column));
    }

    private int indexOf(String column) {
        for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i).equalsIgnoreCase(column)) {
                return i;
            }
        }
        throw new IllegalArgumentException("No column " + column + " among " + columns);
    }
}
