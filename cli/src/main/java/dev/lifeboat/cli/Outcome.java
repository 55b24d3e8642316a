package dev.lifeboat.cli;

import dev.lifeboat.cli.output.Json;
import dev.lifeboat.core.job.Event;
import dev.lifeboat.core.job.Failure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a command ended. It has a result, a failure, or both. */
record Outcome<R>(
        @Nullable R result,
        List<Event.Omission> omissions,
        @Nullable Failure failure,
        int exitCode) {
    String status() {
        return switch (exitCode) {
            case ExitCode.OK -> "success";
            case ExitCode.INEXACT -> "inexact";
            default -> "failure";
        };
    }

    String json() {
        return Json.outcome(result, omissions, failure, exitCode);
    }
}
