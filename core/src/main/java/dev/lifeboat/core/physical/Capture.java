package dev.lifeboat.core.physical;

import dev.lifeboat.core.job.Failure;
import dev.lifeboat.core.job.Failure.Subject;
import dev.lifeboat.core.job.Job;
import dev.lifeboat.core.job.Option;
import dev.lifeboat.core.job.Workers;
import dev.lifeboat.core.server.ChildProcess;
import dev.lifeboat.core.server.ClientOptionFile;
import dev.lifeboat.core.server.PrivateFolder;
import dev.lifeboat.core.server.ServerSettings;
import dev.lifeboat.core.xbstream.BackupInfo;
import dev.lifeboat.core.xbstream.StreamContents;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** One run of the backup program, with its stream going into a backup. */
public record Capture(
        BackupTool tool,
        ServerSettings server,
        int threads,
        List<String> extraOptions,
        Optional<Duration> maxDuration) {
    public Capture {
        if (extraOptions.stream().anyMatch(option -> option.matches("(?s)--(loose[-_])?encrypt(=.*)?"))) {
            throw Failure.usage(
                    "A backup that the backup program has encrypted can be neither checked nor restored by Lifeboat.",
                    "Leave out %s=--encrypt, and encrypt with %s.".formatted(Option.BACKUP_OPTION, Option.RECIPIENT));
        }
    }

    /** Returns only if the program succeeded and the stream is whole. */
    public BackupInfo run(OptionalLong fromLsn, SourceTables tables, Intake intake, Job job) {
        SourceWatch watch = new SourceWatch(server, maxDuration);
        try (PrivateFolder scratch = PrivateFolder.create();
                Workers workers = new Workers("capture", job)) {
            workers.start(() -> watch.watch(tables::follow, job));
            workers.start(() -> {
                try (ChildProcess program = start(scratch.path(), fromLsn, workers, job)) {
                    intake.copy(
                            watch.observe(program.output()),
                            () -> BackupTool.awaitCompletion(program, "Put right what it reports."));
                }
                watch.stop();
            });
            workers.join();
        }
        BackupInfo info =
                intake.finish(Optional.of(tables)).map(StreamContents::info).orElse(BackupInfo.parse(Map.of()));
        long from = Descriptions.lsns(info).from();
        if (from != fromLsn.orElse(0)) {
            throw Failure.damaged(
                    Subject.SERVER,
                    "The backup starts at LSN %d instead of %d.".formatted(from, fromLsn.orElse(0)),
                    "Pass no --incremental option of your own to the backup program.");
        }
        return info;
    }

    /** Once the program writes, it has read the password, which then need not lie on disk for hours. */
    private ChildProcess start(Path scratch, OptionalLong fromLsn, Workers workers, Job job) {
        try (ClientOptionFile login =
                ClientOptionFile.write(server, tool.version().flavour())) {
            ChildProcess program = ChildProcess.producing(
                    tool.backup(login.argument(), scratch, threads, fromLsn, extraOptions, job), job);
            workers.onAbort(program::kill);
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
