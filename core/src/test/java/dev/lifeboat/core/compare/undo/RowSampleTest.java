package dev.lifeboat.core.compare.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.catalog.ObjectName;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowSampleTest {

    @Test
    void aLargeTableThatComesFirstLeavesRoomForTheOthers() {
        assertThat(sample(7, 3000, 1, 3000)).containsExactly("a0", "a1", "a2", "b0", "c0", "c1", "c2");
    }

    @Test
    void manyConflictsInOneColumnHideNoneInAnother() {
        RowSample<Integer> sample = new RowSample<>(4);
        for (int id = 0; id < 100; id++) {
            int row = id;
            sample.offer(new ObjectName("shop", "orders"), id == 1 || id == 70 ? List.of(id) : List.of(5), () -> row);
        }

        assertThat(sample.rows()).containsExactly(0, 1, 2, 70);
    }

    @Test
    void allRowsAreKeptIfTheyFit() {
        assertThat(sample(4, 3, 1)).containsExactly("a0", "a1", "a2", "b0");
    }

    @Test
    void theLimitHoldsWithMoreTablesThanRows() {
        assertThat(sample(2, 5, 5, 5)).containsExactly("a0", "b0");
        assertThat(sample(0, 5, 5)).isEmpty();
    }

    private static List<String> sample(int limit, int... rowsOfTables) {
        RowSample<String> sample = new RowSample<>(limit);
        for (int table = 0; table < rowsOfTables.length; table++) {
            String name = Character.toString('a' + table);
            for (int row = 0; row < rowsOfTables[table]; row++) {
                String text = name + row;
                sample.offer(new ObjectName("shop", name), List.of(), () -> text);
            }
        }
        return sample.rows();
    }
}
