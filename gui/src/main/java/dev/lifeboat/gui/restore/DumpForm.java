package dev.lifeboat.gui.restore;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.ServerChooser;
import dev.lifeboat.gui.connections.Workspace;
import javafx.scene.Node;
import javafx.scene.control.TextField;

/** Another program's dump, and where it goes. */
public final class DumpForm {
    private DumpForm() {}

    public static Page page(Workspace workspace) {
        TextField path = Ui.field("dump", "");
        ServerChooser server = new ServerChooser(workspace);
        TextField schema = Ui.field("schema", "As the dump says");
        TextField table = Ui.field("table", "All of them");
        Node form = Ui.stack(
                Form.row(
                        "Dump",
                        path,
                        "An SQL script, a CSV file, or a folder of mydumper, MySQL Shell or mysqldump --tab. It may be compressed.",
                        Form.chooseFile(path),
                        Form.chooseFolder(path)),
                server.view(),
                Form.row("Into the schema", schema, "Give a new name to load a copy beside the live data."),
                Form.row("Only the table", table, "As schema.table. For a CSV file, the table that takes its rows."));
        return RequestPage.of(
                workspace,
                "Restore a dump file",
                form,
                path::requestFocus,
                () -> new DumpRequest(
                        Form.path(path)
                                .orElseThrow(() -> Failure.usage("No dump is given.", "Choose a file or a folder.")),
                        server.chosen(),
                        Form.typed(schema),
                        Form.typed(table)));
    }
}
