package dev.lifeboat.core.export;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.catalog.Table;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.rows.RowFormat;
import dev.lifeboat.core.sql.Sql;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes a table's rows as INSERT statements that are exact, valid UTF-8, and within the default packet limits. */
final class SqlInserts implements BackupRows.Sink {
    private static final int STATEMENT_BYTES = Units.MIB;
    /** In hexadecimal it doubles, and must still fit the 4 MiB that MySQL 5.7 takes by default. */
    private static final int PIECE_BYTES = Units.MIB;
    /** The character sets that do not spell printable ASCII as ASCII does, or not all of it. */
    private static final Pattern UNLIKE_ASCII =
            Pattern.compile("(ucs2|utf16|utf32|swe7|sjis|cp932|ujis|eucjpms|binary).*");

    /** How a column's values may be written other than in hexadecimal. */
    private enum Spelling {
        UTF8,
        ASCII,
        HEXADECIMAL
    }

    private final OutputStream out;
    private final RowFormat format;
    private final List<Column> columns;
    private final List<Spelling> spellings;
    private final String table;
    private final ByteArrayOutputStream statement = new ByteArrayOutputStream();
    private final CharsetDecoder utf8 = UTF_8.newDecoder();
    /** The columns that the statement under way does not list. */
    private BitSet leftOut = new BitSet();

    SqlInserts(Table table, OutputStream out) {
        this.out = out;
        this.format = RowFormat.of(table);
        this.columns = format.columns();
        this.spellings = columns.stream().map(SqlInserts::spelling).toList();
        this.table = table.name().name();
    }

    @Override
    public void accept(List<byte @Nullable []> fields) throws IOException {
        long size = 0;
        for (byte[] field : fields) {
            size += field == null ? 0 : field.length;
        }
        boolean large = size > PIECE_BYTES;
        BitSet blank = format.blankGeometries(fields);
        if (large || !blank.equals(leftOut)) {
            finish();
            leftOut = blank;
        }
        statement.writeBytes(statement.size() == 0 ? start() : new byte[] {',', '\n'});
        statement.write('(');
        int first = leftOut.nextClearBit(0);
        for (int i = first; i < columns.size(); i = leftOut.nextClearBit(i + 1)) {
            byte[] field = fields.get(i);
            if (i > first) {
                statement.write(',');
            }
            if (field != null && large && field.length > PIECE_BYTES / columns.size()) {
                append(RowFormat.fromBinary(columns.get(i), inVariables(i, field)));
            } else if (field != null && isReadable(spellings.get(i), field)) {
                appendQuoted(field);
            } else {
                append(format.value(i, field));
            }
        }
        statement.write(')');
        if (large || statement.size() >= STATEMENT_BYTES) {
            finish();
        }
    }

    /** Ends the statement under way. */
    void finish() throws IOException {
        if (statement.size() > 0) {
            append(";\n");
            statement.writeTo(out);
            statement.reset();
        }
    }

    private byte[] start() {
        List<String> names =
                format.without(leftOut).columns().stream().map(Column::name).toList();
        return "INSERT INTO %s (%s) VALUES\n"
                .formatted(Sql.name(table), Sql.names(names))
                .getBytes(UTF_8);
    }

    /** Sends a value ahead in pieces, and returns the expression that joins them. */
    private String inVariables(int column, byte[] field) throws IOException {
        // Past the limit CONCAT gives NULL with a mere warning. A mode that does not exist is an error that says why.
        write(
                "SET sql_mode = IF(@@max_allowed_packet >= %d, @@sql_mode, 'raise max_allowed_packet to %1$d for the next row');\n"
                        .formatted(field.length));
        StringJoiner pieces = new StringJoiner(", ", "CONCAT(", ")");
        for (int from = 0; from < field.length; from += PIECE_BYTES) {
            String variable = "@piece_" + column + "_" + from / PIECE_BYTES;
            write("SET " + variable + " = _binary X'"
                    + HexFormat.of().formatHex(field, from, Math.min(field.length, from + PIECE_BYTES)) + "';\n");
            pieces.add(variable);
        }
        return pieces.toString();
    }

    private boolean isReadable(Spelling kind, byte[] field) {
        if (kind == Spelling.HEXADECIMAL) {
            return false;
        }
        int bits = 0;
        for (byte b : field) {
            bits |= b;
        }
        return bits >= 0 || (kind == Spelling.UTF8 && isUtf8(field));
    }

    private boolean isUtf8(byte[] field) {
        try {
            utf8.decode(ByteBuffer.wrap(field));
            return true;
        } catch (CharacterCodingException surrogate) {
            return false;
        }
    }

    private void appendQuoted(byte[] field) {
        statement.write('\'');
        int plain = 0;
        for (int i = 0; i < field.length; i++) {
            int letter = switch (field[i]) {
                case 0 -> '0';
                case '\n' -> 'n';
                case '\r' -> 'r';
                case 0x1A -> 'Z';
                case '\\', '\'' -> field[i];
                default -> 0;
            };
            if (letter != 0) {
                statement.write(field, plain, i - plain);
                statement.write('\\');
                statement.write(letter);
                plain = i + 1;
            }
        }
        statement.write(field, plain, field.length - plain);
        statement.write('\'');
    }

    private void append(String ascii) {
        statement.writeBytes(ascii.getBytes(US_ASCII));
    }

    private void write(String ascii) throws IOException {
        out.write(ascii.getBytes(US_ASCII));
    }

    private static Spelling spelling(Column column) {
        String collation = column.collation();
        if (column.type().equals("json")) {
            return Spelling.UTF8;
        }
        if (collation == null
                || !column.type().matches(".*(char|text)")
                || UNLIKE_ASCII.matcher(collation).matches()) {
            return Spelling.HEXADECIMAL;
        }
        return collation.startsWith("utf8") ? Spelling.UTF8 : Spelling.ASCII;
    }
}
