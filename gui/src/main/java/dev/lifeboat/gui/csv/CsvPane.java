package dev.lifeboat.gui.csv;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.operations.Import;
import dev.lifeboat.core.source.csv.CsvOptions;
import dev.lifeboat.gui.common.Focus;
import dev.lifeboat.gui.common.Form;
import dev.lifeboat.gui.common.Query;
import dev.lifeboat.gui.common.Refusals;
import dev.lifeboat.gui.common.Ui;
import dev.lifeboat.gui.connections.Workspace;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.beans.value.ObservableBooleanValue;
import javafx.scene.Node;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** The table that a CSV file goes into, the questions about it, and its rows as the answers have them read. */
public final class CsvPane {
    private static final int LABEL_WIDTH = 110;

    private final Workspace workspace;
    private final Refusals refusals;
    private final Query listing;
    private final Query reading;
    private final ComboBox<ObjectName> tables = Ui.choice("csv-table", "The table", List.of());
    private final Map<CsvQuestion, ComboBox<CsvQuestion.Answer>> controls = new EnumMap<>(CsvQuestion.class);
    private final VBox rows = Ui.grow(Ui.stack());
    private List<String> columns = List.of();
    private Optional<Path> file = Optional.empty();
    private Optional<String> server = Optional.empty();

    public CsvPane(Workspace workspace, Refusals refusals) {
        this.workspace = workspace;
        this.refusals = refusals;
        listing = workspace.query();
        reading = workspace.query();
        tables.setPromptText("Choose a table");
        tables.setPrefWidth(340);
        tables.valueProperty().addListener((property, before, now) -> {
            columns = List.of();
            preview();
        });
    }

    public Node view() {
        VBox questions = new VBox(6);
        for (CsvQuestion question : CsvQuestion.values()) {
            questions.getChildren().add(ask(question));
        }
        rows.setMinWidth(0);
        rows.setPrefWidth(0);
        return Ui.grow(Ui.stack(
                refusals.under(
                        Form.row("Into the table", tables, ""),
                        tables,
                        "Choose the table and, in the list above each field, its column.",
                        Optional.empty(),
                        Option.COLUMNS),
                Ui.grow(new HBox(Ui.GAP, Ui.styled(Ui.wide(300, Ui.scrolling(questions)), "csv-questions"), rows))));
    }

    public ObservableBooleanValue checking() {
        return reading.pending().or(listing.pending());
    }

    public void show(Path path, Optional<String> target) {
        boolean another = !file.equals(Optional.of(path));
        server = Optional.empty();
        file = Optional.of(path);
        if (another) {
            tables.setValue(null);
            controls.values().forEach(control -> control.getSelectionModel().selectFirst());
        }
        preview();
        target.ifPresent(name -> listing.ask(
                job -> List.copyOf(
                        workspace.connections().server(name).tables(job).tables()),
                live -> {
                    Optional<ObjectName> wanted = Optional.ofNullable(tables.getValue())
                            .filter(live::contains)
                            .or(() -> namedLike(path, live));
                    tables.getItems().setAll(live);
                    tables.setValue(wanted.orElse(null));
                    server = target;
                    preview();
                },
                failure -> refusals.show(failure, () -> show(path, target))));
    }

    public void drop() {
        listing.drop();
        reading.drop();
    }

    public ObjectName table() {
        return Optional.ofNullable(tables.getValue())
                .orElseThrow(
                        () -> Failure.usage("No table is chosen.", "Choose it before %s.".formatted(Option.COLUMNS)));
    }

    public CsvAnswers answers() {
        Map<CsvQuestion, String> given = new EnumMap<>(CsvQuestion.class);
        controls.forEach(
                (question, control) -> control.getValue().value().ifPresent(value -> given.put(question, value)));
        return new CsvAnswers(given, columns);
    }

    /** The one table that the file is named after, as {@code orders.csv} or {@code shop.orders.csv.gz}. */
    static Optional<ObjectName> namedLike(Path file, List<ObjectName> tables) {
        String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
        List<ObjectName> found = tables.stream()
                .filter(table -> Stream.of(table.name(), table.schema() + "." + table.name())
                        .anyMatch(stem -> name.startsWith(stem.toLowerCase(Locale.ROOT) + ".")))
                .toList();
        return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
    }

    private Node ask(CsvQuestion question) {
        ComboBox<CsvQuestion.Answer> control =
                Ui.grow(Ui.choice("csv-" + Ui.lower(question), question.title(), question.answers()));
        control.setPrefWidth(100);
        control.setMaxWidth(Double.MAX_VALUE);
        control.valueProperty().addListener((property, before, now) -> {
            // Another separator makes other fields.
            columns = question == CsvQuestion.SEPARATOR ? List.of() : columns;
            preview();
        });
        controls.put(question, control);
        Node row = Ui.row(Ui.wide(LABEL_WIDTH, new Label(question.title())), control);
        Option[] options = question.options().toArray(Option[]::new);
        return control.getItems().size() == 2
                ? refusals.under(
                        row,
                        control,
                        "",
                        Optional.of(new Refusals.Remedy(
                                control.getItems().get(1).label(), control.getSelectionModel()::selectLast)),
                        options)
                : refusals.under(
                        row,
                        control,
                        "Say under “%s” how to read it.".formatted(question.title()),
                        Optional.empty(),
                        options);
    }

    private void preview() {
        refusals.clear();
        reading.drop();
        ObjectName table = tables.getValue();
        if (file.isEmpty() || server.isEmpty() || table == null) {
            rows.getChildren()
                    .setAll(Ui.empty(
                            Feather.GRID,
                            "This is a CSV file",
                            "Choose the server and the table that take its rows, to see how it will load."));
            return;
        }
        Path path = file.get();
        String target = server.get();
        CsvOptions options = answers().options();
        // The new grid has lists of its own.
        Optional<String> focused = Focus.ownerIn(rows).map(Node::getId);
        rows.setDisable(true);
        reading.ask(
                job -> Import.previewCsv(
                        path,
                        table,
                        options,
                        workspace.connections().server(target).server(job),
                        job),
                preview -> {
                    rows.setDisable(false);
                    rows.getChildren()
                            .setAll(
                                    Ui.withId("csv-found", Ui.muted(CsvGrid.describe(preview))),
                                    CsvGrid.of(preview, columns, this::place));
                    Optional.ofNullable(preview.refusal()).ifPresent(refusal -> refusals.show(refusal, this::preview));
                    focused.ifPresent(this::refocus);
                },
                failure -> {
                    rows.getChildren().clear();
                    refusals.show(failure, this::preview);
                });
    }

    private void refocus(String id) {
        rows.applyCss();
        rows.layout();
        Optional.ofNullable(rows.lookup("#" + id)).ifPresent(Focus::offer);
    }

    private void place(List<String> chosen) {
        columns = chosen;
        // Not from within the list's own listener, since the preview replaces the list.
        Platform.runLater(this::preview);
    }
}
