package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.xbstream.BackupInfo;
import dev.lifeboat.core.xbstream.StreamContents;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** One run of the backup program, with its stream going into a backup. */
public record Capture(BackupTool tool, ServerSettings server, int threads, List<String> extraOptions) {
    /** Returns only if the program succeeded and the stream is whole. */
    public BackupInfo run(OptionalLong fromLsn, Intake intake, Job job) {
        try (WorkFolder scratch = WorkFolder.temporary(job)) {
            Path options =
                    Files.writeString(scratch.path().resolve("client.cnf"), ClientOptions.text(server, tool.mariaDb()));
            List<String> command = tool.backup(options, scratch.path().resolve("work"), threads, fromLsn, extraOptions);
            try (Child program = Child.vendor(command, true, job)) {
                InputStream stream = new BufferedInputStream(program.output(), 1);
                // Once the program writes, it has read the password, which need not lie on disk for hours.
                stream.mark(1);
                stream.read();
                stream.reset();
                Files.delete(options);
                intake.copy(stream);
                program.awaitSuccess();
            }
        } catch (IOException e) {
            job.checkCancelled();
            throw Failure.failed(
                            "Cannot run %s: %s.".formatted(tool.program(), e),
                            "Check the space in the temporary folder.")
                    .because(e);
        }
        BackupInfo info = intake.finish().map(StreamContents::info).orElse(BackupInfo.parse(Map.of()));
        long from = Descriptions.lsns(info).from();
        if (from != fromLsn.orElse(0)) {
            throw Failure.damaged(
                    "The backup starts at LSN %d instead of %d.".formatted(from, fromLsn.orElse(0)),
                    "Pass no --incremental option of your own to the backup program.");
        }
        return info;
    }
}
