package dev.lifeboat.gui.csv;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lifeboat.core.catalog.ObjectName;
import dev.lifeboat.core.source.csv.CsvOptions;
import dev.lifeboat.gui.common.OptionWords;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CsvTest {
    @Test
    void noAnswersAreTheImportsDefaults() {
        assertThat(new CsvAnswers(Map.of(), List.of()).options()).isEqualTo(CsvOptions.DEFAULTS);
    }

    @Test
    void everyAnswerOnOfferChangesTheOptions() {
        for (CsvQuestion question : CsvQuestion.values()) {
            question.answers().stream()
                    .flatMap(answer -> answer.value().stream())
                    .forEach(value -> {
                        assertThat(new CsvAnswers(Map.of(question, value), List.of()).options())
                                .isNotEqualTo(CsvOptions.DEFAULTS);
                        assertThat(question != CsvQuestion.ENCODING || Charset.isSupported(value))
                                .as(value)
                                .isTrue();
                    });
            assertThat(OptionWords.in(question.options().get(0).toString())).isEqualTo("“" + question.title() + "”");
        }
    }

    @Test
    void answersAreSpelledAsTheCommandLineTakesThem() {
        CsvAnswers answers = new CsvAnswers(
                Map.of(CsvQuestion.SEPARATOR, "\t", CsvQuestion.FIRST_ROW, "false", CsvQuestion.QUOTES, ""),
                List.of("-", "id"));

        assertThat(answers.arguments())
                .containsExactly("--delimiter", "tab", "--no-header", "--quote", "none", "--columns=-,id");
    }

    @Test
    void aTableIsSuggestedOnlyIfTheFilesNameMeansOne() {
        List<ObjectName> tables = List.of(new ObjectName("shop", "orders"), new ObjectName("test", "orders"));

        assertThat(CsvPane.namedLike(Path.of("Shop.Orders.csv.gz"), tables)).contains(tables.get(0));
        assertThat(CsvPane.namedLike(Path.of("orders.csv"), tables)).isEmpty();
    }
}
