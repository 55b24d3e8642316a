package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.server.ChildProcess;
import dev.lifeboat.core.server.ClientOptionFile;
import dev.lifeboat.core.server.PrivateFolder;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.xbstream.BackupInfo;
import dev.lifeboat.core.xbstream.StreamContents;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** One run of the backup program, with its stream going into a backup. */
public record Capture(BackupTool tool, ServerSettings server, int threads, List<String> extraOptions) {
    /** Returns only if the program succeeded and the stream is whole. */
    public BackupInfo run(OptionalLong fromLsn, Intake intake, Job job) {
        try (PrivateFolder scratch = PrivateFolder.create();
                ChildProcess program = start(scratch.path(), fromLsn, job)) {
            intake.copy(
                    program.output(),
                    () -> BackupTool.awaitCompletion(
                            program, "Put right what it reports. --verbose shows all of its log."));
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

    /** Once the program writes, it has read the password, which then need not lie on disk for hours. */
    private ChildProcess start(Path scratch, OptionalLong fromLsn, Job job) {
        try (ClientOptionFile login =
                ClientOptionFile.write(server, tool.version().flavour())) {
            ChildProcess program =
                    ChildProcess.producing(tool.backup(login.argument(), scratch, threads, fromLsn, extraOptions), job);
            try {
                InputStream output = program.output();
                output.mark(1);
                output.read();
                output.reset();
            } catch (IOException e) {
                program.close();
                job.checkCancelled();
                throw program.failure("could not be read from", "Try again.").because(e);
            }
            return program;
        }
    }
}
