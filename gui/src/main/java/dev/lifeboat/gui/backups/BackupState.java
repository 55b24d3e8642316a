package dev.lifeboat.gui.backups;

import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.core.repository.BackupEntry;
import dev.lifeboat.gui.common.Tone;
import java.util.Objects;

/** The one word that matters most about a backup. */
record BackupState(Tone tone, String word) {
    static BackupState of(BackupSummary backup) {
        if (!isComplete(backup)) {
            return new BackupState(
                    backup.state() == BackupEntry.State.RUNNING ? Tone.INFO : Tone.BAD,
                    backup.state().toString());
        }
        if (backup.problem() != null) {
            return new BackupState(Tone.BAD, "damaged");
        }
        if (backup.skipped() > 0) {
            return new BackupState(Tone.CAUTION, backup.skipped() + " skipped");
        }
        if (backup.unchecked() || backup.filtered()) {
            return new BackupState(Tone.CAUTION, backup.unchecked() ? "unchecked" : "filtered");
        }
        return new BackupState(Tone.GOOD, "complete");
    }

    /** Whether it was written to its end. It may have been damaged since. */
    static boolean isComplete(BackupSummary backup) {
        return backup.state() == BackupEntry.State.COMPLETE;
    }

    /** Such as {@code logical, builds on monday, encrypted}. */
    static String traits(BackupSummary backup) {
        return backup.kind()
                + (backup.incremental() ? ", builds on " + Objects.requireNonNullElse(backup.parent(), "another") : "")
                + (backup.encrypted() ? ", encrypted" : "")
                + (backup.holds().isEmpty() ? "" : ", held");
    }
}
