package dev.lifeboat.core.compare.undo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import dev.lifeboat.core.catalog.Column;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns a cell of a rows event into the bytes that a query gives for it, for the types that keys are made of. */
final class LoggedCell {
    private static final Pattern SIZE = Pattern.compile("\\w+\\((\\d+)(?:,(\\d+))?\\).*");
    private static final int[] UUID_SEGMENTS = {4, 2, 2, 2, 6};

    private final String type;
    private final boolean unsigned;
    private final int size;
    private final int scale;

    /** {@code fullType} is as {@code COLUMN_TYPE} has it. */
    LoggedCell(Column column, String fullType) {
        Matcher stated = SIZE.matcher(fullType);
        boolean sized = stated.matches();
        boolean plain = CellSql.isNumbered(column) || !(fullType.contains("zerofill") || fullType.contains("/*"));
        this.type = plain ? column.type() : "";
        this.unsigned = fullType.contains("unsigned");
        this.size = sized ? Integer.parseInt(stated.group(1)) : 0;
        this.scale = sized && stated.group(2) != null ? Integer.parseInt(stated.group(2)) : 0;
    }

    /** Empty for any other type. */
    Optional<byte[]> read(byte[] stored) {
        return switch (type) {
            case "char",
                    "varchar",
                    "varbinary",
                    "bit",
                    "tinytext",
                    "text",
                    "mediumtext",
                    "longtext",
                    "tinyblob",
                    "blob",
                    "mediumblob",
                    "longblob" -> Optional.of(stored);
            // The log leaves out the zeros at the end.
            case "binary" -> Optional.of(Arrays.copyOf(stored, size));
            case "inet4" -> Optional.of(Arrays.copyOf(stored, 4));
            case "inet6" -> Optional.of(Arrays.copyOf(stored, 16));
            case "uuid" -> Optional.of(uuid(Arrays.copyOf(stored, 16)));
            default -> Optional.ofNullable(text(stored)).map(text -> text.getBytes(UTF_8));
        };
    }

    private @Nullable String text(byte[] stored) {
        return switch (type) {
            case "tinyint", "smallint", "mediumint", "int", "bigint" -> {
                int unused = Long.SIZE - Byte.SIZE * stored.length;
                long value = littleEndian(stored);
                yield unsigned ? Long.toUnsignedString(value) : Long.toString(value << unused >> unused);
            }
            case "enum", "set" -> Long.toUnsignedString(littleEndian(stored));
            case "year" -> stored[0] == 0 ? "0000" : Long.toString(1900 + littleEndian(stored));
            case "date" -> {
                long date = littleEndian(stored);
                yield date(date >> 9, date >> 5 & 15, date & 31);
            }
            case "datetime" -> {
                long packed = bigEndian(stored, 0, 5);
                long months = packed >> 22 & 0x1FFFF;
                yield moment(
                        date(months / 13, months % 13, packed >> 17 & 31),
                        packed >> 12 & 31,
                        packed >> 6 & 63,
                        packed & 63,
                        stored,
                        5);
            }
            case "timestamp" -> {
                long seconds = bigEndian(stored, 0, 4);
                LocalDateTime utc = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
                yield moment(
                        seconds == 0 ? date(0, 0, 0) : utc.toLocalDate().toString(),
                        utc.getHour(),
                        utc.getMinute(),
                        utc.getSecond(),
                        stored,
                        4);
            }
            case "decimal" -> decimal(stored);

            default -> null;
        };
    }

    /** Each byte from {@code fraction} on holds two more digits. */
    private String moment(String date, long hour, long minute, long second, byte[] stored, int fraction) {
        int bytes = stored.length - fraction;
        return date + " " + digits(hour, 2) + ":" + digits(minute, 2) + ":" + digits(second, 2)
                + (size == 0
                        ? ""
                        : "."
                                + digits(bigEndian(stored, fraction, bytes), 2 * bytes)
                                        .substring(0, size));
    }

    /** Groups of nine digits from the point outwards. The first bit is set unless it is negative, and then all are inverted. */
    private String decimal(byte[] stored) {
        boolean negative = stored[0] >= 0;
        byte[] bytes = stored.clone();
        bytes[0] ^= (byte) 0x80;
        for (int i = 0; negative && i < bytes.length; i++) {
            bytes[i] = (byte) ~bytes[i];
        }
        StringBuilder digits = new StringBuilder();
        int whole = size - scale;
        for (int at = 0; digits.length() < size; ) {
            int group = digits.isEmpty() && whole % 9 > 0 ? whole % 9 : Math.min(9, size - digits.length());
            int width = Math.min(4, (group + 1) / 2);
            digits.append(digits(bigEndian(bytes, at, width), group));
            at += width;
        }
        return new BigDecimal(new BigInteger((negative ? "-" : "") + digits), scale).toPlainString();
    }

    /** MariaDB stores the versions up to 5 with their segments in reverse, so that they sort by time. */
    private static byte[] uuid(byte[] stored) {
        if ((stored[6] & -stored[8] & 0x80) == 0) {
            return stored;
        }
        ByteBuffer value = ByteBuffer.allocate(stored.length);
        for (int length : UUID_SEGMENTS) {
            value.put(stored, value.remaining() - length, length);
        }
        return value.array();
    }

    private static String date(long year, long month, long day) {
        return digits(year, 4) + "-" + digits(month, 2) + "-" + digits(day, 2);
    }

    private static String digits(long number, int width) {
        return Strings.padStart(Long.toString(number), width, '0');
    }

    private static long littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(Arrays.copyOf(bytes, Long.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
    }

    private static long bigEndian(byte[] bytes, int from, int length) {
        return new BigInteger(1, bytes, from, length).longValue();
    }

    /** Whether it reads the same after its column has been lengthened. */
    boolean isTextOrInteger() {
        return type.matches(".*(char|text|blob|int)") && !type.endsWith("point");
    }
}
