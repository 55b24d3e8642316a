package dev.lifeboat.gui.restore;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.operations.BackupSummary;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Connection;
import dev.lifeboat.gui.connections.Workspace;
import javafx.scene.Node;
import javafx.scene.control.TextField;

/** Where the files of a physical backup go. */
public final class DatadirForm {
    private DatadirForm() {}

    public static Page page(Workspace workspace, Connection repository, BackupSummary backup) {
        TextField datadir = Ui.field("datadir", "");
        TextField programs = Ui.field("server-bin", "Found on the PATH");
        UntilField until = new UntilField(backup);
        Node form = Ui.stack(
                Ui.muted("A physical backup holds a whole server's files. They go into a folder on this machine, "
                        + "and you then start a server on it."),
                Form.row("Data directory", datadir, "A new or empty folder.", Form.chooseFolder(datadir)),
                Form.row(
                        "Vendor programs",
                        programs,
                        "The folder with mariabackup or xtrabackup, which prepares the files.",
                        Form.chooseFolder(programs)),
                until.view());
        return RequestPage.of(
                workspace,
                "Restore " + backup.name(),
                form,
                datadir::requestFocus,
                () -> new DatadirRequest(
                        repository,
                        backup.name(),
                        Form.path(datadir)
                                .orElseThrow(() -> Failure.usage("No data directory is given.", "Name a new folder.")),
                        Form.path(programs),
                        until.value()),
                Ui.back("Back", workspace.navigator()::back));
    }
}
