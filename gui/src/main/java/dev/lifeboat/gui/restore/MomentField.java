package dev.lifeboat.gui.restore;

import dev.lifeboat.core.binlog.archive.RecoveryWindow;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Refusals;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.common.Ui;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Slider;
import javafx.scene.control.TextField;

/** Says as of when the data is. Where binary logs continue a backup, a later moment can be slid to or typed, in local time. */
public final class MomentField {
    private static final String PATTERN = "yyyy-MM-dd HH:mm:ss";

    private final Origin origin;
    private final Optional<RecoveryWindow> reach;
    private final CheckBox later = Ui.withId("later", new CheckBox("A _later moment, from the binary logs"));
    private final TextField time = Ui.field("until", "");
    private final Slider slider = Ui.withId("moment", Ui.named("The moment", new Slider()));

    private MomentField(Origin origin, Optional<RecoveryWindow> reach) {
        this.origin = origin;
        this.reach = reach;
    }

    public static MomentField of(String repository, BackupSummary backup) {
        Instant from = backup.recoverableFrom();
        Instant until = backup.recoverableUntil();
        // The slider moves in whole seconds.
        Optional<RecoveryWindow> reach = from == null || until == null
                ? Optional.empty()
                : Optional.of(new RecoveryWindow(
                        from.truncatedTo(ChronoUnit.SECONDS).plusSeconds(1), until, backup.recoverableAsOf()));
        return new MomentField(
                Origin.of(repository, backup),
                reach.filter(window -> window.from().isBefore(window.until())));
    }

    public static MomentField fixed(Origin origin) {
        return new MomentField(origin, Optional.empty());
    }

    String repository() {
        return origin.repository();
    }

    Node view(Refusals refusals) {
        Node asOf = Form.row("As of", Ui.withId("as-of", Ui.styled(Ui.text(origin.describe()), "form-value")), "");
        if (reach.isEmpty()) {
            return asOf;
        }
        slider.setMin((double) reach.get().from().getEpochSecond());
        slider.setMax((double) reach.get().until().getEpochSecond());
        slider.setBlockIncrement(Math.ceil((slider.getMax() - slider.getMin()) / 100));
        slider.setValue(slider.getMax());
        slider.valueProperty().subscribe(value -> time.setText(Times.format(PATTERN, slid())));
        String hint = "Local time, up to %s. To stop just before an accident, choose it under “What happened?”."
                .formatted(Times.second(reach.get().until()));
        Node pick = Form.row("", Ui.wide(190, time), hint, Ui.grow(slider));
        return Ui.stack(
                asOf,
                Form.row("", later, ""),
                Ui.shownWhen(later.selectedProperty(), refusals.under(pick, time, Option.UNTIL)));
    }

    Origin origin() {
        if (!later.isSelected()) {
            return origin;
        }
        // The slider can tell the two hours apart that share their times when the clocks go back.
        return origin.at(
                time.getText().equals(Times.format(PATTERN, slid()))
                        ? slid()
                        : parse(time.getText(), ZoneId.systemDefault()));
    }

    static Instant parse(String text, ZoneId zone) {
        String remedy = "Write it like 2026-03-01 14:30:00, or use the slider under %s.".formatted(Option.UNTIL);
        try {
            LocalDateTime local = LocalDateTime.parse(text.strip().replaceFirst("\\s+", "T"));
            List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
            if (offsets.size() != 1) {
                throw Failure.usage(
                        "The clocks change at that time, so it is not one moment.",
                        "Use the slider under %s.".formatted(Option.UNTIL));
            }
            return local.toInstant(offsets.get(0));
        } catch (DateTimeParseException e) {
            throw Failure.usage("'%s' is not a time.".formatted(text), remedy).because(e);
        }
    }

    private Instant slid() {
        return Instant.ofEpochSecond(Math.round(slider.getValue()));
    }
}
