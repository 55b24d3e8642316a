package dev.lifeboat.core.binlog.event;

import static java.util.Objects.requireNonNull;

import dev.lifeboat.core.catalog.ObjectName;
import java.util.Arrays;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The event that names the table of the rows events after it, and says how long its values are. */
public final class TableMap {
    /** What a rows event does to its rows. */
    public enum Change {
        INSERT,
        UPDATE,
        DELETE;

        public static Change of(LogEvent rows) {
            return switch (rows.type()) {
                case 23, 30, 166, 169 -> INSERT;
                case 25, 32, 168, 171 -> DELETE;
                default -> UPDATE;
            };
        }
    }

    private static final int ID_AND_FLAGS = 8;
    private static final int PARTIAL_UPDATE = 39;
    private static final int FIRST_COMPRESSED = 166;
    private static final int JSON = 245;
    private static final int UNKNOWN = Integer.MIN_VALUE;

    private final ObjectName table;

    /** Each column's bytes or, if negative, the bytes that hold its length. */
    private final int[] widths;

    private boolean understood = true;
    private boolean oldTimes;
    private int jsonColumns;

    public TableMap(LogEvent event) {
        EventCursor body = event.body(false);
        body.skip(ID_AND_FLAGS);
        this.table = new ObjectName(body.name(), body.name());
        this.widths = new int[(int) body.packedInteger()];
        EventCursor types = body.take(widths.length);
        body.packedInteger();
        for (int column = 0; column < widths.length && understood; column++) {
            int type = types.nextByte();
            jsonColumns += type == JSON ? 1 : 0;
            oldTimes |= type == 7 || type == 11 || type == 12;
            widths[column] = width(type, body);
            understood = widths[column] != UNKNOWN;
        }
    }

    public ObjectName table() {
        return table;
    }

    public int columns() {
        return widths.length;
    }

    /**
     * Whether a time has the format from before MySQL 5.6 and MariaDB 10.1. MariaDB logs one with a fraction as if it had
     * none, so only the table's definition tells whether its rows are read rightly.
     */
    public boolean hasOldTimes() {
        return oldTimes;
    }

    /** How many rows an event of this table holds. Empty if it has a type whose length the log does not tell. */
    public OptionalInt count(LogEvent rows, boolean checksums) {
        return read(rows, checksums, null);
    }

    /** The same, and shows each row before and after its change. An insert or a delete has one image, given twice. */
    public OptionalInt read(LogEvent rows, boolean checksums, @Nullable BiConsumer<RowImage, RowImage> visitor) {
        if (!understood) {
            return OptionalInt.empty();
        }
        try {
            return OptionalInt.of(walk(rows, checksums, visitor));
        } catch (IndexOutOfBoundsException e) {
            return OptionalInt.empty(); // See hasOldTimes.
        }
    }

    private int walk(LogEvent rows, boolean checksums, @Nullable BiConsumer<RowImage, RowImage> visitor) {
        int type = rows.type();
        EventCursor body = rows.body(checksums);
        body.skip(ID_AND_FLAGS);
        if ((type >= 30 && type <= PARTIAL_UPDATE) || type >= FIRST_COMPRESSED + 3) {
            body.skip(body.unsigned(2) - 2);
        }
        int columns = (int) body.packedInteger();
        int[] first = logged(body, columns);
        int[] second = Change.of(rows) == Change.UPDATE ? logged(body, columns) : null;
        if (type >= FIRST_COMPRESSED) {
            byte[] images = body.inflateRest();
            body = new EventCursor(images, 0, images.length);
        }
        if (first.length == 0 && (second == null || second.length == 0)) {
            return 1; // A row of defaults alone takes no bytes.
        }
        RowImage before = visitor == null ? null : body.image(columns);
        RowImage after = visitor == null || second == null ? before : body.image(columns);
        int count = 0;
        for (; body.hasMore(); count++) {
            readImage(body, first, before);
            if (second != null) {
                if (type == PARTIAL_UPDATE && (body.packedInteger() & 1) != 0) {
                    body.bitmap(jsonColumns);
                }
                readImage(body, second, after);
            }
            if (visitor != null) {
                visitor.accept(requireNonNull(before), requireNonNull(after));
            }
        }
        return count;
    }

    /** The columns that each image has. */
    private static int[] logged(EventCursor body, int columns) {
        int bitmap = body.bitmap(columns);
        int[] present = new int[columns];
        int count = 0;
        for (int column = 0; column < columns; column++) {
            if (body.isSet(bitmap, column)) {
                present[count++] = column;
            }
        }
        return count == columns ? present : Arrays.copyOf(present, count);
    }

    private void readImage(EventCursor body, int[] columns, @Nullable RowImage image) {
        int nulls = body.bitmap(columns.length);
        for (int i = 0; i < columns.length; i++) {
            int column = columns[i];
            if (!body.isSet(nulls, i)) {
                long length = widths[column] >= 0 ? widths[column] : body.unsigned(-widths[column]);
                int start = body.skip(length);
                if (image != null) {
                    image.set(column, start, (int) length);
                }
            } else if (image != null) {
                image.setNull(column);
            }
        }
    }

    /** Takes the type's metadata. The numbers are those of the servers' {@code enum_field_types}. */
    private static int width(int type, EventCursor metadata) {
        return switch (type) {
            case 6 -> 0; // NULL
            case 1, 13 -> 1; // TINYINT, YEAR
            case 2 -> 2; // SMALLINT
            case 9, 10, 11, 14 -> 3; // MEDIUMINT, DATE and the old TIME
            case 3, 7 -> 4; // INT and the old TIMESTAMP
            case 8, 12 -> 8; // BIGINT and the old DATETIME
            case 4, 5 -> metadata.nextByte(); // FLOAT, DOUBLE
            case 16 -> (metadata.nextByte() > 0 ? 1 : 0) + metadata.nextByte(); // BIT
            case 17 -> 4 + (metadata.nextByte() + 1) / 2; // TIMESTAMP
            case 18 -> 5 + (metadata.nextByte() + 1) / 2; // DATETIME
            case 19 -> 3 + (metadata.nextByte() + 1) / 2; // TIME
            case 15, 141 -> metadata.unsigned(2) > 255 ? -2 : -1; // VARCHAR, and MariaDB's compressed one
            case 140, 242, JSON, 252, 255 -> -metadata.nextByte(); // Compressed BLOB, VECTOR, JSON, BLOB, GEOMETRY
            case 246 -> decimalWidth(metadata.nextByte(), metadata.nextByte());
            case 254 -> stringWidth(metadata.nextByte(), metadata.nextByte());
            case 20 -> arrayWidth(metadata);
            default -> UNKNOWN;
        };
    }

    /** Nine digits take four bytes, on each side of the point. */
    private static int decimalWidth(int precision, int scale) {
        int whole = precision - scale;
        return whole / 9 * 4 + (whole % 9 + 1) / 2 + scale / 9 * 4 + (scale % 9 + 1) / 2;
    }

    /** ENUM and SET pass for CHAR, which keeps the high bits of a long length, inverted, in its real type. */
    private static int stringWidth(int realType, int length) {
        return realType == 247 || realType == 248 ? length : (realType & 0x30) == 0x30 ? -1 : -2;
    }

    /** The hidden column of a multi-valued index is stored as JSON, and has the metadata of its elements. */
    private static int arrayWidth(EventCursor metadata) {
        metadata.skip(
                switch (metadata.nextByte()) {
                    case 15 -> 3;
                    case 246 -> 2;
                    case 17, 18, 19 -> 1;
                    default -> 0;
                });
        return -4;
    }
}
