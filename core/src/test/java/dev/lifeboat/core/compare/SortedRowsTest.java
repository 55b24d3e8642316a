package dev.lifeboat.core.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.job.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SortedRowsTest {
    @Test
    void sortsThroughSeveralLevelsOfFilesAndLeavesNone(@TempDir Path folder) throws IOException {
        List<Integer> numbers = new Random(17).ints(20_000, 0, 5000).boxed().toList();
        try (SortedRows rows = new SortedRows(folder, Job.silent(), 4000)) {
            numbers.forEach(number -> rows.add(
                    Fields.pack(List.of(number.toString().getBytes(UTF_8))),
                    number.toString().getBytes(UTF_8)));

            for (int pass = 0; pass < 2; pass++) {
                assertThat(rows)
                        .extracting(entry -> Integer.valueOf(new String(entry.value, UTF_8)))
                        .isEqualTo(numbers.stream().sorted().toList());
            }
            assertThat(folder.toFile().list()).hasSizeBetween(2, 45);
        }
        assertThat(folder).isEmptyDirectory();
    }
}
