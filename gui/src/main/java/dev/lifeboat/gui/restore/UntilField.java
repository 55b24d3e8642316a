package dev.lifeboat.gui.restore;

import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Ui;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.scene.Node;
import javafx.scene.control.TextField;

/** The point in time to recover to. It shows only where archived binary logs continue the backup. */
final class UntilField {
    private final BackupSummary backup;
    private final TextField until = Ui.field("until", "The moment of the backup");

    UntilField(BackupSummary backup) {
        this.backup = backup;
    }

    Node view() {
        Instant from = backup.recoverableFrom();
        Instant to = backup.recoverableUntil();
        if (from == null || to == null) {
            return Ui.shownWhen(new SimpleBooleanProperty(false), until);
        }
        String hint = "A time from %s to %s, or the GTID to stop before.".formatted(local(from), local(to));
        return Form.row("Point in time", until, hint);
    }

    Optional<String> value() {
        return Form.typed(until);
    }

    static String local(Instant time) {
        return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
                time.truncatedTo(ChronoUnit.SECONDS).atZone(ZoneId.systemDefault()));
    }
}
