package dev.lifeboat.core.load.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class FileJournalTest {
    @Test
    void keepsClaimsWhenRowsAreForgottenAndIgnoresALineCutShort() {
        List<JournalEntry> marks = FileJournal.replay(
                List.of("mark 1 -1 0 0 61;", "mark 1 -2 0 5 ;", "forget 1;", "mark 2 -2 0 7 ;", "mark 3 -2 0 1"));

        assertThat(marks)
                .containsExactly(
                        JournalEntry.of(1, JournalEntry.CLAIMED, 0, "a"),
                        JournalEntry.of(2, JournalEntry.LOADED, 7, ""));
    }
}
