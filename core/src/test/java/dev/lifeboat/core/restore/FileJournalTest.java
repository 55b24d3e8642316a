package dev.lifeboat.core.restore;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class FileJournalTest {
    @Test
    void keepsClaimsWhenRowsAreForgottenAndIgnoresALineCutShort() {
        List<Mark> marks = FileJournal.replay(
                List.of("mark 1 -1 0 0 61;", "mark 1 -2 0 5 ;", "forget 1;", "mark 2 -2 0 7 ;", "mark 3 -2 0 1"));

        assertThat(marks).containsExactly(Mark.of(1, Mark.CLAIMED, 0, "a"), Mark.of(2, Mark.LOADED, 7, ""));
    }
}
