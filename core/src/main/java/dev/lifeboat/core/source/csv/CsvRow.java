package dev.lifeboat.core.source.csv;

import java.util.Arrays;
import java.util.List;

/**
 * One row of a file.
 *
 * @param line where it starts, from 1
 * @param ended whether a line end follows it
 */
record CsvRow(long line, List<Cell> cells, boolean ended) {
    boolean isBlank() {
        for (Cell cell : cells) {
            if (!cell.isBlank()) {
                return false;
            }
        }
        return true;
    }

    /** Whether both have the same fields, in quotes or not. */
    boolean hasTextOf(CsvRow other) {
        boolean same = cells.size() == other.cells.size();
        for (int i = 0; same && i < cells.size(); i++) {
            same = Arrays.equals(cells.get(i).bytes(), other.cells.get(i).bytes());
        }
        return same;
    }

    boolean isAllQuoted() {
        return cells.stream().allMatch(cell -> cell.quoted() || cell.isBlank());
    }
}
