package dev.lifeboat.gui.restore;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.operations.Import;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Refusals;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Picker;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.csv.CsvPane;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import javafx.animation.PauseTransition;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.scene.Node;
import javafx.scene.control.TextField;
import javafx.scene.input.TransferMode;
import org.kordamp.ikonli.feather.Feather;

/** Another program's dump or a CSV file, and where it goes. What it asks depends on what the file turns out to be. */
public final class ImportPage implements Page {
    private final TextField path = Ui.field("dump", "");
    private final TextField schema = Ui.field("schema", "As the dump says");
    private final TextField table = Ui.field("table", "All of them");
    private final BooleanProperty isCsv = new SimpleBooleanProperty();
    private final BooleanProperty typing = new SimpleBooleanProperty();
    private final PauseTransition pause = new PauseTransition(javafx.util.Duration.millis(300));
    private final Picker server;
    private final PlanStep step;
    private final Query detection;
    private final CsvPane csv;
    private final Node view;

    public ImportPage(Workspace workspace) {
        detection = workspace.query();
        server = Picker.ofServers(workspace, this::refresh);
        step = new PlanStep(workspace, () -> new Parties(Optional.empty(), server.chosen()), this::request);
        Refusals refusals = step.refusals();
        csv = new CsvPane(workspace, refusals);
        pause.setOnFinished(event -> refresh());
        path.textProperty().addListener((property, before, now) -> {
            typing.set(true);
            pause.playFromStart();
        });

        Node dumpFields = Ui.scrolling(Ui.stack(
                refusals.under(
                        Form.row("Into the schema", schema, "Give a new name to load a copy beside the live data."),
                        schema,
                        Option.DATABASE,
                        Option.RENAME),
                refusals.under(Form.row("Only the table", table, "As schema.table."), table, Option.TABLE)));
        Node form = Ui.stack(
                Form.row("File", path, "", Form.chooseFile(path), Form.chooseFolder(path)),
                refusals.general(),
                refusals.underServer(server.row()),
                Ui.shownWhen(
                        path.textProperty().isEmpty(),
                        Ui.empty(
                                Feather.UPLOAD,
                                "Drop a file here",
                                "An SQL script, a CSV file, or a folder of mydumper, MySQL Shell or mysqldump. It may be compressed.")),
                Ui.shownWhen(isCsv.not().and(path.textProperty().isNotEmpty()), dumpFields),
                Ui.shownWhen(isCsv.and(path.textProperty().isNotEmpty()), csv.view()));
        view = step.page("Import", form, typing.or(detection.pending()).or(csv.checking()));
        view.setOnDragOver(drag ->
                drag.acceptTransferModes(drag.getDragboard().hasFiles() ? TransferMode.ANY : TransferMode.NONE));
        view.setOnDragDropped(
                drop -> path.setText(drop.getDragboard().getFiles().get(0).getPath()));
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public Node focus() {
        return path;
    }

    @Override
    public void refresh() {
        closed();
        typing.set(false);
        Form.typed(path).ifPresentOrElse(this::detect, () -> isCsv.set(false));
    }

    @Override
    public void closed() {
        pause.stop();
        detection.drop();
        csv.drop();
        step.drop();
    }

    /** A path that is half typed is no cause for complaint yet, and a pipe could be read only once. */
    private void detect(String typed) {
        detection.ask(
                job -> Files.isRegularFile(Form.path(typed)) && Import.isCsv(Form.path(typed), job),
                found -> {
                    isCsv.set(found);
                    if (found) {
                        csv.show(Form.path(typed), server.chosen());
                    }
                },
                failure -> {
                    isCsv.set(false);
                    step.refusals().show(failure, this::refresh);
                });
    }

    private Request request() {
        Path file = Form.path(path).orElseThrow(() -> Failure.usage("No file is given.", "Choose a file or a folder."));
        return isCsv.get()
                ? new DumpRequest(
                        file,
                        server.require(),
                        Optional.empty(),
                        Optional.of(csv.table().toString()),
                        Optional.of(csv.answers()))
                : new DumpRequest(file, server.require(), Form.typed(schema), Form.typed(table), Optional.empty());
    }
}
