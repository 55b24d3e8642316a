package dev.lifeboat.core.compare;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row's fields in one array, each after its length. Such arrays sort whole numbers by value, and NULL first. */
public final class Fields {
    private Fields() {}

    public static byte[] pack(List<byte @Nullable []> fields) {
        int size = 0;
        for (byte[] field : fields) {
            size = Math.addExact(size, Integer.BYTES + (field == null ? 0 : field.length));
        }
        ByteBuffer packed = ByteBuffer.allocate(size);
        for (byte[] field : fields) {
            packed.putInt(field == null ? 0 : field.length + 1);
            if (field != null) {
                packed.put(field);
            }
        }
        return packed.array();
    }

    public static List<byte @Nullable []> unpack(byte[] bytes) {
        List<byte @Nullable []> fields = new ArrayList<>();
        for (ByteBuffer packed = ByteBuffer.wrap(bytes); packed.hasRemaining(); ) {
            int length = packed.getInt() - 1;
            byte[] field = length < 0 ? null : new byte[length];
            if (field != null) {
                packed.get(field);
            }
            fields.add(field);
        }
        return fields;
    }

    public static List<byte @Nullable []> pick(List<byte @Nullable []> row, List<Integer> columns) {
        List<byte @Nullable []> picked = new ArrayList<>(columns.size());
        columns.forEach(column -> picked.add(row.get(column)));
        return picked;
    }
}
