package dev.lifeboat.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lifeboat.cli.output.Json;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.operations.monitoring.Run;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;

/** The JSON that tells a webhook how a command ended. */
final class WebhookMessage {
    private WebhookMessage() {}

    static String of(Run run, Outcome<?> outcome, JsonNode result) {
        Failure failure = outcome.failure();
        String status = switch (run.exitCode()) {
            case ExitCode.OK -> "success";
            case ExitCode.INEXACT -> "inexact";
            default -> "failure";
        };
        String host = hostName();
        String subject = "lifeboat " + run.command() + (run.profile().isEmpty() ? "" : " --profile " + run.profile());
        ObjectNode message = (ObjectNode) Json.tree(run);
        message.put("status", status).put("host", host).set("result", result);
        // Chat services show this field and ignore the others.
        message.put(
                "text",
                "%s on %s: %s.%s".formatted(subject, host, status, failure == null ? "" : " " + failure.problem()));
        message.remove("omissions");
        return Json.outcome(message, outcome.omissions(), failure, run.exitCode());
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
