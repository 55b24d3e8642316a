package dev.lifeboat.gui.csv;

import dev.lifeboat.core.job.Units;
import dev.lifeboat.core.source.csv.CsvOptions;
import dev.lifeboat.core.source.csv.CsvPreview;
import dev.lifeboat.gui.common.Tables;
import dev.lifeboat.gui.common.Ui;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.ComboBox;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import org.jspecify.annotations.Nullable;

/** A file's first rows, with a list above each field for the column that it goes to. */
final class CsvGrid {
    private static final String NOWHERE = "(leave out)";

    private CsvGrid() {}

    /** {@code chosen} is what the user has set so far, and {@code choose} is told of each change. */
    static Node of(CsvPreview preview, List<String> chosen, Consumer<List<String>> choose) {
        List<String> columns = columns(preview, chosen);
        TableView<List<@Nullable String>> table =
                Tables.ofRows("csv-rows", Collections.nCopies(columns.size(), ""), preview.rows());
        List<String> places = Stream.concat(Stream.of(NOWHERE), preview.tableColumns().stream())
                .toList();
        for (int i = 0; i < columns.size(); i++) {
            int field = i;
            ComboBox<String> place = Ui.choice("field-" + (i + 1), "Column for field " + (i + 1), places);
            place.setValue(columns.get(i).equals(CsvOptions.SKIP) ? NOWHERE : columns.get(i));
            place.valueProperty().addListener((property, before, now) -> {
                List<String> changed = new ArrayList<>(columns);
                changed.set(field, now.equals(NOWHERE) ? CsvOptions.SKIP : now);
                choose.accept(changed);
            });
            TableColumn<List<@Nullable String>, ?> column = table.getColumns().get(i);
            column.setGraphic(place);
            column.setPrefWidth(
                    Math.max(column.getPrefWidth(), 78 + 8 * place.getValue().length()));
            place.prefWidthProperty().bind(column.widthProperty().subtract(14));
        }
        return table;
    }

    /** Where each field goes: as the user said, or else as the import found. */
    static List<String> columns(CsvPreview preview, List<String> chosen) {
        return chosen.size() == preview.fields().size()
                ? chosen
                : preview.fields().stream()
                        .map(field -> Objects.requireNonNullElse(field.column(), CsvOptions.SKIP))
                        .toList();
    }

    static String describe(CsvPreview preview) {
        String layout = "%s, separated by %s, %s a header."
                .formatted(
                        preview.encoding(),
                        preview.delimiter() == '\t' ? "tabs" : "“" + preview.delimiter() + "”",
                        preview.header() ? "with" : "without");
        return preview.refusal() == null
                ? "%s, shown as they will load. %s".formatted(Units.count(preview.totalRows(), "row"), layout)
                : "As the file has it. " + layout;
    }
}
