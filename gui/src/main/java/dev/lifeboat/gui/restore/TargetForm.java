package dev.lifeboat.gui.restore;

import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.operations.ListTables;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Refusals;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Picker;
import dev.lifeboat.gui.connections.Workspace;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.RadioButton;
import javafx.scene.control.ToggleGroup;

/** Where chosen schemas and tables go, under which names, and as of when. */
public final class TargetForm implements Page {
    private final Workspace workspace;
    private final Choice choice;
    private final MomentField moment;
    private final NewNames names;
    private final Picker server;
    private final PlanStep step;
    private final Query listing;
    private final ToggleGroup naming = new ToggleGroup();
    private final RadioButton beside = Form.option("beside", "_Beside what is there. Nothing is replaced.", naming);
    private final RadioButton inPlace = Form.option("in-place", "_In place of what is there", naming);
    private final CheckBox verify = new CheckBox("Read the rows back and compare them");
    private final Node view;
    private ListTables.Result live = new ListTables.Result(Set.of(), Set.of());

    public TargetForm(Workspace workspace, MomentField moment, Choice choice) {
        this.workspace = workspace;
        this.choice = choice;
        this.moment = moment;
        names = new NewNames(choice);
        listing = workspace.query();
        server = Picker.ofServers(workspace, this::refresh);
        step = new PlanStep(
                workspace, () -> new Parties(Optional.of(moment.repository()), server.chosen()), this::request);
        beside.setSelected(true);
        verify.setSelected(true);
        naming.selectedToggleProperty().addListener((property, before, now) -> step.drop());
        Refusals refusals = step.refusals();
        Node besideRows = Ui.stack(
                Form.row("Put it", beside, ""),
                Ui.shownWhen(
                        beside.selectedProperty(),
                        Form.row(
                                "",
                                NameList.of(names),
                                "A table under another name gets no triggers or foreign keys.")));
        Node form = Ui.stack(
                refusals.general(),
                moment.view(refusals),
                refusals.underServer(server.row()),
                refusals.under(
                        besideRows,
                        beside,
                        "Choose other names.",
                        Optional.of(new Refusals.Remedy("Use names that are free", this::useFreeNames)),
                        Option.RENAME,
                        Option.OVERWRITE),
                Form.row("", inPlace, "The plan shows what would be lost, and asks first."),
                Form.row("Afterwards", verify, ""));
        view = step.page("Restore " + choice.summary(), Ui.scrolling(form), listing.pending(), workspace.back());
        refresh();
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public Node focus() {
        return server.chosen().isPresent() ? beside : server.control();
    }

    @Override
    public void refresh() {
        withLive(() -> names.suggest(live));
    }

    @Override
    public void closed() {
        listing.drop();
        step.drop();
    }

    private void useFreeNames() {
        beside.setSelected(true);
        withLive(() -> {
            if (!names.suggest(live)) {
                names.suggestCopies(live);
            }
        });
    }

    private void withLive(Runnable then) {
        step.drop();
        server.chosen()
                .ifPresent(name -> listing.ask(
                        job -> workspace.connections().server(name).tables(job),
                        found -> {
                            live = found;
                            then.run();
                        },
                        failure -> step.refusals().show(failure, () -> {
                            beside.requestFocus();
                            refresh();
                        })));
    }

    private Request request() {
        return new BackupRequest(
                moment.origin(),
                choice,
                server.require(),
                inPlace.isSelected() ? List.of() : names.renames(),
                inPlace.isSelected(),
                verify.isSelected());
    }
}
