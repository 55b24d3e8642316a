package dev.lifeboat.gui.restore;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Refusals;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Workspace;
import java.nio.file.Path;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.scene.Node;
import javafx.scene.control.TextField;

/** Where the files of a whole server go. */
public final class DatadirForm implements Page {
    private final TextField datadir = Ui.field("datadir", "");
    private final PlanStep step;
    private final Node view;

    public DatadirForm(Workspace workspace, MomentField moment) {
        step = new PlanStep(
                workspace,
                () -> Parties.ofRepository(moment.repository()),
                () -> new DatadirRequest(moment.origin(), folder()));
        Refusals refusals = step.refusals();
        Node form = Ui.stack(
                Ui.muted("The server's files go into a folder on this machine, and you then start a server on it."),
                moment.view(refusals),
                refusals.under(
                        Form.row("Data directory", datadir, "A new or empty folder.", Form.chooseFolder(datadir)),
                        datadir,
                        Option.DATADIR),
                refusals.general());
        view = step.page("Restore the whole server", Ui.scrolling(form), new SimpleBooleanProperty(), workspace.back());
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public Node focus() {
        return datadir;
    }

    @Override
    public void closed() {
        step.drop();
    }

    private Path folder() {
        return Form.path(datadir)
                .orElseThrow(() ->
                        Failure.usage("No folder is given.", "Name a new one as the %s.".formatted(Option.DATADIR)));
    }
}
