package dev.lifeboat.core.source.csv;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.source.csv.TargetColumn.Family;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A field for a stored generated column. It is only compared, so it neither stops a file nor sways how the rest is read. */
final class GeneratedField {

    /** Stands for text that the column could not hold, and so equals none of its values. */
    static final String MISFIT = "\0";

    private final int place;
    private final TargetColumn column;
    private final ColumnReader reader;
    private boolean filled;

    private GeneratedField(int place, TargetColumn column, CsvOptions options) {
        this.place = place;
        this.column = column;
        // A spreadsheet keeps the decimals that the column rounds away.
        boolean rounds = column.family() == Family.DECIMAL || column.family() == Family.FLOATING;
        TargetColumn lenient = new TargetColumn(
                column.name(),
                rounds ? "double" : column.type(),
                column.declaration(),
                column.characters(),
                column.bytes(),
                column.utf8(),
                column.precision(),
                rounds ? -1 : column.scale(),
                true,
                true,
                false,
                true);
        this.reader = new ColumnReader(lenient, options, new Nulls(options.nullText(), true));
    }

    static List<GeneratedField> in(CsvLayout layout, TargetTable table, CsvOptions options) {
        List<GeneratedField> fields = new ArrayList<>();
        for (int i = 0; i < layout.slots().size(); i++) {
            TargetColumn column = layout.slots().get(i).column();
            if (column != null && table.expressions().containsKey(column.name())) {
                fields.add(new GeneratedField(i, column, options));
            }
        }
        return fields;
    }

    TargetColumn column() {
        return column;
    }

    /** Whether any row so far had a value. */
    boolean isFilled() {
        return filled;
    }

    /** Null for a field that only holds the column's place: an empty one, NULL or DEFAULT. */
    @Nullable
    String read(CsvRow row, String file) {
        String text = place < row.cells().size()
                ? Encoding.guess(row.cells().get(place).bytes()).strip()
                : "";
        String value;
        try {
            value = text.isEmpty() || text.equals("DEFAULT")
                    ? null
                    : reader.read(
                            text, false, () -> "Line %d of %s: %s".formatted(row.line(), file, Misfit.show(text)));
        } catch (Misfit misfit) {
            value = MISFIT;
        }
        filled |= value != null;
        // The reader gives an empty value for text that has two readings, which settle has named.
        return value == null || value.isEmpty() ? null : value;
    }

    void settle(List<ColumnReader> loaded, boolean semicolons, Job job) {
        try {
            reader.settle(loaded, semicolons);
        } catch (Failure doubt) {
            job.omit(
                    "the values for generated column " + column.name(),
                    "they cannot all be compared with the server's. %s %s".formatted(doubt.problem(), doubt.remedy()));
        }
    }
}
