package dev.lifeboat.gui.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.compare.undo.UndoReport;
import dev.lifeboat.core.job.Failure;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class UndoSummaryTest {
    @Test
    void itSaysWhatChangesAndWhatStays() {
        UndoSummary summary = new UndoSummary(new UndoReport(
                List.of("table shop.t"),
                List.of(),
                List.of(new UndoReport.TableCounts("shop.t", 1, 1200, 0, 2, 0, 0)),
                List.of(),
                List.of()));

        assertThat(summary.effect(true))
                .isEqualTo("table shop.t created again, 1,200 rows changed back and 1 row put back");
        assertThat(summary.detail()).startsWith("2 rows cannot be undone in full");
    }

    @Test
    void aNullValueIsNotAMissingRow() {
        List<UndoReport.Cell> cells =
                List.of(new UndoReport.Cell("id", "7", null, null), new UndoReport.Cell("note", null, null, null));
        UndoReport.RowChange deleted =
                new UndoReport.RowChange("t", "id=7", UndoReport.Action.INSERT, null, true, cells);
        UndoReport.RowChange updated = new UndoReport.RowChange(
                "t",
                "id=8",
                UndoReport.Action.UPDATE,
                null,
                false,
                List.of(new UndoReport.Cell("note", null, "NULL", "NULL")));

        List<UndoSummary.Line> lines = UndoSummary.lines(List.of(deleted, updated));

        assertThat(lines)
                .extracting(UndoSummary.Line::before)
                .containsExactly(Optional.of("7, NULL"), Optional.empty());
        assertThat(lines)
                .extracting(UndoSummary.Line::now)
                .containsExactly(Optional.of("(no row)"), Optional.of("NULL"));
    }

    @Test
    void anUndoSurvivesARestartAndItsOverrideHoldsForOneServer() {
        UndoActivity undo =
                new UndoActivity("nightly", Optional.of("shop"), List.of("0-1-7"), "it", "production", true);

        assertThat(undo.recipe().orElseThrow().as(UndoActivity.class)).isEqualTo(undo);
        assertThat(undo.on("production").otherServer()).isTrue();
        assertThat(undo.on("staging").otherServer()).isFalse();
    }

    @Test
    void anUnfinishedUndoStaysSoWhenItsResumptionIsRefused() {
        UndoActivity undo = new UndoActivity("nightly", Optional.empty(), List.of("0-1-7"), "it", "production", false);
        Failure refusal = Failure.refused(Failure.Subject.SERVER, "It is read-only.", "");

        assertThat(undo.remains(null, refusal, Optional.empty(), true).unfinished())
                .isTrue();
        assertThat(undo.remains(null, refusal, Optional.empty(), false).unfinished())
                .isFalse();
    }
}
