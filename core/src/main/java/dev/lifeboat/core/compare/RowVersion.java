package dev.lifeboat.core.compare;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a table has under one key at one moment.
 *
 * @param fields its cells, and perhaps more after them; empty if there is no such row
 * @param copies more than 1 only in a table without a key
 */
public record RowVersion(List<byte @Nullable []> fields, long copies) {
    public static final RowVersion ABSENT = new RowVersion(List.of(), 0);

    public static RowVersion of(KeyJoin.Side side) {
        return side.value == null ? ABSENT : new RowVersion(Fields.unpack(side.value), side.copies);
    }

    public boolean exists() {
        return copies > 0;
    }

    public byte @Nullable [] cell(int column) {
        return fields.get(column);
    }

    public boolean agreesIn(int column, RowVersion other) {
        return Arrays.equals(cell(column), other.cell(column));
    }

    /** Several versions in one array. */
    public static byte[] pack(RowVersion... versions) {
        List<byte @Nullable []> parts = new ArrayList<>();
        for (RowVersion version : versions) {
            parts.add(Fields.pack(version.fields));
            parts.add(Longs.toByteArray(version.copies));
        }
        return Fields.pack(parts);
    }

    public static List<RowVersion> unpack(byte[] bytes) {
        List<byte @Nullable []> parts = Fields.unpack(bytes);
        List<RowVersion> versions = new ArrayList<>();
        for (int i = 0; i < parts.size(); i += 2) {
            versions.add(new RowVersion(
                    Fields.unpack(requireNonNull(parts.get(i))),
                    Longs.fromByteArray(requireNonNull(parts.get(i + 1)))));
        }
        return versions;
    }
}
