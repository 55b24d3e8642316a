package dev.lifeboat.core.interchange.csv;

import java.util.List;

/**
 * One row of a file.
 *
 * @param line where it starts, from 1
 * @param ended whether a line end follows it
 */
record CsvRow(long line, List<Cell> cells, boolean ended) {
    boolean isBlank() {
        return cells.stream().allMatch(Cell::isBlank);
    }

    boolean isAllQuoted() {
        return cells.stream().allMatch(cell -> cell.quoted() || cell.isBlank());
    }
}
