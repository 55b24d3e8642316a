package dev.lifeboat.core.source.csv;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a file is laid out.
 *
 * @param skipLines the lines above the header, or above the first row if there is no header
 * @param header null if the file has none
 * @param slots one for each field of a row
 */
record CsvLayout(
        CsvReader.Syntax syntax, long skipLines, @Nullable CsvRow header, List<Slot> slots) {
    /**
     * Where a field goes.
     *
     * @param column null if it goes nowhere
     * @param heading what the header or the user calls it
     */
    record Slot(String heading, @Nullable TargetColumn column) {
        /** The column that gets its values. */
        @Nullable
        TargetColumn target() {
            return column == null || column.generated() ? null : column;
        }

        /** Whether the file has values here that nobody asked to leave out. */
        boolean isStray() {
            return column == null && !heading.equals(CsvOptions.SKIP);
        }
    }

    List<TargetColumn> targets() {
        return slots.stream().map(Slot::target).filter(Objects::nonNull).toList();
    }

    /** Whether a space follows each delimiter, as in a file typed by hand. */
    boolean padded() {
        return header != null
                && header.cells().size() > 1
                && header.cells().stream()
                        .skip(1)
                        .allMatch(cell -> cell.quoted() || cell.isBlank() || cell.bytes()[0] == ' ')
                && header.cells().stream().skip(1).anyMatch(cell -> !cell.quoted() && !cell.isBlank());
    }
}
