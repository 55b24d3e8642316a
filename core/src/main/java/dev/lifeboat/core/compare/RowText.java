package dev.lifeboat.core.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lifeboat.core.catalog.Column;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.sql.CreateTable;
import dev.lifeboat.core.sql.Dialect;
import dev.lifeboat.core.sql.SqlText;
import dev.lifeboat.core.sql.TablePart;
import dev.lifeboat.core.sql.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Shows a table's cells to people. Long values are cut short, so nothing here can be loaded again. */
public final class RowText {
    private static final int MOST_BYTES = 200;
    private static final Set<String> BYTES = Set.of("bit", "uuid", "inet4", "inet6", "vector");

    private final ComparedColumns layout;
    private final Map<String, List<String>> members = new HashMap<>();

    public RowText(ComparedColumns layout) {
        this.layout = layout;
        CreateTable.parse(SqlText.of(layout.table().create().bytes(), Dialect.DEFAULT)).stream()
                .flatMap(definition -> definition.columns().stream())
                .filter(column -> column.type().equals("enum") || column.type().equals("set"))
                .forEach(column -> members.put(column.name(), members(column)));
    }

    /** Such as {@code id=7}. Without a key it is all of the row. */
    public String key(RowVersion row) {
        return layout.identifying().stream()
                .map(column -> name(column) + "=" + Objects.requireNonNullElse(cell(row, column), "NULL"))
                .collect(Collectors.joining(", "));
    }

    public String name(int column) {
        return layout.columns().get(column).name();
    }

    /** Null for NULL, and where there is no row. */
    public @Nullable String cell(RowVersion row, int position) {
        byte[] field = row.exists() ? row.cell(position) : null;
        if (field == null) {
            return null;
        }
        Column column = layout.columns().get(position);
        byte[] start = Arrays.copyOf(field, Math.min(field.length, MOST_BYTES));
        String more = field.length > MOST_BYTES ? "... (%s)".formatted(Units.size(field.length)) : "";
        if (members.containsKey(column.name())) {
            return chosen(column, members.get(column.name()), Long.parseUnsignedLong(new String(field, UTF_8)));
        }
        if (BYTES.contains(column.type())
                || column.type().matches(".*(blob|binary)")
                || Column.isGeometry(column.type())) {
            return "0x" + HexFormat.of().withUpperCase().formatHex(start) + more;
        }
        return new String(start, new Dialect(false, true, column.characterSet().orElse("utf8mb4")).charset()) + more;
    }

    private static String chosen(Column column, List<String> members, long number) {
        return IntStream.range(0, members.size())
                .filter(i -> column.type().equals("enum") ? number == i + 1 : (number >>> i & 1) != 0)
                .mapToObj(members::get)
                .collect(Collectors.joining(","));
    }

    private static List<String> members(TablePart.Column column) {
        List<String> members = new ArrayList<>();
        Words words = new Words(column.sql().bytes(), Dialect.DEFAULT);
        for (words.seek("("); !words.atEnd() && !words.is(")"); words.skip(",")) {
            words.skip("X");
            members.add(words.text());
        }
        return members;
    }
}
