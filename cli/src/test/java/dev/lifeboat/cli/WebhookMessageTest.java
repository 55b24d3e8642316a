package dev.lifeboat.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lifeboat.cli.output.Json;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.operations.drill.Assertion;
import dev.lifeboat.core.operations.monitoring.CommandRun;
import dev.lifeboat.core.storage.StorageException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebhookMessageTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            import  | At line 3 of a.sql (s.t): Duplicate entry 'ann' for key 'k' (error 1062) | At line 3 of a.sql (s.t): error 1062.
            import  | Line 2 of a.csv, column age: ann is no number.                           | Line 2 of a.csv, column age: details withheld.
            drill   | it gave 'ann'                                                            | it gave: details withheld.
            drill   | Ann is not allowed here (error 1644)                                     | error 1644.
            restore | The replay failed: ERROR 1062 (23000) at line 9: Duplicate entry 'ann'   | The replay failed: error 1062.
            restore | Object s3://b/it's/0 does not match its MD5.                             | Object s3://b/it's/0 does not match its MD5.
            backup  | db:3306 answered: Access denied for user 'ann' (error 1045).             | db:3306 answered: error 1045.
            check   | Series 'a': no complete backup.                                          | Series 'a': no complete backup.
            """)
    void noPartOfTheMessageQuotesAServerOrARow(String command, String said, String sent) {
        JsonNode message = send(command, Failure.failed(Subject.SERVER, said, "Correct it."));

        assertThat(List.of("/error/problem", "/omissions/0/reason", "/result/faults/0"))
                .allSatisfy(field -> assertThat(message.at(field).asText()).isEqualTo(sent));
        assertThat(message.get("text").asText()).endsWith("failure. " + sent);
        assertThat(message.at("/result/rows").asInt()).isEqualTo(7);
    }

    @Test
    void theStoragesOwnWordsStay() {
        String problem = "Cannot list s3://b: the service answered AccessDenied.";
        Failure failure =
                Failure.failed(Subject.STORAGE, problem, "Check the policy.").because(StorageException.missing(null));

        assertThat(send("restore", failure).at("/error/problem").asText()).isEqualTo(problem);
    }

    @Test
    void aDrillsAssertionIsNotSent() {
        Map<String, Object> result =
                Map.of("assertions", List.of(new Assertion("SELECT pin = 4711 FROM shop.cards", null, false)));
        JsonNode message = WebhookMessage.of(
                new CommandRun("drill", "", "", Instant.EPOCH, Instant.EPOCH, 0, 0),
                new Outcome<>(result, List.of(), null, 0),
                Json.tree(result));

        assertThat(message.at("/result/assertions/0/sql").asText()).isEqualTo("withheld");
    }

    private static JsonNode send(String command, Failure failure) {
        Map<String, Object> result = Map.of("faults", List.of(failure.problem()), "rows", 7);
        return WebhookMessage.of(
                new CommandRun(command, "", "", Instant.EPOCH, Instant.EPOCH, 1, 1),
                new Outcome<>(result, List.of(new Event.Omission("s.t", failure.problem())), failure, 1),
                Json.tree(result));
    }
}
