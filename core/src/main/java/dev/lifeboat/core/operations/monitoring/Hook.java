package dev.lifeboat.core.operations.monitoring;

import dev.lifeboat.core.io.IoErrors;
import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A command of the user's that runs before or after a backup, through the shell. */
public record Hook(Option option, String command) {
    /** Lifeboat's standard output is for its result, which may be JSON. */
    private static final String TO_STANDARD_ERROR = "exec /bin/sh -c \"$1\" >&2 </dev/null";

    /** Fails unless it exits 0. Cancelling the job ends it. Messages do not quote it, since it may hold a secret. */
    public void run(Map<String, String> environment, Job job) {
        job.checkCancelled();
        ProcessBuilder builder = new ProcessBuilder("/bin/sh", "-c", TO_STANDARD_ERROR, "lifeboat", command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().putAll(environment);
        try {
            Process process = builder.start();
            try (Job.Subscription cancellation = job.onCancel(() -> end(process))) {
                int status = process.waitFor();
                job.checkCancelled();
                if (status != 0) {
                    throw Failure.failed(
                            Subject.OTHER,
                            "The %s command exited %d.".formatted(option, status),
                            "Run it by hand as the same user. It must exit 0.");
                }
            }
        } catch (IOException e) {
            throw Failure.failed(
                            Subject.OTHER,
                            "Could not start the %s command: %s.".formatted(option, IoErrors.innermost(e)),
                            "Check that /bin/sh is there.")
                    .because(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.cancelled().because(e);
        }
    }

    private static void end(Process process) {
        List<ProcessHandle> offspring = process.descendants().toList();
        process.destroy();
        offspring.forEach(ProcessHandle::destroy);
    }
}
