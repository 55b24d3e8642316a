package dev.lifeboat.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lifeboat.cli.output.Json;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.operations.monitoring.CommandRun;
import dev.lifeboat.core.operations.monitoring.Redaction;
import dev.lifeboat.core.storage.StorageException;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The JSON that tells a webhook how a command ended. It goes to a third party, so it quotes no data. */
final class WebhookMessage {
    /** The commands that never look into rows or statements. Any message of another may quote one. */
    private static final Set<String> MOVE_ONLY_BYTES =
            Set.of("backup", "put", "copy", "verify", "check", "status", "prune", "binlog archive");

    private WebhookMessage() {}

    static ObjectNode of(CommandRun run, Outcome<?> outcome, JsonNode result) {
        UnaryOperator<String> redact = text ->
                MOVE_ONLY_BYTES.contains(run.command()) && !Redaction.quotesServer(text) ? text : Redaction.apply(text);
        Failure failure = outcome.failure() == null ? null : redacted(outcome.failure(), redact);
        String status = outcome.status();
        String host = hostName();
        String subject = "lifeboat " + run.command() + (run.profile().isEmpty() ? "" : " --profile " + run.profile());
        ObjectNode message = (ObjectNode) Json.tree(run);
        message.put("status", status).put("host", host).set("result", redacted(result, redact));
        // Chat services show this field and ignore the others.
        message.put(
                "text",
                "%s on %s: %s.%s".formatted(subject, host, status, failure == null ? "" : " " + failure.problem()));
        message.set("omissions", redacted(Json.tree(outcome.omissions()), redact));
        if (failure != null) {
            message.set("error", Json.error(failure, run.exitCode()));
        }
        return message;
    }

    private static Failure redacted(Failure failure, UnaryOperator<String> redact) {
        String problem = redact.apply(failure.problem());
        return problem.equals(failure.problem()) || failure.getCause() instanceof StorageException
                ? failure
                : new Failure(
                        failure.subject(),
                        failure.kind(),
                        problem,
                        "The command's own output has the whole message.",
                        null);
    }

    private static JsonNode redacted(JsonNode node, UnaryOperator<String> redact) {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        if (node.isArray()) {
            return nodes.arrayNode()
                    .addAll(node.valueStream()
                            .map(item -> redacted(item, redact))
                            .toList());
        }
        if (node.isObject()) {
            ObjectNode copy = nodes.objectNode();
            // A statement has no opening that is safe to keep: its numbers and hexadecimal strings have no quotes.
            node.forEachEntry((name, value) ->
                    copy.set(name, name.equals("sql") ? nodes.textNode("withheld") : redacted(value, redact)));
            return copy;
        }
        return node.isTextual() ? nodes.textNode(redact.apply(node.asText())) : node;
    }

    private static String hostName() {
        try {
            Path kernel = Path.of("/proc/sys/kernel/hostname");
            return Files.exists(kernel)
                    ? Files.readAllLines(kernel).get(0)
                    : InetAddress.getLocalHost().getHostName();
        } catch (IOException e) {
            return "an unknown host";
        }
    }
}
