package dev.lifeboat.gui.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.config.Group;
import dev.lifeboat.core.config.Settings;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.load.UnfinishedRestore;
import dev.lifeboat.core.load.plan.RestorePlan;
import dev.lifeboat.gui.common.Remarks;
import dev.lifeboat.gui.common.Tone;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.csv.CsvAnswers;
import dev.lifeboat.gui.csv.CsvQuestion;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ModeTest {
    private static final RestorePlan.Item ORDERS = replacing(RestorePlan.Kind.TABLE, "shop.orders");

    @Test
    void theJournalGoesWhereTheCommandLineLooksForIt() {
        Connection server = new Connection(
                Group.SERVERS,
                "main",
                Settings.NONE,
                List.of(),
                Path.of("lifeboat.toml"),
                Map.of("XDG_STATE_HOME", "/state"));

        assertThat(new Mode(false, false, Set.of()).options(server).build().stateFolder())
                .isEqualTo(Path.of("/state/lifeboat"));
    }

    @Test
    void theLogsMayBringCodeButNoTableThatThePlanDidNotShow() {
        Mode mode = Mode.approving(new Preview(plan(ORDERS), Optional.empty(), Set.of("shop")));

        mode.check(plan(ORDERS, replacing(RestorePlan.Kind.TRIGGER, "shop.audit")));
        assertThatThrownBy(() -> mode.check(plan(replacing(RestorePlan.Kind.TABLE, "shop.other"))))
                .hasMessageContaining("shop.other has appeared");
        assertThatThrownBy(() -> mode.check(plan(replacing(RestorePlan.Kind.VIEW, "hr.v"))))
                .hasMessageContaining("hr.v has appeared");
    }

    @Test
    void anOldApprovalNeverStartsAReplacementAfresh() {
        Mode resuming = Mode.approving(Preview.of(plan(ORDERS), null)).resuming();

        assertThatThrownBy(() -> resuming.check(plan(ORDERS)))
                .hasMessageContaining("nothing of this restore to carry on from");
    }

    @Test
    void aJournalsLeaveToOverwriteIsNotTheUsers() {
        assertThatThrownBy(() -> new Mode(false, false, Set.of()).check(plan(ORDERS)))
                .hasMessageContaining("shop.orders has appeared");
    }

    @Test
    void whatADryRunSaysOfTheLogsIsInThePlan() {
        Remarks remarks = new Remarks(Job.silent());
        remarks.job().omit("statements", "they are not replayed");
        remarks.job().warn("The backup is old.");
        Preview preview = Preview.of(plan(), null).with(remarks).with(remarks);

        assertThat(preview.plan().omissions())
                .containsExactly(new Event.Omission("statements", "they are not replayed"));
        assertThat(preview.plan().warnings()).containsExactly("The backup is old.");
        Request request = new DumpRequest(Path.of("a.sql"), "db", Optional.empty(), Optional.empty(), Optional.empty());
        assertThat(PlanSummary.of(request, preview).tone()).isNotEqualTo(Tone.GOOD);
    }

    @Test
    void whatWasApprovedSurvivesARestart() {
        Mode mode = Mode.approving(Preview.of(plan(ORDERS), null));
        Origin origin = new Origin("nightly", "latest", Optional.of("shop"), Optional.of("0-1-7"), Instant.EPOCH);
        Choice choice = new Choice(List.of("a"), List.of(new ObjectName("b", "t")), List.of());
        CsvAnswers answers = new CsvAnswers(Map.of(CsvQuestion.DATES, "dmy"), List.of("id"));
        for (Request request : List.of(
                new BackupRequest(origin, choice, "db", List.of("a=c"), true, true),
                new DumpRequest(
                        Path.of("/tmp/a b.csv"), "db", Optional.empty(), Optional.of("b.t"), Optional.of(answers)))) {
            RestoreActivity activity = new RestoreActivity(request, mode);

            assertThat(activity.recipe().orElseThrow().as(RestoreActivity.class))
                    .isEqualTo(activity);
        }
    }

    @Test
    void liveDataIsCalledIntactOnlyBeforeAnySwapAndAnyStatement() {
        List<ObjectName> table = List.of(new ObjectName("shop", "orders"));

        assertThat(ResultText.describe(
                        new UnfinishedRestore.Leftovers(table, List.of(), List.of(), List.of()), true, true))
                .doesNotContain("intact");

        assertThat(ResultText.describe(
                        new UnfinishedRestore.Leftovers(table, List.of(), List.of(), List.of()), true, false))
                .contains("intact");
        assertThat(ResultText.describe(
                        new UnfinishedRestore.Leftovers(List.of(), List.of(), table, List.of()), true, false))
                .contains("Already replaced")
                .doesNotContain("intact");
    }

    @Test
    void aTypedTimeIsLocalAndMustBeOneMoment() {
        ZoneId berlin = ZoneId.of("Europe/Berlin");

        assertThat(MomentField.parse(" 2026-07-01  14:30 ", berlin)).isEqualTo(Instant.parse("2026-07-01T12:30:00Z"));
        assertThatThrownBy(() -> MomentField.parse("2026-10-25 02:30:00", berlin))
                .hasMessageContaining("clocks change");
    }

    private static RestorePlan.Item replacing(RestorePlan.Kind kind, String name) {
        return new RestorePlan.Item(kind, name, RestorePlan.Action.REPLACE, 0, 0);
    }

    private static RestorePlan plan(RestorePlan.Item... items) {
        return Preview.outline("db", List.of(items), List.of());
    }
}
