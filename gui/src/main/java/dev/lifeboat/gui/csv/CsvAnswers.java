package dev.lifeboat.gui.csv;

import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.source.csv.CsvOptions;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the user has said about a CSV file. {@code columns} is empty unless they have chosen where each field goes. */
public record CsvAnswers(Map<CsvQuestion, String> given, List<String> columns) {
    public CsvOptions options() {
        return new CsvOptions(
                given.get(CsvQuestion.SEPARATOR),
                given.get(CsvQuestion.QUOTES),
                given.get(CsvQuestion.BACKSLASH),
                null,
                given.get(CsvQuestion.ENCODING),
                parsed(CsvQuestion.FIRST_ROW, Boolean::valueOf),
                columns,
                parsed(CsvQuestion.LINES_ABOVE, Integer::valueOf),
                parsed(CsvQuestion.ROWS_BELOW, Integer::valueOf),
                given.get(CsvQuestion.NULL),
                parsed(CsvQuestion.DECIMAL_MARK, mark -> CsvOptions.DecimalMark.valueOf(mark.toUpperCase(Locale.ROOT))),
                parsed(CsvQuestion.DATES, order -> CsvOptions.DateOrder.valueOf(order.toUpperCase(Locale.ROOT))),
                parsed(CsvQuestion.CENTURY, Integer::valueOf),
                parsed(CsvQuestion.TIME_ZONE, ZoneId::of),
                !given.containsKey(CsvQuestion.FOREIGN_KEYS),
                given.containsKey(CsvQuestion.SHORT_ROWS));
    }

    /** The same for the command line. */
    public List<String> arguments() {
        List<String> words = new ArrayList<>();
        new TreeMap<>(given).forEach((question, value) -> {
            String flag = question.options().get(0).toString();
            words.addAll(
                    switch (question) {
                        case FIRST_ROW -> List.of(Boolean.parseBoolean(value) ? flag : Option.NO_HEADER.toString());
                        case SHORT_ROWS, FOREIGN_KEYS -> List.of(flag);
                        case SEPARATOR -> List.of(flag, value.replace("\t", "tab"));
                        case QUOTES, BACKSLASH -> List.of(flag, value.isEmpty() ? "none" : value);
                        default -> List.of(flag, value);
                    });
        });
        if (!columns.isEmpty()) {
            words.add(Option.COLUMNS + "=" + String.join(",", columns));
        }
        return words;
    }

    private <T> @Nullable T parsed(CsvQuestion question, Function<String, T> parser) {
        String value = given.get(question);
        return value == null ? null : parser.apply(value);
    }
}
