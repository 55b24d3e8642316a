package dev.lifeboat.core.source.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lifeboat.core.server.Row;
import dev.lifeboat.core.server.RowStream;
import dev.lifeboat.core.server.Session;
import dev.lifeboat.core.server.StatementResult;
import dev.lifeboat.core.sql.ByteSearch;
import dev.lifeboat.core.sql.LoadData;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The rows of INSERT statements as text for LOAD DATA, which a server reads faster and in rows of any length. It
 * converts only plain literals that mean the same in both, and gives up on anything else.
 */
final class DelimitedRows {
    private static final Set<String> SINGLE_BYTE_ESCAPES = Set.of("utf8mb4", "utf8mb3", "utf8", "latin1");
    private static final byte[] NULL = "NULL".getBytes(US_ASCII);
    private static final byte[] BINARY = "_binary".getBytes(US_ASCII);
    /** Longer numbers are not read the same way in both. */
    private static final int MAX_NUMBER_BYTES = 24;

    private final byte[] statement;
    private final ColumnRule[] rules;
    private byte[] text;
    private int length;
    private byte[] sql = NULL;
    private int position;

    private DelimitedRows(byte[] statement, ColumnRule[] rules, int capacity) {
        this.statement = statement;
        this.rules = rules;
        this.text = new byte[capacity];
    }

    /** The ranges list the same columns, and share their settings. */
    static Optional<DelimitedRows> convert(
            List<RowRange> ranges, byte[] table, boolean mayHaveTriggers, Session session) {
        SessionSettings settings = ranges.get(0).statement().settings();
        String characterSet = settings.dialect().characterSet();
        if (!SINGLE_BYTE_ESCAPES.contains(characterSet)
                || !settings.value("collation_connection").startsWith(characterSet + "_")
                || !settings.dialect().backslashEscapes()
                || settings.hasMode("EMPTY_STRING_IS_NULL")) {
            return Optional.empty();
        }
        List<Row> columns = columns(ranges.get(0).insert().columns(), table, session);
        if (columns.isEmpty()) {
            return Optional.empty();
        }
        LoadData load = new LoadData(
                "binary",
                columns.stream()
                        .map(column -> new LoadData.Field(
                                column.text("Field"), null, column.text("Extra").contains("auto_increment")))
                        .toList());
        DelimitedRows rows = new DelimitedRows(
                settings.encode(
                        load.sql("rows", new String(table, settings.dialect().charset()), mayHaveTriggers)),
                columns.stream()
                        .map(column -> ColumnRule.of(column, characterSet))
                        .toArray(ColumnRule[]::new),
                ranges.stream().mapToInt(RowRange::length).sum());
        return ranges.stream().allMatch(rows::add) ? Optional.of(rows) : Optional.empty();
    }

    StatementResult load(Session session) {
        return session.load(statement, new ByteArrayInputStream(text, 0, length));
    }

    /** The rows of SHOW FULL COLUMNS. */
    static List<Row> columns(byte[] table, Session session) {
        List<Row> columns = new ArrayList<>();
        try (RowStream shown =
                session.stream(("SHOW FULL COLUMNS FROM " + new String(table, ISO_8859_1)).getBytes(ISO_8859_1))) {
            while (shown.next()) {
                columns.add(shown.row());
            }
        }
        return columns;
    }

    static boolean isGenerated(Row column) {
        return column.text("Extra")
                .toUpperCase(Locale.ROOT)
                .replace("DEFAULT_GENERATED", "")
                .contains("GENERATED");
    }

    /** The columns that the rows fill, or none unless those are exactly the stored ones. */
    private static List<Row> columns(@Nullable List<String> listed, byte[] table, Session session) {
        Map<String, Row> stored = new LinkedHashMap<>();
        boolean hidden = false;
        for (Row column : columns(table, session)) {
            String extra = column.text("Extra").toUpperCase(Locale.ROOT);
            boolean generated = isGenerated(column);
            hidden |= generated || extra.contains("INVISIBLE");
            if (!generated) {
                stored.put(column.text("Field"), column);
            }
        }
        if (listed == null) {
            return hidden ? List.of() : List.copyOf(stored.values());
        }
        boolean same = listed.size() == stored.size() && stored.keySet().equals(Set.copyOf(listed));
        return same
                ? listed.stream()
                        .map(name -> Objects.requireNonNull(stored.get(name)))
                        .toList()
                : List.of();
    }

