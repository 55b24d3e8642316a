package dev.lifeboat.gui.backups;

import dev.lifeboat.core.export.CsvStyle;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.operations.Export;
import dev.lifeboat.gui.common.Banner;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Page;
import dev.lifeboat.gui.common.Times;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.common.Words;
import dev.lifeboat.gui.connections.Parties;
import dev.lifeboat.gui.connections.Workspace;
import dev.lifeboat.gui.progress.Activity;
import dev.lifeboat.gui.progress.Outcome;
import dev.lifeboat.gui.progress.ProgressPage;
import dev.lifeboat.gui.restore.Choice;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.RadioButton;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleGroup;

/** Writes chosen tables of a backup into a folder, as CSV or SQL. */
final class ExportPage implements Page {
    private final Workspace workspace;
    private final String repository;
    private final String backup;
    private final Choice choice;
    private final ToggleGroup formats = new ToggleGroup();
    private final RadioButton csv = Form.option("as-csv", "_CSV: a file for each table", formats);
    private final CheckBox spreadsheet = Ui.withId("spreadsheet", new CheckBox("For a spreadsheet"));
    private final TextField folder = Ui.field("folder", "");
    private final Node view;

    ExportPage(Workspace workspace, String repository, String backup, Choice choice) {
        this.workspace = workspace;
        this.repository = repository;
        this.backup = backup;
        this.choice = choice;
        csv.setSelected(true);
        spreadsheet.setSelected(true);
        spreadsheet.disableProperty().bind(csv.selectedProperty().not());
        String home =
                workspace.connections().repository(repository).environment().getOrDefault("HOME", "~");
        folder.setText(home + Times.format("'/lifeboat-export-'yyyyMMdd-HHmmss", Instant.now()));
        Banner complaint = new Banner("refusal");
        Node form = Ui.stack(
                Ui.muted("From the backup %s. No server is needed.".formatted(backup)),
                Form.row("Format", csv, ""),
                Form.row("", Form.option("as-sql", "S_QL: one script, with definitions and triggers", formats), ""),
                Form.row(
                        "",
                        spreadsheet,
                        "Text that it would run as a formula gets an apostrophe in front. Untick this for exact values."),
                Form.row("Folder", folder, "A new or empty one.", Form.chooseFolder(folder)),
                complaint);
        view = Ui.formPage(
                "Export " + choice.summary(),
                form,
                workspace.back(),
                Ui.spacer(),
                Ui.primary("start", "_Export", () -> complaint.guard(this::start)));
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public Node focus() {
        return folder;
    }

    private void start() {
        Path output =
                Form.path(folder).orElseThrow(() -> Failure.usage("No folder is given.", "Name a new or empty one."));
        Export.Format format = csv.isSelected() ? Export.Format.CSV : Export.Format.SQL;
        CsvStyle style = csv.isSelected() && !spreadsheet.isSelected()
                ? new CsvStyle(CsvStyle.DEFAULT.nullText(), CsvStyle.Formulas.KEEP)
                : CsvStyle.DEFAULT;
        ProgressPage.start(
                workspace,
                Activity.of("Export of " + choice.summary(), Parties.ofRepository(repository), (connections, job) -> {
                    Export.Result result = Export.run(
                            new Export.Options(
                                    connections.repository(repository).repository(job),
                                    backup,
                                    Optional.empty(),
                                    choice.selection(),
                                    format,
                                    style,
                                    false,
                                    Optional.of(output),
                                    OutputStream.nullOutputStream()),
                            job);
                    return new Outcome(
                            "Exported %s with %s."
                                    .formatted(
                                            Units.count(result.tables(), "table"), Units.count(result.rows(), "row")),
                            "In %s: %s (%s)."
                                    .formatted(output, Words.some(result.files()), Units.size(result.bytes())));
                }));
    }
}