    /** Only a tab or a line feed that stands in a string as it is can grow, so the rows nearly always fit as it is. */
    private void reserve(int from, int to) {
        int room = text.length - length;
        if (room < 2L * (to - from)) {
            int needed = to - from;
            for (int i = from; (i = ByteSearch.find(sql, i, to, '\t', '\n')) < to; i++) {
                needed++;
            }
            if (room < needed) {
                text = Arrays.copyOf(text, length + needed + length / 8);
            }
        }
    }

    /** Every row is known to end with a parenthesis, and every string to be closed, so no scan runs off the end. */
    private boolean add(RowRange range) {
        sql = range.statement().sql();
        for (int row = range.from(); row < range.to(); row++) {
            position = range.insert().rowStart(row) + 1;
            reserve(position - 1, range.insert().rowEnd(row));
            for (int column = 0; column < rules.length; column++) {
                boolean last = column == rules.length - 1;
                skipSpace();
                if (!value(rules[column])) {
                    return false;
                }
                skipSpace();
                if (sql[position++] != (last ? ')' : ',')) {
                    return false;
                }
                text[length++] = (byte) (last ? '\n' : '\t');
            }
        }
        return true;
    }

    private boolean value(ColumnRule rule) {
        byte first = sql[position];
        if (first == '\'') {
            return rule != ColumnRule.NULL_ONLY && string(rule == ColumnRule.TEXT || rule == ColumnRule.BYTES);
        }
        if (first == 'N' && skip(NULL)) {
            text[length++] = '\\';
            text[length++] = 'N';
            return true;
        }
        if (rule == ColumnRule.BYTES) {
            if (skip(BINARY)) {
                skipSpace();
            }
            return sql[position] == '\'' ? string(true) : hexadecimal();
        }
        return (rule == ColumnRule.INTEGER || rule == ColumnRule.DECIMAL || rule == ColumnRule.FLOATING)
                && number(rule);
    }

    private boolean number(ColumnRule rule) {
        int start = position;
        boolean negative = sql[position] == '-';
        position += negative ? 1 : 0;
        boolean whole = digits();
        if (whole && sql[position] == '.' && rule != ColumnRule.INTEGER) {
            position++;
            whole = digits();
        }
        int count = position - start;
        if (!whole || count > MAX_NUMBER_BYTES || (negative && isZero(start + 1, position))) {
            return false; // As a literal, -0 loses its sign.
        }
        System.arraycopy(sql, start, text, length, count);
        length += count;
        return true;
    }

    private boolean digits() {
        int start = position;
        while (sql[position] >= '0' && sql[position] <= '9') {
            position++;
        }
        return position > start;
    }

    private boolean isZero(int from, int to) {
        for (int i = from; i < to; i++) {
            if (sql[i] > '0') {
                return false;
            }
        }
        return true;
    }

    private boolean string(boolean anyBytes) {
        byte[] from = sql;
        byte[] to = text;
        int i = position + 1;
        int end = length;
        int seen = 0;
        while (true) {
            byte next = from[i++];
            if (next == '\'' && from[i++] != '\'') {
                break;
            }
            if (next == '\\') {
                next = from[i++];
                if (next == 'N' || next == '%' || next == '_') {
                    return false; // The only escapes that the two read differently.
                }
                to[end++] = '\\';
            } else if (next == '\t' || next == '\n') {
                to[end++] = '\\';
            }
            seen |= next;
            to[end++] = next;
        }
        position = i - 1;
        length = end;
        return anyBytes || seen >= 0;
    }

    private boolean hexadecimal() {
        if (sql[position] != '0' || sql[position + 1] != 'x') {
            return false;
        }
        position += 2;
        int start = position;
        while (HexFormat.isHexDigit(sql[position]) && HexFormat.isHexDigit(sql[position + 1])) {
            int value = HexFormat.fromHexDigit(sql[position]) << 4 | HexFormat.fromHexDigit(sql[position + 1]);
            if (value == '\\' || value == '\t' || value == '\n') {
                text[length++] = '\\';
            }
            text[length++] = (byte) value;
            position += 2;
        }
        return position > start;
    }

    private boolean skip(byte[] word) {
        int end = position + word.length;
        boolean found = end <= sql.length && Arrays.equals(sql, position, end, word, 0, word.length);
        position = found ? end : position;
        return found;
    }

    private void skipSpace() {
        while (sql[position] == ' ' || sql[position] == '\n' || sql[position] == '\t') {
            position++;
        }
    }
}
